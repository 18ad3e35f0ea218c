package scored

import (
	"context"
	"slices"

	"separate/internal/kernel"
	"separate/matrix"
	"separate/nmf"
)

// Activations returns those of the condensed templates in the passage that starts at a frame.
func (m *Model) Activations(ctx context.Context, from int) (*matrix.Matrix, error) {
	p, err := m.finished(ctx, from)
	if err != nil {
		return nil, err
	}
	if p.idle() {
		return matrix.New(m.blend.Rows, p.y.Cols), nil
	}
	return matrix.Product(m.blend.PickCols(p.components), p.h), nil
}

// finished returns a passage with activations for the learned templates.
func (m *Model) finished(ctx context.Context, from int) (*passage, error) {
	if p := m.learned[from]; p != nil {
		return p, nil
	}
	p, err := m.passageAt(from)
	if err != nil || p.idle() {
		return p, err
	}
	w := m.w.PickCols(p.components)
	for round := range passageRounds {
		if round > 0 {
			p.shrinkToEnvelope(m.envelopes)
		}
		if err := p.fitActivations(ctx, w, m.Fit, roundIterations); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Condense returns at most rank templates, of which the keys' are nearly blends,
// and the stem of each. Every stem gets one at least.
func (m *Model) Condense(ctx context.Context, rank int) (w *matrix.Matrix, stems []int, _ error) {
	shares := m.shareRank(rank)
	for stem, share := range shares {
		stems = append(stems, slices.Repeat([]int{stem}, share)...)
	}
	w, m.blend = matrix.New(m.w.Rows, len(stems)), matrix.New(len(stems), m.w.Cols)
	for stem, share := range shares {
		from, to := m.components(stem)
		at := slices.Index(stems, stem)
		if share == to-from {
			copy(w.Slice(at, at+share).Data, m.w.Slice(from, to).Data)
			for c := range share {
				m.blend.Col(from + c)[at+c] = 1
			}
			continue
		}
		fit, err := m.condenseStem(ctx, stem, share)
		if err != nil {
			return nil, nil, err
		}
		copy(w.Slice(at, at+share).Data, fit.W.Data)
		for c := range to - from {
			dropTraces(fit.H.Col(c))
			copy(m.blend.Col(from + c)[at:], fit.H.Col(c))
		}
	}
	return w, stems, nil
}

// condenseStem factorises a stem's templates, each weighed by its level. The
// start is the loudest of them, those in tune before the detuned.
func (m *Model) condenseStem(ctx context.Context, stem, rank int) (*nmf.Result, error) {
	const leastWeight = 1e-3
	from, to := m.components(stem)
	y, top := m.w.Slice(from, to).Clone(), slices.Max(m.levels[from:to])
	weights := make([]float64, to-from)
	for c := range weights {
		weights[c] = leastWeight
		if top > 0 {
			weights[c] += m.levels[from+c] / top
		}
		kernel.Scale(y.Col(c), y.Col(c), float32(weights[c]))
	}
	for _, k := range m.stems[stem] {
		weights[k.first-from] += 2
	}
	order := matrix.Falling(weights)
	h := matrix.Filled(rank, to-from, 0.01)
	for j, c := range order[:rank] {
		h.Col(c)[j] = 1
	}
	return nmf.Fit(ctx, y, nmf.Settings{W: y.PickCols(order[:rank]), H: h, Iterations: condenseIterations, SkipLoss: true})
}

// dropTraces makes the shares of a blend sum to 1, as both the old and the new
// templates do, and zeroes the tiny ones, so that H stays zero between notes.
func dropTraces(shares []float32) {
	least := slices.Max(shares) / 100
	for i, share := range shares {
		if share < least {
			shares[i] = 0
		}
	}
	matrix.SumToOne(shares)
}

// components returns the range of a stem's components.
func (m *Model) components(stem int) (from, to int) {
	keys := m.stems[stem]
	return keys[0].first, keys[len(keys)-1].first + keys[len(keys)-1].count
}

// shareRank divides a rank among the stems in proportion to their keys.
func (m *Model) shareRank(rank int) []int {
	shares := slices.Repeat([]int{1}, len(m.stems))
	for range min(rank, m.w.Cols) - len(shares) {
		best, most := 0, 0.0
		for stem, share := range shares {
			from, to := m.components(stem)
			if need := float64(len(m.stems[stem])) / float64(share); share < to-from && need > most {
				best, most = stem, need
			}
		}
		shares[best]++
	}
	return shares
}
