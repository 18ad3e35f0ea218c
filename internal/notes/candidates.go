package notes

import (
	"context"

	"separate/internal/matrix"
	"separate/internal/pitch"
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
		discountOvertones(fit.H)
	}
	return fit.W, t.Shares(fit.H), nil
}

// discountOvertones takes from each comb's activation what a note that it is an overtone of could account for.
func discountOvertones(h *matrix.Matrix) {
	shadow := float32(knob("shadow", 1))
	for t := range h.Cols {
		column := h.Col(t)
		for c := combs - 1; c > 0; c-- {
			var below float32
			for _, interval := range pitch.Overtones {
				if c >= interval {
					below = max(below, column[c-interval])
				}
			}
			column[c] = max(0, column[c]-shadow*below)
		}
	}
}
