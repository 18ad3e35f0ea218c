package nmf

import (
	"context"

	"separate/internal/kernel"
)

// A solver is one fit in progress. Between iterations its sweeper holds the
// fraction for the next update of W, made in the same pass as the loss.
type solver struct {
	*problem
	factors
	rule  update
	wide  *Matrix // the templates, as the sweeper has them
	last  factors // the last step of each factor, if accelerated
	good  int     // steps in a row that lowered the loss
	loss  float64
	sizes []float32 // the sums that W's columns had at the start
}

// iterate updates each free factor once. more says whether another iteration may follow.
func (s *solver) iterate(ctx context.Context, more bool) error {
	if !s.FixW {
		s.updateW()
	}
	if s.gains != nil {
		if err := s.updateGains(ctx); err != nil {
			return err
		}
	}
	if s.FixH {
		return s.measure(ctx, nil, more)
	}
	return s.updateH(ctx, more)
}

func (s *solver) updateW() {
	from, to := s.FixedTemplates, s.Rank
	f := s.forTemplates().fold(s.foldToW).slice(from, to)
	s.rule.apply(columns(s.w, from, to), f.over.Data, f.under.Data, columns(s.last.w, from, to))
	s.templatesChanged()
}

func (s *solver) updateGains(ctx context.Context) error {
	if !s.FixW {
		if _, err := s.sweeper.run(ctx, sweep{w: s.wide, h: s.activations(), forW: true}); err != nil {
			return err
		}
	}
	f := s.forTemplates().fold(s.foldToGains)
	s.rule.apply(s.gains.Data, f.over.Data, f.under.Data, columns(s.last.gains, 0, s.Rank))
	s.templatesChanged()
	return nil
}

func (s *solver) updateH(ctx context.Context, more bool) error {
	var down, up *Matrix
	if s.penalty.active() {
		down, up = s.penalty.gradientH(s.factors)
	}
	update := func(from int, f fraction) {
		to := from + f.over.Cols
		if down != nil {
			s.rule.penalise(f.over.Data, f.under.Data, columns(down, from, to), columns(up, from, to))
		}
		s.rule.apply(columns(s.h, from, to), f.over.Data, f.under.Data, columns(s.last.h, from, to))
	}
	if s.lags == 1 {
		return s.measure(ctx, update, more)
	}
	// With lags a column of H reaches into later strips, so H needs a sweep of its own.
	wide := newFraction(s.wide.Cols, s.h.Cols)
	_, err := s.sweeper.run(ctx, sweep{w: s.wide, h: s.activations(), forH: func(from int, f fraction) {
		copy(wide.over.Data[from*f.over.Rows:], f.over.Data)
		copy(wide.under.Data[from*f.over.Rows:], f.under.Data)
	}})
	if err != nil {
		return err
	}
	update(0, wide.fold(s.foldToH))
	return s.measure(ctx, nil, more)
}

func (s *solver) templatesChanged() {
	s.wide = s.templates()
	s.sweeper.setW(s.wide)
}

func (s *solver) forTemplates() fraction {
	f := s.sweeper.forW
	if s.penalty.active() {
		s.rule.penalise(f.over.Data, f.under.Data, s.penalty.gradientTemplates(s.factors, f.over.Rows).Data, nil)
	}
	return f
}

// measure makes the sweep that ends an iteration: it updates H if forH is not
// nil, and then takes the loss and what the next iteration needs.
func (s *solver) measure(ctx context.Context, forH func(int, fraction), more bool) (err error) {
	job := sweep{w: s.wide, h: s.activations(), forH: forH, forW: more && (!s.FixW || s.gains != nil)}
	// The Euclidean loss follows from W's fraction, unless it is so small a
	// part of ½ΣP² that the subtraction would leave it no digits.
	shortcut := job.forW && s.squares > 0 && s.loss > 0.02*s.squares && !s.penalty.active()
	job.loss = s.needsLoss && !shortcut
	if job.forH == nil && !job.forW && !job.loss {
		return ctx.Err()
	}
	if s.loss, err = s.sweeper.run(ctx, job); err != nil {
		return err
	}
	if f := s.sweeper.forW; shortcut {
		s.loss = s.squares - kernel.Dot64(f.over.Data, s.wide.Data) + kernel.Dot64(f.under.Data, s.wide.Data)/2
	}
	if s.needsLoss && s.penalty.active() {
		s.loss += s.penalty.cost(s.factors)
	}
	return nil
}

// mostRetreats bounds how often one iteration is tried again with a shorter step.
const mostRetreats = 12

// advance makes one iteration. A step that is not sure to lower the loss is
// taken back if it does not, and tried again: without momentum, then at half the length.
func (s *solver) advance(ctx context.Context, more bool) error {
	if !s.Accelerate && !s.rule.small {
		return s.iterate(ctx, more)
	}
	before, loss := s.clone(), s.loss
	for range mostRetreats {
		if s.Accelerate {
			s.rule.momentum = momentumAfter(s.good)
		}
		if err := s.iterate(ctx, more); err != nil {
			return err
		}
		// Rounding alone can raise the loss by about this much.
		if s.loss <= loss*(1+1e-6) || s.rule.momentum == 0 && !s.rule.small {
			s.good++
			s.rule.reach = min(1, s.rule.reach*1.1)
			return nil
		}
		if s.rule.momentum == 0 {
			s.rule.reach /= 2
		}
		s.factors, s.good, s.loss = before.clone(), 0, loss
		if s.Accelerate {
			s.last = lastSteps(s.factors)
		}
		s.templatesChanged()
		if err := s.measure(ctx, nil, true); err != nil {
			return err
		}
	}
	return nil
}
