package notes

import (
	"context"
	"slices"

	"separate/internal/pitch"
	"separate/matrix"
)

// Candidates returns templates that a fit of y could start from, and each one's share of y:
// a comb for each semitone and bands of noise, or the noise alone unless y is pitched.
func Candidates(ctx context.Context, bands *Bands, y *matrix.Matrix, pitched bool) (*matrix.Matrix, []float64, error) {
	const mostFrames, heldIterations, freeIterations = 700, 10, 3
	y = y.PickCols(matrix.Spread(y.Cols, mostFrames))
	w := bands.Merge(pitch.NoiseBank(noiseBands, bands.binHz, bands.bins()))
	if pitched {
		w = harmonicStart(bands, tuningOf(bands, y), 0)
	}
	rounds := rounds{y: y}
	fit, err := rounds.run(ctx, w, matrix.Filled(w.Cols, y.Cols, 1), true, heldIterations)
	if err != nil {
		return nil, nil, err
	}
	if fit, err = rounds.run(ctx, fit.W, fit.H, false, freeIterations); err != nil {
		return nil, nil, err
	}
	t := &Templates{W: fit.W}
	for c := range w.Cols {
		var squares float32
		for b, v := range fit.W.Col(c) {
			squares += v * v / bands.Width(b)
		}
		t.traits = append(t.traits, trait{length: sqrt(squares)})
	}
	if pitched {
		discountGhosts(fit.H)
	}
	return fit.W, t.Shares(fit.H), nil
}

// discountGhosts takes from each comb's activation what need not be a note of its own: an overtone
// of a lower note, the common fundamental of a chord, or a share of noise that its neighbours have too.
func discountGhosts(h *matrix.Matrix) {
	const neighbours = 6        // to either side
	const chord, noise = 0.5, 3 // times the second strongest overtone, and the mean of the neighbours
	for t := range h.Cols {
		column := slices.Clone(h.Col(t)[:combs])
		for c, own := range column {
			var below, first, second float32
			for _, interval := range pitch.Overtones {
				if c >= interval {
					below = max(below, column[c-interval])
				}
				if c+interval < combs {
					first, second = max(first, column[c+interval]), max(second, min(first, column[c+interval]))
				}
			}
			around := column[max(c-neighbours, 0):min(c+neighbours+1, combs)]
			h.Col(t)[c] = max(0, own-max(below, chord*second, noise*(sum(around)-own)/float32(len(around)-1)))
		}
	}
}
