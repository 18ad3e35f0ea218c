package nmf

import (
	"context"
	"math"
	"math/rand/v2"

	"separate/internal/kernel"
	"separate/matrix"
)

// start returns a solver at iteration 0.
func (p *problem) start(ctx context.Context, restart int) (*solver, error) {
	s := &solver{problem: p, rule: newUpdate(p.Divergence, p.Smoothness > 0)}
	s.lags = p.Lags
	if p.Channels > 1 {
		s.gains = matrix.Filled(p.Channels, p.Rank, 1)
	}
	if err := s.choose(ctx, restart); err != nil {
		return nil, err
	}
	s.rescale()
	if p.Accelerate {
		s.previous = s.clone()
	}
	s.templatesChanged()
	if p.W != nil && p.H == nil && !p.FixW {
		// An H that knows nothing would spoil the given templates in their first update.
		return s, s.finish(ctx, s.updateOfH(), true)
	}
	return s, s.measure(ctx, nil, true)
}

// choose sets W and H, at any scale.
func (s *solver) choose(ctx context.Context, restart int) (err error) {
	random := s.Init == Random || restart > 0
	if s.W == nil && s.H == nil && !random {
		s.w, s.h, err = s.nndsvd(ctx)
		return err
	}
	source := rand.New(rand.NewPCG(s.Seed, uint64(restart)))
	pick := func(given *Matrix, rows, cols int) *Matrix {
		switch {
		case given != nil:
			return given.Clone()
		case random:
			return drawn(rows, cols, func() float64 { return math.Abs(source.NormFloat64()) + 1e-3 })
		}
		// Nearly flat: equal templates or activations would otherwise stay equal.
		return drawn(rows, cols, func() float64 { return 1 + source.Float64()/1024 })
	}
	s.w, s.h = pick(s.W, s.Lags*s.y.Rows/s.Channels, s.Rank), pick(s.H, s.Rank, s.y.Cols)
	return nil
}

// rescale makes the templates sum to 1 and brings H to the units of P. A start
// that was given whole keeps its product, unless that is nowhere near Y's level.
func (s *solver) rescale() {
	s.sizes = s.w.Normalise()
	var sum float64 // of the model, in Y's units
	for k, x := range s.h.RowSums() {
		sum += float64(x) * float64(s.sizes[k]) * float64(s.Channels)
	}
	wanted := max(s.mean, s.offset) * float64(len(s.y.Data))
	unit := 1 / s.level
	const far = 1e4
	near := sum*unit > wanted/far && sum*unit < wanted*far
	if keep := s.W != nil && s.H != nil && (near || s.FixH && s.FixedTemplates > 0); !keep && sum > 0 {
		unit = wanted / sum
	}
	by := make([]float32, s.Rank)
	for k, size := range s.sizes {
		by[k] = float32(float64(size) * unit)
		if s.FixH {
			s.sizes[k] = float32(float64(size) * unit * s.level)
		}
	}
	s.h.ScaleRows(by)
	raiseToFloor(s.w)
	raiseToFloor(s.h)
}

// raiseToFloor raises the positive elements that are below the floor.
func raiseToFloor(m *Matrix) {
	ones := matrix.Filled(min(len(m.Data), 4096), 1, 1).Data
	for at := 0; at < len(m.Data); at += len(ones) {
		run := m.Data[at:min(at+len(ones), len(m.Data))]
		kernel.MulAbove(run, run, ones, floor)
	}
}

func drawn(rows, cols int, draw func() float64) *Matrix {
	m := NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(draw())
	}
	return m
}
