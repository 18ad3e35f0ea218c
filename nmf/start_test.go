package nmf_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"separate/nmf"
)

func startOf(t *testing.T, y mat.Matrix, s nmf.Settings) (start nmf.Factors) {
	t.Helper()
	s.Iterations, s.Progress = 1, func(step nmf.Step) {
		if step.Iteration == 0 {
			start = step.Factors()
		}
	}
	fit(t, y, s)
	return start
}

func TestNNDSVDAgreesWithAFullSVD(t *testing.T) {
	y := noisy(1, 60, 80, 5)
	var svd mat.SVD
	var u, v mat.Dense
	if !svd.Factorize(y.Dense(), mat.SVDThin) {
		t.Fatal("no SVD")
	}
	svd.UTo(&u)
	svd.VTo(&v)
	part := func(m mat.Matrix, sign float64) *mat.Dense {
		return each(m, func(_, _ int, x float64) float64 { return max(sign*x, 0) })
	}
	got := startOf(t, y, nmf.Settings{Rank: 4})
	for k := range 4 {
		size := func(sign float64) float64 { return part(u.ColView(k), sign).Norm(2) * part(v.ColView(k), sign).Norm(2) }
		template := part(u.ColView(k), math.Copysign(1, size(1)-size(-1)))
		fill := mat.Sum(template) / 60 / 10
		want, _ := normalised(each(template, func(_, _ int, x float64) float64 { return max(x, fill) }), constant(1, 1))
		alike(t, "a template", got.W.Slice(k, k+1), want, 0.01)
	}
	near(t, "the start's sum", mat.Sum(got.Approximation()), mat.Sum(y), 1e-5)
}

func TestARankAboveTheDatasOwnStillFits(t *testing.T) {
	for _, y := range []mat.Matrix{positive(1, 50, 2), positive(1, 2, 50), constant(9, 9), mat.NewDiagDense(3, []float64{1, 1, 1})} {
		r := fit(t, y, nmf.Settings{Rank: 4, Iterations: 1000})
		if last(r.Loss) > 1e-5*mat.Sum(y) {
			t.Errorf("the loss is %v of %v", last(r.Loss), mat.Sum(y))
		}
	}
}

func TestFixedFactorsStayAndTheRestIsFound(t *testing.T) {
	w, h := scaled(positive(1, 70, 3), 50), scaled(positive(2, 3, 40), 1e-4)
	y := times(w, h)
	for name, s := range map[string]nmf.Settings{
		"W":             {W: w, FixW: true},
		"W, from any H": {W: w, FixW: true, H: constant(3, 40)},
		"H":             {H: h, FixH: true},
		"H, from any W": {H: h, FixH: true, W: scaled(constant(70, 3), 1e12)},
		"both":          {W: w, H: h, FixW: true, FixH: true},
		"H and some W":  {W: w, H: h, FixedTemplates: 2, FixH: true},
	} {
		for _, s.Accelerate = range []bool{false, true} {
			s.Iterations = 1000
			r := fit(t, y, s)
			alike(t, "W with fixed "+name, r.W, w, 0.02)
			alike(t, "H with fixed "+name, r.H, h, 0.02)
			if s.FixW && !slices.Equal(r.W.Data, w.Data) || s.FixH && !slices.Equal(r.H.Data, h.Data) {
				t.Errorf("fixed %s changed", name)
			}
		}
	}
}

func TestSomeTemplatesStayWhileOthersLearn(t *testing.T) {
	w := peaky(1, 30, 3)
	y, start := times(w, peaky(2, 3, 200)), w.Clone()
	copy(start.Col(2), positive(3, 30, 1).Data)
	given := start.Clone()
	r := fit(t, y, nmf.Settings{W: given, FixedTemplates: 2, Iterations: 500})
	if !slices.Equal(r.W.Slice(0, 2).Data, w.Slice(0, 2).Data) || !slices.Equal(given.Data, start.Data) {
		t.Error("a fixed template, or the caller's matrix, changed")
	}
	alike(t, "WH", r.Approximation(), y, 0.1)
}

func TestTheResultHasTheLossThatIsReportedWhateverIsFixed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y, s := anyProblem(t, 40)
		s.Divergence, s.Sparsity, s.Smoothness = nmf.KL, 0, 0
		if rapid.Bool().Draw(t, "W given") {
			s.W, s.FixedTemplates = peaky(1, s.Lags*y.Rows/s.Channels, s.Rank), rapid.IntRange(0, s.Rank).Draw(t, "fixed")
		}
		if rapid.Bool().Draw(t, "H given") {
			s.H, s.FixH = positive(2, s.Rank, y.Cols), rapid.Bool().Draw(t, "H fixed")
		}
		r, slack := mustFit(t, y, s), mat.Sum(y)/100
		near(t, "the loss", last(r.Loss)+slack, referenceLoss(1, 0, y, r.Approximation())+slack, 1e-4)
	})
}

func TestZerosInAStartStay(t *testing.T) {
	w, h := positive(1, 70, 3), positive(2, 3, 40)
	clear(w.Col(0)[:10])
	clear(w.Col(2))
	clear(h.Col(7))
	for _, d := range []nmf.Divergence{nmf.KL, nmf.IS, nmf.Euclidean, nmf.AlphaBeta(0, 1)} {
		r := fit(t, noisy(3, 70, 40, 3), nmf.Settings{W: w, H: h, Divergence: d, Iterations: 20, Accelerate: true})
		if slices.Max(slices.Concat(r.W.Col(0)[:10], r.W.Col(2), r.H.Col(7))) != 0 || r.H.Col(8)[0] == 0 {
			t.Errorf("%v: the zeros moved", d)
		}
	}
}
