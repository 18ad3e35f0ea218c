package nmf

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"separate/internal/kernel"
)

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
