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
	loss  float64
	sizes []float32 // what a column of W that sums to 1 is multiplied by to match the given factors

	previous factors // the last updates' results, before extrapolation; empty unless accelerated
	momentum float32
	good     int // iterations that lowered the loss, halved by each that did not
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
	var forH func(int, fraction)
	if !s.FixH {
		forH = s.updateOfH()
	}
	if s.Accelerate {
		s.extrapolateTemplates()
	}
	return s.finish(ctx, forH, more)
}

func (s *solver) updateW() {
	from, to := s.FixedTemplates, s.Rank
	f := s.forTemplates().fold(s.foldToW).slice(from, to)
	s.rule.apply(columns(s.w, from, to), f.over.Data, f.under.Data)
	s.templatesChanged()
}

func (s *solver) updateGains(ctx context.Context) error {
	if !s.FixW {
		if _, err := s.sweeper.run(ctx, sweep{w: s.wide, h: s.activations(), forW: true}); err != nil {
			return err
		}
	}
	f := s.forTemplates().fold(s.foldToGains)
	s.rule.apply(s.gains.Data, f.over.Data, f.under.Data)
	s.templatesChanged()
	return nil
}

// updateOfH returns what updates H's columns from a frame on, given their fraction.
func (s *solver) updateOfH() func(from int, f fraction) {
	var down, up *Matrix
	if s.penalty.active() {
		down, up = s.penalty.gradientH(s.factors)
	}
	return func(from int, f fraction) {
		to := from + f.over.Cols
		if down != nil {
			s.rule.penalise(f.over.Data, f.under.Data, columns(down, from, to), columns(up, from, to))
		}
		s.rule.apply(columns(s.h, from, to), f.over.Data, f.under.Data)
		if s.Accelerate {
			s.extrapolate(columns(s.h, from, to), columns(s.previous.h, from, to))
		}
	}
}

// finish updates H, unless forH is nil, and measures the result.
func (s *solver) finish(ctx context.Context, forH func(int, fraction), more bool) error {
	if s.lags == 1 || forH == nil {
		return s.measure(ctx, forH, more)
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
	forH(0, wide.fold(s.foldToH))
	return s.measure(ctx, nil, more)
}

func (s *solver) templatesChanged() {
	s.sweeper.setW(s.widen())
}

func (s *solver) widen() *Matrix {
	if s.wide = s.templates(); s.gains != nil {
		raiseToFloor(s.wide)
	}
	return s.wide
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

// columns returns the storage of some columns of m, or nil if m is nil.
func columns(m *Matrix, from, to int) []float32 {
	if m == nil {
		return nil
	}
	return m.Slice(from, to).Data
}
