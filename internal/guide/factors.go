package guide

import (
	"cmp"
	"context"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/parallel"
	"separate/nmf"
)

// Factors returns, after [Scored.Learn], the templates, their activations over
// the whole mix and each component's stem. Below the keys' own rank, but with a
// component for each stem at least, each stem's templates are condensed. It
// tells progress of the frames that are done.
func (f *Scored) Factors(ctx context.Context, data Data, rank int, s nmf.Settings, progress func(done, total int)) (w, h *matrix.Matrix, stems []int, err error) {
	w, blend, stems, err := f.condense(ctx, rank)
	if err != nil {
		return nil, nil, nil, err
	}
	frames, length := f.spec.Frames(), f.passageFrames()
	h = matrix.New(w.Cols, frames)
	for first := 0; first < frames; first += batch * length {
		last := min(first+batch*length, frames)
		err := parallel.For((last-first+length-1)/length, func(i int) error {
			from := first + i*length
			p, err := f.finished(ctx, from, data, s)
			if err == nil && !p.idle() {
				matrix.ProductInto(h.Slice(from, from+p.h.Cols), blend.PickCols(p.components), p.h)
			}
			return err
		})
		if err != nil {
			return nil, nil, nil, err
		}
		progress(last, frames)
	}
	return w, h, stems, nil
}

// finished returns a passage with activations for the learned templates.
func (f *Scored) finished(ctx context.Context, from int, data Data, s nmf.Settings) (*passage, error) {
	const rounds, iterations = 4, 2
	if p := f.learned[from]; p != nil {
		return p, nil
	}
	p, err := f.passageAt(from, data)
	if err != nil || p.idle() {
		return p, err
	}
	w := f.w.PickCols(p.components)
	for round := range rounds {
		if round > 0 {
			p.pull(f.envelopes)
		}
		if err := p.fitActivations(ctx, w, s, iterations); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// condense returns at most rank templates w, and blend, such that w·blend is
// near the keys' templates. Then blend turns their activations into w's.
func (f *Scored) condense(ctx context.Context, rank int) (w, blend *matrix.Matrix, stems []int, _ error) {
	shares := f.shareRank(rank)
	for stem, share := range shares {
		stems = append(stems, slices.Repeat([]int{stem}, share)...)
	}
	w, blend = matrix.New(f.w.Rows, len(stems)), matrix.New(len(stems), f.w.Cols)
	for stem, share := range shares {
		from, to := f.components(stem)
		at := slices.Index(stems, stem)
		if share == to-from {
			copy(w.Slice(at, at+share).Data, f.w.Slice(from, to).Data)
			for c := range share {
				blend.Col(from + c)[at+c] = 1
			}
			continue
		}
		fit, err := f.condenseStem(ctx, stem, share)
		if err != nil {
			return nil, nil, nil, err
		}
		copy(w.Slice(at, at+share).Data, fit.W.Data)
		for c := range to - from {
			dropTraces(fit.H.Col(c))
			copy(blend.Col(from + c)[at:], fit.H.Col(c))
		}
	}
	return w, blend, stems, nil
}

// condenseStem factorises a stem's templates, each weighed by its level. The
// start is the loudest of them, those in tune before the detuned.
func (f *Scored) condenseStem(ctx context.Context, stem, rank int) (*nmf.Result, error) {
	const iterations, leastWeight = 30, 1e-3
	from, to := f.components(stem)
	y, top := f.w.Slice(from, to).Clone(), slices.Max(f.levels[from:to])
	weights := make([]float64, to-from)
	for c := range weights {
		weights[c] = leastWeight
		if top > 0 {
			weights[c] += f.levels[from+c] / top
		}
		kernel.Scale(y.Col(c), y.Col(c), float32(weights[c]))
	}
	for _, k := range f.stems[stem] {
		weights[k.first-from] += 2
	}
	order := matrix.Range(0, to-from)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	h := matrix.New(rank, to-from)
	kernel.Fill(h.Data, 0.01)
	for j, c := range order[:rank] {
		h.Col(c)[j] = 1
	}
	return nmf.Fit(ctx, y, nmf.Settings{W: y.PickCols(order[:rank]), H: h, Iterations: iterations, SkipLoss: true})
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
	sumToOne(shares)
}

// components returns the range of a stem's components.
func (f *Scored) components(stem int) (from, to int) {
	keys := f.stems[stem]
	return keys[0].first, keys[len(keys)-1].first + keys[len(keys)-1].count
}

// shareRank divides a rank among the stems in proportion to their keys.
func (f *Scored) shareRank(rank int) []int {
	shares := slices.Repeat([]int{1}, len(f.stems))
	for range min(rank, f.w.Cols) - len(shares) {
		best, most := 0, 0.0
		for stem, share := range shares {
			from, to := f.components(stem)
			if need := float64(len(f.stems[stem])) / float64(share); share < to-from && need > most {
				best, most = stem, need
			}
		}
		shares[best]++
	}
	return shares
}
