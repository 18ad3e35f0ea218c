package nmf_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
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

func TestAgreesWithScikitLearnFromTheSameStart(t *testing.T) {
	var peer struct {
		Iterations int
		Y, W, H    *nmf.Matrix
		Fits       []struct {
			Beta float64
			W, H *nmf.Matrix
		}
	}
	text, err := os.ReadFile("testdata/sklearn_fits.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &peer); err != nil || len(peer.Fits) == 0 {
		t.Fatal("no fits in the fixture:", err)
	}
	for _, want := range peer.Fits {
		got := fit(t, peer.Y, nmf.Settings{Divergence: nmf.AlphaBeta(1, want.Beta-1), W: peer.W, H: peer.H, Iterations: peer.Iterations})
		w, h := normalised(want.W, want.H)
		alike(t, fmt.Sprint("W at beta_loss ", want.Beta), got.W, w, 1e-4)
		alike(t, fmt.Sprint("H at beta_loss ", want.Beta), got.H, h, 1e-4)
	}
}

func TestTheLossNeverRises(t *testing.T) {
	y := noisy(1, 24, 30, 4)
	family(t, func(t *testing.T, a, b float64) {
		for _, s := range []nmf.Settings{
			{},
			{Init: nmf.Random},
			{Accelerate: true},
			{Sparsity: 1},
			{Smoothness: 3},
			{Lags: 3},
			{Channels: 2},
			{Lags: 2, Channels: 3, Sparsity: 0.3, Smoothness: 0.3, Accelerate: true},
		} {
			s.Rank, s.Divergence, s.Iterations = 3, nmf.AlphaBeta(a, b), 40
			loss := fit(t, y, s).Loss
			t.Logf("%+v", s)
			neverRises(t, loss)
			if last(loss) > 0.95*loss[0] {
				t.Fatalf("the loss fell only from %v to %v", loss[0], last(loss))
			}
		}
	})
}

func TestKLKeepsRowSumsAfterWAndColumnSumsAfterH(t *testing.T) {
	y, w, h := noisy(1, 20, 30, 5), positive(2, 20, 2), positive(3, 2, 30)
	rowSums := func(m mat.Matrix) mat.Matrix { return times(m, constant(30, 1)) }
	colSums := func(m mat.Matrix) mat.Matrix { return times(constant(1, 20), m) }

	afterW := fit(t, y, nmf.Settings{W: w, H: h, FixH: true, Iterations: 1}).Approximation()
	alike(t, "row sums after W's step", rowSums(afterW), rowSums(y), 1e-5)
	afterH := fit(t, y, nmf.Settings{W: w, H: h, Iterations: 1}).Approximation()
	alike(t, "column sums after H's step", colSums(afterH), colSums(y), 1e-5)
	if mat.EqualApprox(rowSums(afterH), rowSums(y), 1e-4) {
		t.Error("H's step should disturb the row sums")
	}
	converged := fit(t, y, nmf.Settings{W: w, H: h, Iterations: 2000}).Approximation()
	alike(t, "row sums at the end", rowSums(converged), rowSums(y), 1e-4)
	alike(t, "column sums at the end", colSums(converged), colSums(y), 1e-4)
}

// lossAt returns the solver's d(p, q).
func lossAt(t *testing.T, d nmf.Divergence, p, q float64) float64 {
	t.Helper()
	one := constant(1, 1)
	return fit(t, scaled(one, p), nmf.Settings{Divergence: d, W: one, H: scaled(one, q), Iterations: 1}).Loss[0]
}

func TestKnownValuesOfTheLoss(t *testing.T) {
	for d, want := range map[nmf.Divergence]float64{
		nmf.Euclidean: 0.5, nmf.KL: 0.189069784, nmf.IS: 0.072131775,
		nmf.AlphaBeta(0, 1): 0.216395324, nmf.AlphaBeta(0, 0): 0.082200977, nmf.AlphaBeta(0.5, 0.5): 0.202041029,
	} {
		near(t, d.String(), lossAt(t, d, 2, 3), want, 2e-6)
	}
}

func TestTheLossIsContinuousAcrossItsLimits(t *testing.T) {
	for _, limit := range [][2]float64{{1, 0}, {2, 0}, {1, -1}, {-0.5, 0.5}, {0, 1}, {0, -1}, {0, 0}, {1, 1}} {
		for _, step := range []float64{1e-3, 1e-5, 1e-8, 1e-12} {
			for _, way := range [][2]float64{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, -1}} {
				d := nmf.AlphaBeta(limit[0]+step*way[0], limit[1]+step*way[1])
				near(t, d.String(), lossAt(t, d, 2, 3), divergence(limit[0], limit[1], 2, 3), 3*step+3e-6)
			}
		}
	}
}

func TestTheEuclideanLossOfALargeMatrixIsRight(t *testing.T) {
	// The second matrix is fitted so well that a loss from Gram matrices would be noise.
	for _, y := range []*nmf.Matrix{peaky(1, 520, 520), nmf.From(times(positive(1, 520, 2), positive(2, 2, 520)))} {
		fit(t, y, nmf.Settings{Rank: 2, Divergence: nmf.Euclidean, Iterations: 41, Progress: func(s nmf.Step) {
			if s.Iteration == 40 {
				var residual mat.Dense
				residual.Sub(y, s.Factors().Approximation())
				near(t, "the loss", s.Loss, math.Pow(residual.Norm(2), 2)/2, 1e-4)
			}
		}})
	}
}

func TestAccelerationNeedsUnderHalfTheIterations(t *testing.T) {
	y := noisy(1, 100, 120, 12)
	for _, d := range []nmf.Divergence{nmf.KL, nmf.IS, nmf.Euclidean} {
		plain := fit(t, y, nmf.Settings{Rank: 10, Divergence: d, Iterations: 200})
		fast := fit(t, y, nmf.Settings{Rank: 10, Divergence: d, Iterations: 70, Accelerate: true})
		if last(fast.Loss) > last(plain.Loss) {
			t.Errorf("%v: 70 accelerated iterations reach %v, 200 plain ones %v", d, last(fast.Loss), last(plain.Loss))
		}
		a, b := d.Parameters()
		near(t, "the loss", last(fast.Loss), referenceLoss(a, b, y, fast.Approximation()), 1e-4)
	}
}
