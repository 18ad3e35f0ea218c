package recipe

import (
	"cmp"
	"context"
	"fmt"

	"separate/internal/align"
	"separate/internal/recipe/scored"
	"separate/matrix"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

// scoring aligns a score with the mix, and fits templates for the pitches of
// each part, whose activations are zero away from their notes.
type scoring struct {
	score    *score.Score
	examples []Example // of its parts
	anyStems bool      // sound for which it has no notes may get a further stem
}

func (s scoring) outline() outline {
	return outline{"score", []stage{{"alignment", 0.6}, {"score", 1.5}, {"activations", 0.1}}, s.score.Names()}
}

func (s scoring) learn(ctx context.Context, mix *stft.Spectrogram, t task) (*Factors, error) {
	t.report("alignment", 0, 1)
	aligned, err := align.Align(ctx, mix.Source(), s.score)
	if err != nil {
		return nil, err
	}
	t.report("alignment", 1, 1)
	unscored, stems := aligned.Unscored > max(2, 0.1*sound.Seconds(mix.Source())), t.stems
	if unscored && s.anyStems && stems == len(s.score.Parts) && t.rank != stems {
		stems++ // or that sound would be dealt out among the parts
	}
	rest := stems > len(s.score.Parts)
	f := &Factors{Score: aligned.Score, MaskPower: scoreMaskPower / t.power}
	f.warnOf(aligned, unscored, rest)

	keys, err := scored.New(mix, scored.Settings{
		Score: aligned.Score, Tuning: aligned.Tuning, Rest: rest, Power: t.power, Fit: t.fit,
		Y: func(frames []int) (*matrix.Matrix, error) { return t.y(mix, frames) },
	})
	if err != nil {
		return nil, err
	}
	for _, e := range s.examples {
		spectra, binHz, err := e.spectra(ctx, mix, t.power)
		if err != nil {
			return nil, fmt.Errorf("example %q: %w", e.Name, err)
		}
		if !keys.Shape(s.score.Index(e.Name), spectra, binHz, e.Fixed) {
			f.warn("example %q never plays one note at a time, so only the score guides that part", e.Name)
		}
	}
	loss, err := keys.Learn(ctx, mostFrames(mix.Bins()), func(done, total int) { t.report("score", done, total) })
	if err != nil {
		return nil, err
	}
	f.Loss = []Stage{{Name: "score", Loss: loss}}
	if t.rank > keys.Rank() {
		f.warn("the score has use for %d components only, so that is the rank", keys.Rank())
	}
	rank := cmp.Or(t.rank, min(max(scoreRank, keys.Keys()), max(affordableRank(mix), stems)))
	if f.W, f.Stem, err = keys.Condense(ctx, rank); err != nil {
		return nil, err
	}
	spans := blocks(mix, keys.PassageFrames())
	f.H, err = t.activations(ctx, "activations", f.W.Cols, spans, func(block int) (*matrix.Matrix, error) {
		return keys.Activations(ctx, spans[block].From)
	})
	if err != nil {
		return nil, err
	}
	return f, f.label(mix)
}

// isSustained reports whether a score has no drums, and spends its time in notes that outlast
// a window of twice the usual length. Such a window tells more of their partials apart.
func isSustained(s *score.Score) bool {
	var seconds, squares float64
	for _, part := range s.Parts {
		for _, n := range part.Notes {
			if n.Drum {
				return false
			}
			length := min(n.End-n.Start, 4*sustainedSeconds) // a drone says little of the other notes
			seconds, squares = seconds+length, squares+length*length
		}
	}
	return squares > sustainedSeconds*seconds
}

// warnOf tells what an alignment found that the user may not expect.
func (f *Factors) warnOf(a *align.Alignment, unscored, rest bool) {
	if !a.Fits(rest) {
		f.warn("the score does not seem to be this piece, or holds little of what is played: check the file")
		return
	}
	if a.Transposition != 0 {
		f.warn("the recording is %+d semitones from the score, which was transposed to match", a.Transposition)
	}
	if !rest && unscored {
		f.warn("the score has no notes for %.0f s of the recording: one stem more than its parts would gather that sound", a.Unscored)
	}
	for _, part := range a.Score.Parts {
		if len(part.Notes) == 0 {
			f.warn("part %q does not play in this recording", part.Name)
		}
	}
}
