package nmf

import (
	"separate/internal/kernel"
	"separate/matrix"
)

// Stop says why a fit ended.
type Stop int

const (
	// IterationLimit means that Settings.Iterations were run.
	IterationLimit Stop = iota
	// Converged means that the loss fell by less than Settings.Tolerance.
	Converged
)

func (s Stop) String() string {
	if s == Converged {
		return "converged"
	}
	return "iteration limit"
}

// Factors are a model of Y, in Y's units.
type Factors struct {
	// W is (lags·bins) × rank and H is rank × frames. Each template sums to 1,
	// so that the level is in H, except that what was fixed comes back as it was given.
	W, H *Matrix
	// Gains is channels × rank, or nil for one channel. A component's gains have
	// a mean of 1, so that WH models the mean of the channels, unless its template and H were both fixed.
	Gains *Matrix
	// Lags is the number of frames that a template lasts.
	Lags int
}

// Approximation returns the model of Y: WH, with the lags and the gains if there are any.
func (f Factors) Approximation() *Matrix {
	wide := factors{f.W, f.H, f.Gains, max(f.Lags, 1)}
	return matrix.Product(wide.templates(), wide.activations())
}

// A Result is a finished fit.
type Result struct {
	Factors
	// Loss[i] is the divergence summed over Y, plus any penalties, after i
	// iterations: Loss[0] is the start's.
	Loss       []float64
	Iterations int
	Stop       Stop
	// Restarts holds the last loss of each fit, and Best says which one this is.
	Restarts []float64
	Best     int
}

// A Step is the state of a fit, as Settings.Progress sees it.
type Step struct {
	Restart    int     // from 0
	Iteration  int     // 0 is the start
	Iterations int     // the most that this fit will run
	Loss       float64 // 0 under Settings.SkipLoss
	factors    func() Factors
}

// Factors returns a copy of the current factors. Call it only during the call to Progress.
func (s Step) Factors() Factors { return s.factors() }

// Mapped returns the same step with its factors passed through f, for a caller
// that fits a reduced Y and reports on the whole.
func (s Step) Mapped(f func(Factors) Factors) Step {
	inner := s.factors
	s.factors = func() Factors { return f(inner()) }
	return s
}

// export returns the factors in Y's units.
func (s *solver) export() Factors {
	f := s.clone()
	scales := f.w.Normalise() // taken from each component, for its free factor to take up
	if f.gains != nil {
		for k, sum := range f.gains.ColSums() {
			if mean := sum / float32(f.gains.Rows); mean > 0 && (!s.FixH || k >= s.FixedTemplates) {
				kernel.Scale(f.gains.Col(k), f.gains.Col(k), 1/mean)
				scales[k] *= mean
			}
		}
	}
	if s.FixH {
		kernel.Mul(scales, scales, s.sizes)
		f.w.ScaleCols(scales)
		copy(f.h.Data, s.H.Data)
	} else {
		f.h.ScaleRows(scales)
		raiseToFloor(f.h)
		kernel.Fill(scales, float32(s.level))
		kernel.Div(scales[:s.FixedTemplates], scales, s.sizes)
		f.h.ScaleRows(scales)
		if s.mean == 0 {
			clear(f.h.Data)
		}
	}
	copy(f.w.Data, columns(s.W, 0, s.FixedTemplates))
	return Factors{f.w, f.h, f.gains, f.lags}
}
