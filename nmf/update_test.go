package nmf_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"separate/nmf"
)

func followsReference(t *testing.T, a, b float64, rows, cols, rank, iterations int) {
	t.Helper()
	y := noisy(1, rows, cols, 4)
	w0, h0 := positive(5, rows, rank), scaled(positive(6, rank, cols), 1/float64(rank))
	var w, h mat.Matrix = w0, h0
	fit(t, y, nmf.Settings{Divergence: nmf.AlphaBeta(a, b), W: w0, H: h0, Iterations: iterations, Progress: func(s nmf.Step) {
		if s.Iteration > 0 {
			w, h = referenceIteration(a, b, y, w, h)
		}
		got := s.Factors()
		wantW, wantH := normalised(w, h)
		alike(t, "W", got.W, wantW, 1e-4)
		alike(t, "H", got.H, wantH, 1e-4)
		near(t, "the loss", s.Loss, referenceLoss(a, b, y, times(w, h)), 1e-4)
	}})
}

func TestEveryStepEqualsTheReference(t *testing.T) {
	family(t, func(t *testing.T, a, b float64) { followsReference(t, a, b, 21, 30, 3, 4) })
}

func TestTilesStripsAndSharesJoinUp(t *testing.T) {
	for _, d := range []nmf.Divergence{nmf.KL, nmf.IS, nmf.Euclidean, nmf.AlphaBeta(0.5, 1)} {
		a, b := d.Parameters()
		for _, shape := range [][3]int{{97, 49, 1}, {193, 55, 4}, {101, 53, 19}, {17, 401, 7}, {1100, 5, 3}} {
			followsReference(t, a, b, shape[0], shape[1], shape[2], 2)
		}
	}
}
