package recipe

import (
	"cmp"
	"context"
	"slices"

	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// textbook fits Y ≈ WH once, and makes each component a stem. Under the default
// loss, the Kullback-Leibler divergence, the fit repeats
//
//	W ← W ⊙ (Y ⊘ WH)Hᵀ ⊘ 1Hᵀ
//	H ← H ⊙ Wᵀ(Y ⊘ WH) ⊘ Wᵀ1
type textbook struct {
	pitches []int // it starts from a comb for each of these MIDI notes
	rank    int
}

func (s textbook) outline() outline { return outline{"textbook", classicStages(s.rank), nil} }

// classicStages are those of one fit of the whole mix.
func classicStages(rank int) []stage {
	return []stage{{"fit", 0.4 + 0.1*float64(rank)}, {"activations", 0.1}}
}

func (s textbook) learn(ctx context.Context, mix *stft.Spectrogram, t task) (*Factors, error) {
	fit := s.start(mix, t.fit)
	iterations, neverAdapting := nmf.DefaultIterations, fit.FixedTemplates
	if len(s.pitches) > 0 && !t.fit.FixW {
		// A comb that adapts freely drops its own harmonics, and takes those of the notes that are played.
		iterations, fit.FixedTemplates = dictionaryIterations, t.rank
	}
	fit.Rank, fit.Iterations = t.rank, cmp.Or(fit.Iterations, iterations)
	return t.fitOnce(ctx, mix, fit, neverAdapting)
}

// fitOnce fits the whole mix from a start, and makes each component a stem. Of its fixed templates, all
// but the first neverAdapting adapt at the end.
func (t task) fitOnce(ctx context.Context, mix *stft.Spectrogram, start nmf.Settings, neverAdapting int) (*Factors, error) {
	fit := start
	fit.Progress = t.watch("fit", fit.Iterations)
	frames := textbookFrames(mix, fit)
	y, err := t.y(mix, frames)
	if err != nil {
		return nil, err
	}
	if fit.H != nil {
		fit.H = fit.H.PickCols(frames)
	}
	result, err := holdThenAdapt(ctx, y, fit, neverAdapting, dictionaryIterations/adaptingPart)
	if err != nil {
		return nil, err
	}
	f := &Factors{
		Factors: result.Factors, Stem: matrix.Range(0, fit.Rank), MaskPower: textbookMaskPower,
		Loss: []Stage{{Name: "fit", Loss: result.Loss}},
	}
	if fit.Restarts > 1 {
		f.Loss[0].Restarts = result.Restarts
	}
	switch {
	case len(frames) == mix.Frames():
	case fit.FixH:
		f.H = start.H.Clone()
	default:
		fit.W, fit.H, fit.Channels = withGains(result.Factors), start.H, 1
		fit.Iterations = min(fit.Iterations, activationIterations)
		f.H, err = t.activationsOf(ctx, mix, fit)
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
