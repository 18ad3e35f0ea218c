package nmf_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"separate/nmf"
)

// convolve is the model with lags and gains, from its definition.
func convolve(f nmf.Factors) *mat.Dense {
	bins := f.W.Rows / f.Lags
	return each(nmf.NewMatrix(f.Gains.Rows*bins, f.H.Cols), func(row, t int, sum float64) float64 {
		for k := range f.W.Cols {
			for l := range min(f.Lags, t+1) {
				sum += f.Gains.At(row/bins, k) * f.W.At(l*bins+row%bins, k) * f.H.At(k, t-l)
			}
		}
		return sum
	})
}

// The model is linear in each factor, so KL's update of an element x is
// x · Σ (Y ⊘ Q) ∂Q/∂x ⊘ Σ ∂Q/∂x, and ∂Q/∂x is the model with only that element, at 1.
func TestLagsAndGainsFollowTheChainRule(t *testing.T) {
	y := noisy(1, 2*5, 60, 3)
	want := nmf.Factors{W: positive(2, 3*5, 2), H: positive(3, 2, 60), Gains: constant(2, 2), Lags: 3}
	got := fit(t, y, nmf.Settings{W: want.W, H: want.H, Lags: 3, Channels: 2, Iterations: 2})
	for range 2 {
		for _, factor := range []**nmf.Matrix{&want.W, &want.Gains, &want.H} {
			q, next := convolve(want), (*factor).Clone()
			for i := range next.Data {
				*factor = nmf.NewMatrix(next.Dims())
				(*factor).Data[i] = 1
				slope := convolve(want)
				over := each(slope, func(i, j int, d float64) float64 { return d * y.At(i, j) / q.At(i, j) })
				next.Data[i] *= float32(mat.Sum(over) / mat.Sum(slope))
			}
			*factor = next
		}
	}
	alike(t, "the model", convolve(got.Factors), convolve(want), 1e-5)
	alike(t, "Approximation", got.Approximation(), convolve(want), 1e-5)
	near(t, "the loss", last(got.Loss), referenceLoss(1, 0, y, convolve(want)), 1e-5)
}

func TestLagsHoldASweepInOneTemplate(t *testing.T) {
	y := nmf.NewMatrix(4, 50)
	for _, onset := range []int{3, 12, 14, 30, 41} {
		for l := range 4 {
			y.Col(onset + l)[l]++
		}
	}
	flat, lagged := fit(t, y, nmf.Settings{Rank: 1}), fit(t, y, nmf.Settings{Rank: 1, Lags: 4, Restarts: 5})
	if last(lagged.Loss) > last(flat.Loss)/100 {
		t.Errorf("the loss is %v with lags and %v without", last(lagged.Loss), last(flat.Loss))
	}
}

func TestGainsFindWhereEachComponentIs(t *testing.T) {
	truth := nmf.Factors{W: peaky(1, 30, 2), H: peaky(2, 2, 80), Lags: 1, Gains: &nmf.Matrix{Rows: 2, Cols: 2, Data: []float32{1.8, 0.2, 0.5, 1.5}}}
	r := fit(t, convolve(truth), nmf.Settings{Rank: 2, Channels: 2, Iterations: 300, Accelerate: true})
	if r.Gains.At(0, 0) < r.Gains.At(0, 1) {
		r.Gains = r.Gains.PickCols([]int{1, 0})
	}
	alike(t, "the gains", r.Gains, truth.Gains, 0.02)
}

// penalised is the objective under KL, from its definition.
func penalised(y mat.Matrix, w, h *nmf.Matrix, s nmf.Settings) float64 {
	_, amounts := normalised(w, h)
	typical := mat.Sum(y) / float64(h.Rows*h.Cols)
	return referenceLoss(1, 0, y, times(w, h)) + mat.Sum(each(amounts, func(k, t int, a float64) float64 {
		step := math.Sqrt(a) - math.Sqrt(amounts.At(k, max(t-1, 0)))
		return s.Sparsity*typical*math.Log1p(a/typical) + s.Smoothness*step*step
	}))
}

