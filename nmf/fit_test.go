package nmf_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	_ "separate/internal/seeded"
	"separate/nmf"
)

// anyProblem draws settings, and a matrix that they suit.
func anyProblem(t *rapid.T, mostCols int) (*nmf.Matrix, nmf.Settings) {
	weight := rapid.SampledFrom([]float64{0, 0, 0.5})
	s := nmf.Settings{
		Rank:       rapid.IntRange(1, 9).Draw(t, "rank"),
		Divergence: rapid.SampledFrom([]nmf.Divergence{nmf.KL, nmf.IS, nmf.Euclidean, nmf.AlphaBeta(-0.5, 0.5), nmf.AlphaBeta(2, -1), nmf.AlphaBeta(0, 1)}).Draw(t, "divergence"),
		Init:       rapid.SampledFrom([]nmf.Init{nmf.NNDSVD, nmf.Random}).Draw(t, "init"),
		Lags:       rapid.IntRange(1, 3).Draw(t, "lags"),
		Channels:   rapid.IntRange(1, 2).Draw(t, "channels"),
		Sparsity:   weight.Draw(t, "sparsity"),
		Smoothness: weight.Draw(t, "smoothness"),
		Accelerate: rapid.Bool().Draw(t, "accelerate"),
		Iterations: 5,
	}
	rows, cols := s.Channels*rapid.IntRange(1, 70).Draw(t, "bins"), rapid.IntRange(1, mostCols).Draw(t, "frames")
	return noisy(rapid.Uint64().Draw(t, "seed"), rows, cols, 4), s
}

func mustFit(t *rapid.T, y mat.Matrix, s nmf.Settings) *nmf.Result {
	r, err := nmf.Fit(t.Context(), y, s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheNumberOfCoresChangesNoBit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	y := noisy(1, 420, 800, 6)
	for _, s := range []nmf.Settings{{Rank: 3}, {Rank: 80, Accelerate: true}, {Rank: 5, Divergence: nmf.IS, Lags: 2, Smoothness: 1}, {Rank: 9, Divergence: nmf.Euclidean, Channels: 2}} {
		s.Iterations = 3
		runtime.GOMAXPROCS(1)
		want := fit(t, y, s)
		runtime.GOMAXPROCS(5)
		if !reflect.DeepEqual(fit(t, y, s), want) {
			t.Errorf("five cores and one differ under %+v", s)
		}
	}
}

func TestTheLevelDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y, s := anyProblem(t, 60)
		// A power of two scales without rounding, so the factors can be compared exactly.
		gain := math.Ldexp(1, rapid.IntRange(-50, 50).Draw(t, "exponent"))
		want, got := mustFit(t, y, s), mustFit(t, scaled(y, gain), s)
		alike(t, "W", got.W, want.W, 0)
		alike(t, "H", got.H, scaled(want.H, gain), 0)
	})
	y := noisy(1, 40, 50, 4)
	want, got := fit(t, y, nmf.Settings{Rank: 3}), fit(t, scaled(y, 1e-5), nmf.Settings{Rank: 3})
	alike(t, "H at -100 dB", got.H, scaled(want.H, 1e-5), 1e-3)
}

func TestZerosInTheDataGiveFiniteFactors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y, s := anyProblem(t, 60)
		clear(y.Data[:rapid.IntRange(0, len(y.Data)).Draw(t, "zeros")])
		s.Iterations = 30
		r := mustFit(t, y, s)
		for _, x := range slices.Concat(r.W.Data, r.H.Data) {
			if x < 0 || math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) || 0 < x && x < 0x1p-126 {
				t.Fatalf("a factor holds %v", x)
			}
		}
		for k := range s.Rank {
			near(t, "a template's sum", mat.Sum(r.W.Slice(k, k+1)), 1, 1e-5)
		}
	})
}

func TestSilenceHasNoActivation(t *testing.T) {
	family(t, func(t *testing.T, a, b float64) {
		r := fit(t, nmf.NewMatrix(70, 9), nmf.Settings{Rank: 2, Divergence: nmf.AlphaBeta(a, b), Iterations: 10})
		if slices.Max(r.H.Data) != 0 || slices.Max(r.Loss) != 0 {
			t.Errorf("H is %v and the loss %v", r.H.Data, r.Loss)
		}
	})
}

func TestTheCornersOfTheFamilyFitWideRangingData(t *testing.T) {
	y := peaky(1, 30, 40)
	clear(y.Slice(0, 5).Data)
	for _, a := range []float64{-nmf.MaxExponent, 0, 1, nmf.MaxExponent} {
		for _, b := range []float64{-nmf.MaxExponent, 0, nmf.MaxExponent} {
			d := nmf.AlphaBeta(a, b)
			t.Run(d.String(), func(t *testing.T) {
				neverRises(t, fit(t, y, nmf.Settings{Rank: 3, Divergence: d, Iterations: 50}).Loss)
			})
		}
	}
}

func TestToleranceStopsTheFit(t *testing.T) {
	y := noisy(1, 30, 40, 3)
	all := fit(t, y, nmf.Settings{Rank: 3, Iterations: 500})
	if all.Stop != nmf.IterationLimit || all.Iterations != 500 || len(all.Loss) != 501 {
		t.Errorf("with no tolerance: %v after %d iterations", all.Stop, all.Iterations)
	}
	want := 10
	for all.Loss[want-10] > 1.01*all.Loss[want] {
		want++
	}
	for _, skip := range []bool{false, true} {
		r := fit(t, y, nmf.Settings{Rank: 3, Iterations: 500, Tolerance: 1e-3, SkipLoss: skip})
		if r.Stop != nmf.Converged || r.Iterations != want || skip != (r.Loss == nil) {
			t.Errorf("%v after %d iterations with %d losses, want %d", r.Stop, r.Iterations, len(r.Loss), want)
		}
	}
}

func TestSkippingTheLossChangesNoBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y, s := anyProblem(t, 60)
		want := mustFit(t, y, s)
		s.SkipLoss = true
		if !reflect.DeepEqual(mustFit(t, y, s).Factors, want.Factors) {
			t.Fatal("the factors differ")
		}
	})
}

func TestRestartsKeepTheBest(t *testing.T) {
	y, seen := noisy(1, 30, 40, 8), map[int]bool{}
	s := nmf.Settings{Rank: 4, Iterations: 10, Init: nmf.Random, Restarts: 6, Progress: func(s nmf.Step) { seen[s.Restart] = true }}
	r := fit(t, y, s)
	if len(seen) != 6 || len(slices.Compact(slices.Sorted(slices.Values(r.Restarts)))) != 6 {
		t.Fatalf("restarts %v gave %v", seen, r.Restarts)
	}
	near(t, "the winner's loss", r.Restarts[r.Best], slices.Min(r.Restarts), 0)
	near(t, "the factors' loss", referenceLoss(1, 0, y, r.Approximation()), slices.Min(r.Restarts), 1e-5)
	if s.Seed++; slices.Equal(fit(t, y, s).Restarts, r.Restarts) {
		t.Error("the seed has no effect")
	}
}

func TestAMappedStepPassesItsFactorsOn(t *testing.T) {
	var seen *nmf.Matrix
	r := fit(t, noisy(1, 5, 6, 2), nmf.Settings{Rank: 2, Iterations: 2, Progress: func(s nmf.Step) {
		seen = s.Mapped(func(f nmf.Factors) nmf.Factors { return nmf.Factors{W: f.W.Transposed()} }).Factors().W
	}})
	alike(t, "W", seen, r.W.T(), 0)
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reached := 0
	_, err := nmf.Fit(ctx, noisy(1, 30, 40, 3), nmf.Settings{Rank: 3, Progress: func(s nmf.Step) {
		if reached = s.Iteration; reached == 5 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || reached != 5 {
		t.Errorf("reached iteration %d with error %v", reached, err)
	}
}

func TestRefusals(t *testing.T) {
	y := positive(1, 4, 6)
	with := func(x float32) *nmf.Matrix {
		m := y.Clone()
		m.Col(2)[1] = x
		return m
	}
	for _, c := range []struct {
		y    mat.Matrix
		s    nmf.Settings
		want string
	}{
		{y, nmf.Settings{}, "rank must be from 1"},
		{y, nmf.Settings{Rank: math.MaxInt}, "rank must be from 1"},
		{y, nmf.Settings{Rank: 100, Lags: 100}, "lower one of them"},
		{y, nmf.Settings{Rank: 2, Iterations: -1}, "iterations must"},
		{y, nmf.Settings{Rank: 2, Tolerance: math.NaN()}, "tolerance must"},
		{y, nmf.Settings{Rank: 2, Sparsity: -1}, "sparsity must"},
		{y, nmf.Settings{Rank: 2, Channels: 3}, "do not divide"},
		{y, nmf.Settings{Rank: 2, Divergence: nmf.AlphaBeta(9, 0)}, "out of range"},
		{y, nmf.Settings{Rank: 2, FixW: true}, "none is given"},
		{y, nmf.Settings{Rank: 2, FixH: true}, "none is given"},
		{y, nmf.Settings{W: y, FixedTemplates: 7}, "fixed templates must"},
		{y, nmf.Settings{W: y, Rank: 2}, "must be 4 × 2"},
		{y, nmf.Settings{W: y, H: positive(1, 6, 6), Restarts: 2}, "all be the same"},
		{y, nmf.Settings{H: with(-1)}, "the given H has -1 in row 2, column 3"},
		{with(-1e-30), nmf.Settings{Rank: 2}, "row 2, column 3"},
		{with(float32(math.NaN())), nmf.Settings{Rank: 2}, "NaN in row 2, column 3"},
		{mat.NewDense(1, 1, []float64{1e300}), nmf.Settings{Rank: 1}, "Inf in row 1"},
		{scaled(y, 1e38), nmf.Settings{Rank: 2}, "scale them down"},
		{nmf.NewMatrix(0, 3), nmf.Settings{Rank: 2}, "empty"},
		{&nmf.Matrix{Rows: 2, Cols: 2}, nmf.Settings{Rank: 2}, "holds 0 numbers"},
		{&nmf.Matrix{Rows: 1e6, Cols: 2}, nmf.Settings{Rank: 4000}, "lower the rank"},
	} {
		if _, err := nmf.Fit(t.Context(), c.y, c.s); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestDivergencesByName(t *testing.T) {
	for text, want := range map[string]nmf.Divergence{
		"kl": {}, " KL ": nmf.KL, "1,0": nmf.KL, "1, -1": nmf.IS, "Euclidean": nmf.AlphaBeta(1, 1), "0,0": nmf.AlphaBeta(0, 0), "-.5,0.5": nmf.AlphaBeta(-0.5, 0.5),
	} {
		got, err := nmf.ParseDivergence(text)
		var again nmf.Divergence
		name, errName := got.MarshalText()
		if err := errors.Join(err, errName, again.UnmarshalText(name)); err != nil || got != want || again != want {
			t.Errorf("%q is %v, read back as %v: %v", text, got, again, err)
		}
	}
	for _, text := range []string{"", "1", "1,2,3", "nan,1", "inf,0", "hellinger"} {
		if _, err := nmf.ParseDivergence(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
