package nmf

import (
	"math"

	"separate/internal/kernel"
)

// A penalty is a cost on the amounts A[k, t] = size of template k × H[k, t],
// which moving a scale between W and H does not change:
//
//	sparsity · Σ typical·ln(1 + A/typical)  +  smoothness · Σ (√A[k, t] − √A[k, t−1])²
//
// A plain Σ A would not do for sparsity: it is the sum of WH, and only shrinks the model.
type penalty struct {
	sparsity, smoothness float32
	typical              float32 // an amount, if all were equal
}

func (p penalty) active() bool { return p.sparsity > 0 || p.smoothness > 0 }

// slope is the derivative of the sparsity term.
func (p penalty) slope(amount float32) float32 { return p.sparsity / (1 + amount/p.typical) }

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func (p penalty) cost(f factors) float64 {
	var cost float64
	sizes, relative := f.sizes(), f.h.Clone()
	for k, rough := range roughness(f.h) {
		cost += float64(p.smoothness*sizes[k]) * rough
	}
	kernel.Scale(sizes, sizes, 1/p.typical)
	relative.ScaleRows(sizes)
	kernel.AddConst(relative.Data, relative.Data, 1)
	kernel.Log(relative.Data, relative.Data)
	return cost + float64(p.sparsity*p.typical)*kernel.Sum64(relative.Data)
}

// roughness returns Σ (√H[k, t] − √H[k, t−1])² for each k.
func roughness(h *Matrix) []float64 {
	sums := make([]float64, h.Rows)
	for t := 1; t < h.Cols; t++ {
		before := h.Col(t - 1)
		for k, x := range h.Col(t) {
			d := float64(root(x) - root(before[k]))
			sums[k] += d * d
		}
	}
	return sums
}

// gradientH returns the gradient in H as down − up, both not negative.
func (p penalty) gradientH(f factors) (down, up *Matrix) {
	down, up = NewMatrix(f.h.Dims()), NewMatrix(f.h.Dims())
	sizes := f.sizes()
	for t := range f.h.Cols {
		for k, x := range f.h.Col(t) {
			var neighbours, roots float32
			for _, u := range [2]int{t - 1, t + 1} {
				if u >= 0 && u < f.h.Cols {
					neighbours, roots = neighbours+1, roots+root(f.h.Col(u)[k])
				}
			}
			down.Col(t)[k] = sizes[k] * (p.slope(sizes[k]*x) + p.smoothness*neighbours)
			up.Col(t)[k] = sizes[k] * p.smoothness * roots / root(max(x, floor))
		}
	}
	return down, up
}

// gradientTemplates returns the gradient in the wide templates, which is the
// same for every element of a component, and positive.
func (p penalty) gradientTemplates(f factors, rows int) *Matrix {
	sizes, slopes := f.sizes(), roughness(f.h)
	for k := range slopes {
		slopes[k] *= float64(p.smoothness)
	}
	for t := range f.h.Cols {
		for k, x := range f.h.Col(t) {
			slopes[k] += float64(x * p.slope(sizes[k]*x))
		}
	}
	down := NewMatrix(rows, len(slopes)*f.lags)
	for j := range down.Cols {
		kernel.Fill(down.Col(j), float32(slopes[j/f.lags]))
	}
	return down
}
