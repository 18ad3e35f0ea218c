package separate

import (
	"cmp"
	"context"
	"slices"

	"separate/internal/matrix"
	"separate/nmf"
	"separate/stft"
)

// activationIterations are enough to find H for templates that are known.
const activationIterations = 40

// learnTextbook fits Y ≈ WH once, and makes each component a stem. Under the
// default loss, the Kullback-Leibler divergence, the fit repeats
//
//	W ← W ⊙ (Y ⊘ WH)Hᵀ ⊘ 1Hᵀ
//	H ← H ⊙ Wᵀ(Y ⊘ WH) ⊘ Wᵀ1
func learnTextbook(ctx context.Context, spec *stft.Spectrogram, o Options) (*Model, error) {
	s := o.Fit
	s.Iterations = cmp.Or(s.Iterations, nmf.DefaultIterations)
	s.Progress = o.watch("fit", s.Iterations)

	frames := textbookFrames(spec, s)
	y, err := o.magnitude(spec, frames)
	if err != nil {
		return nil, err
	}
	if s.H != nil {
		s.H = s.H.PickCols(frames)
	}
	fit, err := nmf.Fit(ctx, y, s)
	if err != nil {
		return nil, err
	}
	m := &Model{
		W: fit.W, H: fit.H, Lags: s.Lags, Gains: fit.Gains,
		Stem: matrix.Range(0, o.Rank), MaskPower: 1,
		Loss: []Stage{{Name: "fit", Loss: fit.Loss}},
	}
	if s.Restarts > 1 {
		m.Loss[0].Restarts = fit.Restarts
	}
	switch {
	case len(frames) == spec.Frames():
	case s.FixH:
		m.H = o.Fit.H.Clone()
	default:
		s.W, s.H, s.Channels = withGains(fit.Factors), o.Fit.H, 1
		s.Iterations = min(s.Iterations, activationIterations)
		m.H, err = o.activations(ctx, spec, s)
	}
	return m, err
}

// textbookFrames returns the frames to learn from. Lags and smoothness need
// neighbouring frames.
func textbookFrames(spec *stft.Spectrogram, s nmf.Settings) []int {
	most := mostFrames(spec.Bins() * max(s.Channels, 1))
	if s.Lags > 1 || s.Smoothness > 0 {
		return spreadRuns(spec.Frames(), most, max(128, 16*s.Lags))
	}
	return matrix.Spread(spec.Frames(), most)
}

// withGains returns a tensor's templates as those of its stacked channels, in
// which the gains are fixed along with them.
func withGains(f nmf.Factors) *nmf.Matrix {
	if f.Gains == nil {
		return f.W
	}
	stacked := &nmf.Matrix{Rows: f.W.Rows * f.Gains.Rows, Cols: f.W.Cols}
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
