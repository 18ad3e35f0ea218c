package nmf

import (
	"context"
	"slices"

	"separate/internal/kernel"
)

// Acceleration is Nesterov's extrapolation, on the logarithms of the factors:
// after the updates have taken x′ to x, the next iteration starts from
//
//	x ⊙ (x ⊘ x′)^momentum
//
// The updates themselves are also lengthened a little.
const (
	momentumDelay = 2 // momentum is n/(n + momentumDelay) after n good iterations
	mostMomentum  = 0.93
	mostGrowth    = 2 // limits on x ⊘ x′
	mostDecay     = 0.75
	stretch       = 1.3 // the power to which a step is raised
)

// mostRetreats bounds how often one iteration is tried again with a shorter step.
const mostRetreats = 12

// advance makes one iteration. One that is not sure to lower the loss is taken
// back if it does not, and tried again: without momentum, then at half the length.
func (s *solver) advance(ctx context.Context, more bool) error {
	if !s.Accelerate && !s.rule.small {
		return s.iterate(ctx, more)
	}
	before, previous, loss := s.clone(), s.previous.clone(), s.loss
	s.pace(s.good)
	for range mostRetreats {
		if err := s.iterate(ctx, more); err != nil {
			return err
		}
		// Rounding alone can raise the loss by about this much.
		if s.loss <= loss*(1+1e-6) || s.momentum == 0 && !s.rule.small {
			s.good++
			s.rule.reach = min(1, s.rule.reach*1.1)
			return nil
		}
		if s.momentum == 0 {
			s.rule.reach /= 2
		}
		s.factors, s.previous, s.loss, s.good = before.clone(), previous.clone(), loss, s.good/2
		s.pace(0)
		s.templatesChanged()
		if err := s.measure(ctx, nil, true); err != nil {
			return err
		}
	}
	return nil
}

// pace sets the acceleration that suits that many good iterations.
func (s *solver) pace(good int) {
	s.momentum, s.rule.stretch = 0, 1
	if s.Accelerate && good > 0 {
		s.momentum, s.rule.stretch = min(float32(good)/float32(good+momentumDelay), mostMomentum), stretch
	}
}

// extrapolate carries x on, away from previous, which then takes x's old values.
func (s *solver) extrapolate(x, previous []float32) {
	step := slices.Clone(previous)
	copy(previous, x)
	kernel.MaxConst(step, step, floor)
	kernel.Div(step, x, step)
	kernel.MinConst(step, step, mostGrowth)
	kernel.MaxConst(step, step, mostDecay)
	kernel.Pow(step, step, s.momentum)
	kernel.MulAbove(x, x, step, floor)
}

// extrapolateTemplates moves W and the gains on, for all but the coming update of H.
func (s *solver) extrapolateTemplates() {
	s.extrapolate(columns(s.w, s.FixedTemplates, s.Rank), columns(s.previous.w, s.FixedTemplates, s.Rank))
	if s.gains != nil {
		s.extrapolate(s.gains.Data, s.previous.gains.Data)
	}
	s.sweeper.setNextW(s.widen())
}
