package nmf_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"separate/nmf"
)

// The reference is the textbook in float64, and shares nothing with the solver.

// divergence is the table of the five cases.
func divergence(a, b, p, q float64) float64 {
	pow, ln := math.Pow, math.Log
	switch {
	case a == 0 && b == 0:
		return pow(ln(p)-ln(q), 2) / 2
	case b == 0:
		return (pow(p, a)*ln(pow(p/q, a)) - pow(p, a) + pow(q, a)) / (a * a)
	case a == -b:
		return (ln(pow(q/p, a)) + pow(p/q, a) - 1) / (a * a)
	case a == 0:
		return (pow(q, b)*ln(pow(q/p, b)) - pow(q, b) + pow(p, b)) / (b * b)
	}
	return -(pow(p, a)*pow(q, b) - a/(a+b)*pow(p, a+b) - b/(a+b)*pow(q, a+b)) / (a * b)
}

func referenceLoss(a, b float64, y, model mat.Matrix) float64 {
	return mat.Sum(each(y, func(i, j int, p float64) float64 { return divergence(a, b, p, model.At(i, j)) }))
}

// referenceStep returns the next H.
func referenceStep(a, b float64, y, w, h mat.Matrix) *mat.Dense {
	q := times(w, h)
	under := times(w.T(), each(q, func(_, _ int, q float64) float64 { return math.Pow(q, a+b-1) }))
	over := times(w.T(), each(q, func(i, j int, q float64) float64 {
		if a == 0 {
			return math.Pow(q, b-1) * math.Log(y.At(i, j)/q)
		}
		return math.Pow(y.At(i, j), a) * math.Pow(q, b-1)
	}))
	weight := math.Abs(a) / max(math.Abs(a), math.Abs(1-b), math.Abs(a+b-1))
	if math.Abs(a) < 0.1 {
		weight = 1
	}
	return each(h, func(k, j int, x float64) float64 {
		if a == 0 {
			return x * math.Exp(over.At(k, j)/under.At(k, j))
		}
		return x * math.Pow(over.At(k, j)/under.At(k, j), weight/a)
	})
}

// referenceIteration updates W and then H.
func referenceIteration(a, b float64, y, w, h mat.Matrix) (nextW, nextH mat.Matrix) {
	nextW = referenceStep(a, b, y.T(), h.T(), w.T()).T()
	return nextW, referenceStep(a, b, y, nextW, h)
}

func each(m mat.Matrix, f func(i, j int, x float64) float64) *mat.Dense {
	var d mat.Dense
	d.Apply(f, m)
	return &d
}

func times(a, b mat.Matrix) *mat.Dense {
	var d mat.Dense
	d.Mul(mat.DenseCopyOf(a), mat.DenseCopyOf(b))
	return &d
}

// normalised returns the same model with templates that sum to 1.
func normalised(w, h mat.Matrix) (unitW, scaledH *mat.Dense) {
	dense := mat.DenseCopyOf(w)
	sums := make([]float64, dense.RawMatrix().Cols)
	for k := range sums {
		sums[k] = mat.Sum(dense.ColView(k))
	}
	return each(w, func(_, k int, x float64) float64 { return x / sums[k] }),
		each(h, func(k, _ int, x float64) float64 { return x * sums[k] })
}

// positive returns a matrix of numbers from 0.1 to 1.1.
func positive(seed uint64, rows, cols int) *nmf.Matrix {
	source, m := rand.New(rand.NewPCG(seed, 1)), nmf.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = 0.1 + source.Float32()
	}
	return m
}

// peaky returns a matrix with a few large elements and many small ones.
func peaky(seed uint64, rows, cols int) *nmf.Matrix {
	return nmf.From(each(positive(seed, rows, cols), func(_, _ int, x float64) float64 { return math.Pow(x, 6) }))
}

// noisy returns a matrix of low rank, each element off by up to a fifth.
func noisy(seed uint64, rows, cols, rank int) *nmf.Matrix {
	noise := positive(seed+2, rows, cols)
	clean := times(peaky(seed, rows, rank), peaky(seed+1, rank, cols))
	return nmf.From(each(clean, func(i, j int, x float64) float64 { return (x + 0.01) * (0.76 + 0.4*noise.At(i, j)) }))
}

func scaled(m mat.Matrix, by float64) *nmf.Matrix {
	return nmf.From(each(m, func(_, _ int, x float64) float64 { return x * by }))
}

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func near(t failer, what string, got, want, tolerance float64) {
	t.Helper()
	if difference := math.Abs(got - want); math.IsNaN(difference) || difference > tolerance*math.Abs(want) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

// alike compares each element, allowing it an error relative to itself plus a hundredth of the mean.
func alike(t failer, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	rows, cols := want.Dims()
	if r, c := got.Dims(); r != rows || c != cols {
		t.Fatalf("%s is %d × %d, want %d × %d", what, r, c, rows, cols)
	}
	small := math.Abs(mat.Sum(want)) / float64(100*rows*cols)
	for i := range rows {
		for j := range cols {
			g, w := got.At(i, j), want.At(i, j)
			if math.IsNaN(g) || math.Abs(g-w) > tolerance*(math.Abs(w)+small) {
				t.Fatalf("%s[%d, %d] is %v, want %v", what, i, j, g, w)
			}
		}
	}
}

func fit(t testing.TB, y mat.Matrix, s nmf.Settings) *nmf.Result {
	t.Helper()
	r, err := nmf.Fit(t.Context(), y, s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func last(loss []float64) float64 { return loss[len(loss)-1] }

func neverRises(t failer, loss []float64) {
	t.Helper()
	for i := 1; i < len(loss); i++ {
		if math.IsNaN(loss[i]) || loss[i] > loss[i-1]*(1+1e-5)+1e-9*loss[0] {
			t.Fatalf("the loss rose from %v to %v in iteration %d", loss[i-1], loss[i], i)
		}
	}
}

// family runs a test for members of every case, and on both sides of every limit.
func family(t *testing.T, test func(t *testing.T, a, b float64)) {
	alphas, betas := []float64{-1, -0.5, -0.05, 0, 0.05, 0.5, 1, 2}, []float64{-1, -0.5, 0, 0.5, 1, 2}
	if testing.Short() { // one member for each kernel, and a few more
		alphas, betas = []float64{-1, 0, 1}, []float64{-1, 0, 1}
	}
	for _, a := range alphas {
		for _, b := range betas {
			t.Run(nmf.AlphaBeta(a, b).String(), func(t *testing.T) { test(t, a, b) })
		}
	}
}

func constant(rows, cols int) *nmf.Matrix {
	return &nmf.Matrix{Rows: rows, Cols: cols, Data: slices.Repeat([]float32{1}, rows*cols)}
}
