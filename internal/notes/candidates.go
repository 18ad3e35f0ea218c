package notes

import (
	"context"

	"separate/internal/matrix"
	"separate/internal/pitch"
)

// Candidates returns templates that a fit of y could start from, and each one's share of y:
// a comb for each semitone and bands of noise, or for drums the noise alone.
func Candidates(ctx context.Context, bands *Bands, y *matrix.Matrix, drums bool) (*matrix.Matrix, []float64, error) {
	const mostFrames, heldIterations, freeIterations = 700, 10, 3
	y = y.PickCols(matrix.Spread(y.Cols, mostFrames))
	w := bands.Merge(pitch.NoiseBank(noiseBands, bands.binHz, bands.bins()))
	if !drums {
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
	return fit.W, t.Shares(fit.H), nil
}
