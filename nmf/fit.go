package nmf

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"separate/internal/kernel"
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
	// a mean of 1, so that WH models the mean of the channels, unless W and H were both fixed.
	Gains *Matrix
	// Lags is the number of frames that a template lasts.
	Lags int
}

// Approximation returns the model of Y: WH, with the lags and the gains if there are any.
func (f Factors) Approximation() *Matrix {
	wide := factors{f.W, f.H, f.Gains, max(f.Lags, 1)}
	return Product(wide.templates(), wide.activations())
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

// A problem is what the restarts of a fit share.
type problem struct {
	Settings
	data
	sweeper   *sweeper
	penalty   penalty
	needsLoss bool
	squares   float64 // ½ΣP², if the Euclidean loss is worth taking from it
}

// Fit finds non-negative W and H such that WH is near y, which must be finite
// and not negative. A *Matrix is not copied. The result depends neither on the
// number of cores nor, but for rounding, on y's level. If ctx ends, Fit returns its error.
func Fit(ctx context.Context, y mat.Matrix, s Settings) (*Result, error) {
	p, err := newProblem(y, s)
	if err != nil {
		return nil, err
	}
	var best *Result
	var least float64
	var losses []float64
	for restart := range p.Restarts {
		r, loss, err := p.fit(ctx, restart)
		if err != nil {
			return nil, err
		}
		if best == nil || loss < least {
			best, least, r.Best = r, loss, restart
		}
		if p.needsLoss {
			losses = append(losses, p.inUnits(loss))
		}
	}
	best.Restarts = losses
	return best, nil
}

func newProblem(y mat.Matrix, s Settings) (*problem, error) {
	if err := s.complete(y.Dims()); err != nil {
		return nil, err
	}
	d, err := newData(From(y), s.Divergence)
	if err != nil {
		return nil, err
	}
	p := &problem{Settings: s, data: d, sweeper: newSweeper(d, s.Divergence, s.Rank*s.Lags)}
	p.penalty = penalty{float32(s.Sparsity), float32(s.Smoothness), float32(d.y.Rows) / float32(s.Rank)}
	p.needsLoss = !s.SkipLoss || s.Tolerance > 0 || s.Restarts > 1 || s.Accelerate || p.sweeper.rule == kernel.Logarithm
	if s.Divergence == Euclidean && p.needsLoss && len(d.y.Data) >= 1<<18 {
		p.squares = d.squares()
	}
	return p, nil
}

var errOverflow = errors.New("the fit left the range of 32-bit numbers: use a divergence nearer to kl, or a start nearer to the data")

// fit runs one restart, and returns it with its last loss in the units of P.
func (p *problem) fit(ctx context.Context, restart int) (*Result, float64, error) {
	s, err := p.start(ctx, restart)
	if err != nil {
		return nil, 0, err
	}
	r := &Result{}
	var history []float64
	for {
		if math.IsNaN(s.loss) || math.IsInf(s.loss, 0) {
			return nil, 0, errOverflow
		}
		history = append(history, s.loss)
		s.report(r, restart)
		if converged(history, p.Tolerance) {
			r.Stop = Converged
		}
		if r.Stop == Converged || r.Iterations == p.Iterations {
			break
		}
		r.Iterations++
		if err := s.advance(ctx, r.Iterations < p.Iterations); err != nil {
			return nil, 0, err
		}
	}
	r.Factors = s.export()
	if sum := kernel.Sum64(r.W.Data) + kernel.Sum64(r.H.Data); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return nil, 0, errOverflow
	}
	return r, s.loss, nil
}

func (s *solver) report(r *Result, restart int) {
	step := Step{Restart: restart, Iteration: r.Iterations, Iterations: s.Iterations, factors: s.export}
	if !s.SkipLoss {
		step.Loss = s.inUnits(s.loss)
		r.Loss = append(r.Loss, step.Loss)
	}
	if s.Progress != nil {
		s.Progress(step)
	}
}

// inUnits converts a loss on P to the loss on Y.
func (p *problem) inUnits(loss float64) float64 {
	if p.mean == 0 {
		return 0
	}
	return max(loss, 0) * math.Pow(p.level, p.Divergence.degree())
}

// converged looks at several iterations, since a fit may pause at a saddle.
func converged(loss []float64, tolerance float64) bool {
	const window = 10
	n := len(loss) - 1
	return tolerance > 0 && n >= window && loss[n-window]-loss[n] <= window*tolerance*loss[n]
}

// export returns the factors in Y's units.
func (s *solver) export() Factors {
	f := s.clone()
	toH := f.w.normalise()
	if f.gains != nil && (!s.FixW || !s.FixH) {
		channels := float32(f.gains.Rows)
		kernel.Mul(toH, toH, f.gains.normalise())
		kernel.Scale(toH, toH, 1/channels)
		kernel.Scale(f.gains.Data, f.gains.Data, channels)
	}
	if s.FixH {
		kernel.Mul(toH, toH, s.sizes)
		f.w.scaleCols(toH)
		copy(f.h.Data, s.H.Data)
	} else {
		kernel.Div(toH[:s.FixedTemplates], toH, s.sizes)
		f.h.scaleRows(toH)
		kernel.Scale(f.h.Data, f.h.Data, float32(s.level))
		if s.mean == 0 {
			clear(f.h.Data)
		}
	}
	copy(f.w.Data, columns(s.W, 0, s.FixedTemplates))
	return Factors{f.w, f.h, f.gains, f.lags}
}
