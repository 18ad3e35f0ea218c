package nmf

import (
	"fmt"
	"math"
	"slices"

	"separate/internal/kernel"
)

// data is Y as the solver sees it: P = Y/level + offset, fitted by Q = WH + offset.
// The kernels do this as they read Y, which is never copied.
type data struct {
	y      *Matrix
	level  float64 // Y's mean, but for high powers
	mean   float64 // of Y/level
	offset float64 // keeps zeros out of ratios and logarithms
}

func newData(y *Matrix, d Divergence) (data, error) {
	mean, err := checkedMean("the matrix", y)
	if err != nil {
		return data{}, err
	}
	span := math.Pow(10, d.decades())
	level := max(mean, 0x1p-126)
	if d.degree() > 2 {
		level = max(level, float64(kernel.Largest(y.Data))/span)
	}
	return data{y, level, mean / level, 1 / span}, nil
}

// checkedMean returns the mean of m, or names an element that NMF cannot take.
func checkedMean(name string, m *Matrix) (float64, error) {
	if len(m.Data) != m.Rows*m.Cols {
		return 0, fmt.Errorf("%s is %d × %d but holds %d numbers", name, m.Rows, m.Cols, len(m.Data))
	}
	sum := kernel.Sum64(m.Data)
	if sum <= math.MaxFloat32 && !kernel.AnyNegative(m.Data) {
		return sum / float64(len(m.Data)), nil
	}
	for i, x := range m.Data {
		if x < 0 || x > math.MaxFloat32 || math.IsNaN(float64(x)) {
			return 0, fmt.Errorf("%s has %v in row %d, column %d: every number must be finite and not negative", name, x, i%m.Rows+1, i/m.Rows+1)
		}
	}
	return 0, fmt.Errorf("the numbers in %s add up to more than %.1e: scale them down", name, math.MaxFloat32)
}

// squares returns ½ ΣP².
func (d data) squares() float64 {
	var sum float64
	p := make([]float32, 4096)
	for run := range slices.Chunk(d.y.Data, len(p)) {
		p = p[:len(run)]
		kernel.Scale(p, run, float32(1/d.level))
		sum += kernel.Dot64(p, p)
	}
	return sum / 2
}