func TestPenaltiesAreMinimised(t *testing.T) {
	y := scaled(noisy(1, 8, 12, 3), 1000)
	s := nmf.Settings{Rank: 2, Sparsity: 0.7, Smoothness: 0.4, Iterations: 2000}
	r := fit(t, y, s)
	least := penalised(y, r.W, r.H, s)
	near(t, "the loss", last(r.Loss), least, 1e-5)
	for _, data := range [][]float32{r.W.Data, r.H.Data} {
		for i, x := range data {
			for _, by := range []float32{0.99, 1.01} {
				if data[i] = x * by; penalised(y, r.W, r.H, s) < least*(1-1e-8) {
					t.Errorf("element %d is better at %v times its value", i, by)
				}
			}
			data[i] = x
		}
	}
}

func TestRescalingWCannotDefeatAPenalty(t *testing.T) {
	y, s := noisy(1, 20, 30, 3), nmf.Settings{W: positive(2, 20, 3), H: positive(3, 3, 30), Sparsity: 1, Smoothness: 1, Iterations: 20}
	want := fit(t, y, s)
	s.W, s.H = scaled(s.W, 1000), scaled(s.H, 0.001)
	got := fit(t, y, s)
	near(t, "the first loss", got.Loss[0], want.Loss[0], 1e-5)
	alike(t, "H", got.H, want.H, 1e-4)
}

func TestPenaltiesDoWhatTheyAreNamedFor(t *testing.T) {
	y := noisy(1, 40, 100, 6)
	// Both measures ignore the scale of H, so that shrinking it does not count.
	measure := func(s nmf.Settings) (nearZero, rough float64) {
		s.Rank = 6
		h := fit(t, y, s).H
		mean := mat.Sum(h) / float64(len(h.Data))
		for i, x := range h.Data {
			if float64(x) < mean/100 {
				nearZero++
			}
			rough += math.Abs(float64(x-h.Data[max(i-h.Rows, i%h.Rows)])) / mean
		}
		return nearZero, rough
	}
	nearZero, rough := measure(nmf.Settings{})
	if got, _ := measure(nmf.Settings{Sparsity: 1}); got < 1.5*nearZero {
		t.Errorf("%v activations are near zero with sparsity, %v without", got, nearZero)
	}
	if _, got := measure(nmf.Settings{Smoothness: 3}); got > rough/2 {
		t.Errorf("the roughness is %v with smoothness, %v without", got, rough)
	}
}

// With -v this prints the table of docs/nmf.md.
func TestOtherMembersRecoverWhatOutliersHideFromKL(t *testing.T) {
	clean, chance := times(peaky(1, 60, 3), positive(2, 3, 80)), positive(3, 60, 80)
	recovery := func(y mat.Matrix, d nmf.Divergence) float64 {
		var wrong mat.Dense
		wrong.Sub(fit(t, y, nmf.Settings{Rank: 3, Divergence: d}).Approximation(), clean)
		return 20 * math.Log10(clean.Norm(2)/wrong.Norm(2))
	}
	robust, heedless := nmf.AlphaBeta(-0.5, 0.5), nmf.AlphaBeta(2, -1)
	for _, c := range []struct {
		name        string
		share, gain float64
		better      nmf.Divergence
	}{{"spikes", 0.05, 30, robust}, {"dropouts", 0.2, 0.01, heedless}} {
		y := each(clean, func(i, j int, x float64) float64 {
			if chance.At(i, j) < 0.1+c.share {
				return x * c.gain
			}
			return x
		})
		dB := map[nmf.Divergence]float64{}
		for _, d := range []nmf.Divergence{nmf.KL, robust, heedless} {
			dB[d] = recovery(y, d)
			t.Logf("%s, %v: %.1f dB", c.name, d, dB[d])
		}
		if dB[c.better] < dB[nmf.KL]+3 {
			t.Errorf("%s: %v is not 3 dB better than kl", c.name, c.better)
		}
	}
}
