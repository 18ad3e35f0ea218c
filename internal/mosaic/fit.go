package mosaic

import (
	"context"
	"slices"

	"separate/internal/kernel"
	"separate/matrix"
	"separate/nmf"
)

// fit returns H, source frames × target frames, for the templates w and the target y. Each iteration
// restricts H a little more, and then takes the solver's ordinary step.
func (s Settings) fit(ctx context.Context, w, y *matrix.Matrix) (*matrix.Matrix, error) {
	step := nmf.Settings{W: w, H: matrix.Filled(w.Cols, y.Cols, 1), FixW: true, Iterations: 2, SkipLoss: true}
	for i := 0; ; i++ {
		fit, err := nmf.Fit(ctx, y, step)
		if err != nil {
			return nil, err
		}
		if s.Progress != nil {
			s.Progress(i, s.Iterations)
		}
		if i == s.Iterations {
			return fit.H, nil
		}
		kept := 1 - float32(i+1)/float32(s.Iterations)
		limitRepetition(fit.H, step.H, s.Repetition, kept)
		limitPolyphony(step.H, s.Polyphony, kept)
		rewardContinuity(step.H, fit.H, s.Continuity)
		step.H, step.Iterations = fit.H, 1
	}
}

// limitRepetition sets to to h, but scales each activation that is not the highest of its
// source frame within reach frames of the target.
func limitRepetition(h, to *matrix.Matrix, reach int, scale float32) {
	highest := make([]float32, h.Rows)
	for t := range h.Cols {
		clear(highest)
		for near := max(t-reach, 0); near <= min(t+reach, h.Cols-1); near++ {
			kernel.Max(highest, highest, h.Col(near))
		}
		column := to.Col(t)
		for i, v := range h.Col(t) {
			if column[i] = v; v < highest[i] {
				column[i] *= scale
			}
		}
	}
}

// limitPolyphony scales all but the most highest activations of each frame, in place.
func limitPolyphony(h *matrix.Matrix, most int, scale float32) {
	for t := 0; t < h.Cols && most < h.Rows; t++ {
		top := make([]float32, most) // rising
		for _, v := range h.Col(t) {
			if v > top[0] {
				at, _ := slices.BinarySearch(top, v)
				copy(top, top[1:at])
				top[at-1] = v
			}
		}
		for i, v := range h.Col(t) {
			if v < top[0] {
				h.Col(t)[i] *= scale
			}
		}
	}
}

// rewardContinuity sets each value of to to the sum of h along the diagonal through it,
// within reach frames: source frames that follow each other are then played in turn.
func rewardContinuity(h, to *matrix.Matrix, reach int) {
	clear(to.Data)
	for t := range h.Cols {
		for by := max(-reach, -t, 1-h.Rows); by <= min(reach, h.Cols-1-t, h.Rows-1); by++ {
			sum := to.Col(t)[max(-by, 0) : h.Rows-max(by, 0)]
			kernel.Add(sum, sum, h.Col(t + by)[max(by, 0):])
		}
	}
}
