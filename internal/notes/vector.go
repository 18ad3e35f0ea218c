package notes

import (
	"math"

	"separate/internal/kernel"
	"separate/matrix"
)

// tiny keeps quotients finite. Levels in this package are near 1.
const tiny = 1e-12

func sum(x []float32) float32 { return kernel.Sum(x) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
func log(x float32) float32  { return float32(math.Log(float64(x))) }
func exp(x float32) float32  { return float32(math.Exp(float64(x))) }
func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func flag(on bool) float32 {
	if on {
		return 1
	}
	return 0
}

// level maps a ratio of magnitudes from 0 to 1 onto about -1 to 1, evenly in dB down to floor.
func level(ratio, floor float32) float32 { return 1 - 2*log(ratio+floor)/log(floor) }

func scale(x []float32, by float32) { kernel.Scale(x, x, by) }

// unit scales x to length 1, in place.
func unit(x []float32) []float32 {
	scale(x, 1/sqrt(kernel.Dot(x, x)+tiny))
	return x
}

// centred removes the mean of x and scales it to length 1, in place.
func centred(x []float32) []float32 {
	kernel.AddConst(x, x, -sum(x)/float32(len(x)))
	return unit(x)
}

// mapped returns f of each element.
func mapped(x []float32, f func(float32) float32) []float32 {
	y := make([]float32, len(x))
	for i, v := range x {
		y[i] = f(v)
	}
	return y
}

// smoothed returns the mean of x within reach of each element, with zeros beyond the ends.
func smoothed(x []float32, reach int) []float32 {
	y := make([]float32, len(x))
	for shift := -min(reach, len(x)); shift <= min(reach, len(x)); shift++ {
		to := y[max(0, -shift) : len(x)-max(0, shift)]
		kernel.Axpy(1/float32(2*reach+1), x[max(0, shift):][:len(to)], to)
	}
	return y
}

// changes returns how much x rises and falls into each element.
func changes(x []float32) (rise, fall []float32) {
	rise, fall = make([]float32, len(x)), make([]float32, len(x))
	for i := 1; i < len(x); i++ {
		rise[i], fall[i] = max(x[i]-x[i-1], 0), max(x[i-1]-x[i], 0)
	}
	return rise, fall
}

// mean returns the mean of x under the weights.
func mean(x, weights []float32) float32 { return kernel.Dot(x, weights) / (sum(weights) + tiny) }

// deviations returns x less its weighted mean, times the root of the weights' shares:
// the product of two such vectors is a covariance.
func deviations(x, weights []float32) []float32 {
	centre, total := mean(x, weights), sum(weights)+tiny
	d := make([]float32, len(x))
	for i, v := range x {
		d[i] = (v - centre) * sqrt(weights[i]/total)
	}
	return d
}

// columns returns the matrix of n columns that column gives.
func columns(n int, column func(j int) []float32) *matrix.Matrix {
	m := &matrix.Matrix{Cols: n}
	for j := range n {
		c := column(j)
		if j == 0 {
			m.Rows, m.Data = len(c), make([]float32, 0, n*len(c))
		}
		m.Data = append(m.Data, c...)
	}
	return m
}

// gram returns the products of all pairs of n vectors.
func gram(n int, vector func(j int) []float32) *matrix.Matrix {
	m := columns(n, vector)
	return matrix.ProductTA(m, m)
}
