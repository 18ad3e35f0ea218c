package recipe

import (
	"cmp"
	"context"
	"slices"

	"separate/internal/matrix"
	"separate/nmf"
	"separate/stft"
)

// Textbook fits Y ≈ WH once, and makes each component a stem. Under the default
// loss, the Kullback-Leibler divergence, the fit repeats
//
//	W ← W ⊙ (Y ⊘ WH)Hᵀ ⊘ 1Hᵀ
//	H ← H ⊙ Wᵀ(Y ⊘ WH) ⊘ Wᵀ1
func Textbook(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	s.Fit = s.textbookStart(mix)
	fit := s.Fit
	fit.Rank, fit.Iterations = s.Rank, cmp.Or(fit.Iterations, nmf.DefaultIterations)
	fit.Progress = s.watch("fit", fit.Iterations)

	frames := textbookFrames(mix, fit)
	y, err := s.Y(mix, frames)
	if err != nil {
		return nil, err
	}
	if fit.H != nil {
		fit.H = fit.H.PickCols(frames)
	}
	result, err := nmf.Fit(ctx, y, fit)
	if err != nil {
		return nil, err
	}
	f := &Factors{
		Factors: result.Factors, Stem: matrix.Range(0, s.Rank), MaskPower: textbookMaskPower,
		Loss: []Stage{{Name: "fit", Loss: result.Loss}},
	}
	if fit.Restarts > 1 {
		f.Loss[0].Restarts = result.Restarts
	}
	switch {
	case len(frames) == mix.Frames():
	case fit.FixH:
		f.H = s.Fit.H.Clone()
	default:
		fit.W, fit.H, fit.Channels = withGains(result.Factors), s.Fit.H, 1
		fit.Iterations = min(fit.Iterations, activationIterations)
		f.H, err = s.activationsOf(ctx, mix, fit)
	}
	return f, err
}

// textbookFrames returns the frames to learn from: all of a recording of up to
// about five minutes, and as many, evenly spread, of a longer one. Lags and
// smoothness need runs of neighbouring frames.
func textbookFrames(mix *stft.Spectrogram, fit nmf.Settings) []int {
	total, most := mix.Frames(), mostFrames(mix.Bins()*max(fit.Channels, 1))
	if fit.Lags <= 1 && fit.Smoothness == 0 {
		return matrix.Spread(total, most)
	}
	return spreadRuns(total, most, max(128, 16*fit.Lags))
}

// withGains returns a tensor's templates as those of its stacked channels, in
// which the gains are fixed along with them.
func withGains(f nmf.Factors) *matrix.Matrix {
	if f.Gains == nil {
		return f.W
	}
	stacked := &matrix.Matrix{Rows: f.W.Rows * f.Gains.Rows, Cols: f.W.Cols}
	for c := range f.W.Cols {
		for lag := range slices.Chunk(f.W.Col(c), f.W.Rows/f.Lags) {
			for _, gain := range f.Gains.Col(c) {
				for _, w := range lag {
					stacked.Data = append(stacked.Data, gain*w)
				}
			}
		}
	}
	return stacked
}
