package nmf

import "separate/internal/kernel"

// factors are a model in the units of P:
//
//	Q[c, f, t] = Σₖ Σₗ gains[c, k] · w[l, f, k] · h[k, t−l]
//
// That is one product of two wider matrices, templates and activations, so the
// kernels need to know nothing of lags and channels. The fold functions are the
// chain rule: they take a gradient from a wide matrix back to a factor.
type factors struct {
	w     *Matrix // (lags·bins) × rank
	h     *Matrix // rank × frames
	gains *Matrix // channels × rank; nil for one channel
	lags  int
}

func (f factors) clone() factors {
	for _, m := range []**Matrix{&f.w, &f.h, &f.gains} {
		if *m != nil {
			*m = (*m).Clone()
		}
	}
	return f
}

// byLag views a matrix of W's shape as bins × (rank·lags): column k·lags + l is lag l of template k.
func (f factors) byLag(w *Matrix) *Matrix {
	return &Matrix{Rows: w.Rows / f.lags, Cols: w.Cols * f.lags, Data: w.Data}
}

// templates is (channels·bins) × (rank·lags). Without gains it shares W's storage.
func (f factors) templates() *Matrix {
	w := f.byLag(f.w)
	if f.gains == nil {
		return w
	}
	wide := NewMatrix(f.gains.Rows*w.Rows, w.Cols)
	f.eachChannel(wide, func(part []float32, c, j int) { kernel.Scale(part, w.Col(j), f.gains.Col(j / f.lags)[c]) })
	return wide
}

// eachChannel visits channel c of column j of a matrix shaped as the templates.
func (f factors) eachChannel(wide *Matrix, visit func(part []float32, c, j int)) {
	bins := f.w.Rows / f.lags
	for j := range wide.Cols {
		for c := range f.gains.Rows {
			visit(wide.Col(j)[c*bins:][:bins], c, j)
		}
	}
}

// activations is (rank·lags) × frames: H, delayed by each lag. Without lags it is H itself.
func (f factors) activations() *Matrix {
	if f.lags == 1 {
		return f.h
	}
	wide := NewMatrix(f.h.Rows*f.lags, f.h.Cols)
	for t := range f.h.Cols {
		for l := range min(f.lags, f.h.Cols-t) {
			delayed := wide.Col(t + l)
			for k, x := range f.h.Col(t) {
				delayed[k*f.lags+l] = x
			}
		}
	}
	return wide
}

func (f factors) foldToW(wide *Matrix) *Matrix {
	if f.gains == nil {
		return &Matrix{Rows: f.w.Rows, Cols: f.w.Cols, Data: wide.Data}
	}
	folded := NewMatrix(f.w.Dims())
	w := f.byLag(folded)
	f.eachChannel(wide, func(part []float32, c, j int) { kernel.Axpy(f.gains.Col(j / f.lags)[c], part, w.Col(j)) })
	return folded
}

func (f factors) foldToGains(wide *Matrix) *Matrix {
	folded, w := NewMatrix(f.gains.Dims()), f.byLag(f.w)
	f.eachChannel(wide, func(part []float32, c, j int) { folded.Col(j / f.lags)[c] += kernel.Dot(part, w.Col(j)) })
	return folded
}

func (f factors) foldToH(wide *Matrix) *Matrix {
	folded := NewMatrix(f.h.Dims())
	for t := range f.h.Cols {
		sums := folded.Col(t)
		for l := range min(f.lags, f.h.Cols-t) {
			delayed := wide.Col(t + l)
			for k := range sums {
				sums[k] += delayed[k*f.lags+l]
			}
		}
	}
	return folded
}

// sizes returns what one unit of each activation adds to the sum of Q.
func (f factors) sizes() []float32 {
	sizes := f.w.ColSums()
	if f.gains != nil {
		kernel.Mul(sizes, sizes, f.gains.ColSums())
	}
	return sizes
}
