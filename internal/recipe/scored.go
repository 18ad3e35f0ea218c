package recipe

import (
	"cmp"
	"context"
	"fmt"

	"separate/internal/align"
	"separate/internal/matrix"
	"separate/internal/recipe/scored"
	"separate/internal/usage"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

// ByScore aligns the score with the mix, and fits templates for the pitches of
// each part, whose activations are zero away from their notes.
func ByScore(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	names, err := s.scoreStems()
	if err != nil {
		return nil, usage.Mark(err)
	}
	s.Report("alignment", 0, 1)
	aligned, err := align.Align(ctx, mix.Source(), s.Score)
	if err != nil {
		return nil, err
	}
	s.Report("alignment", 1, 1)
	unscored := aligned.Unscored > max(2, 0.1*sound.Seconds(mix.Source()))
	if unscored && s.Stems == 0 && len(names) == len(s.Score.Parts) && s.Rank != len(names) {
		names = withRest(names) // or that sound would be dealt out among the parts
	}
	rest := len(names) > len(s.Score.Parts)
	f := &Factors{Names: names, Score: aligned.Score, MaskPower: scoreMaskPower / s.Power}
	f.warnOf(aligned, unscored, rest)
	if longer := 2 * mix.Settings().Size; s.AnyWindow && !rest && isSustained(aligned.Score) && longer <= stft.MaxSize {
		if mix, err = stft.New(mix.Source(), stft.Settings{Size: longer, Window: mix.Settings().Window}); err != nil {
			return nil, err
		}
		f.STFT = mix.Settings()
	}

	keys, err := scored.New(mix, scored.Settings{
		Score: aligned.Score, Tuning: aligned.Tuning, Rest: rest, Power: s.Power, Fit: s.Fit,
		Y: func(frames []int) (*matrix.Matrix, error) { return s.Y(mix, frames) },
	})
	if err != nil {
		return nil, err
	}
	for _, e := range s.Examples {
		spectra, binHz, err := e.spectra(ctx, mix, s.Power)
		if err != nil {
			return nil, fmt.Errorf("example %q: %w", e.Name, err)
		}
		if !keys.Shape(s.Score.Index(e.Name), spectra, binHz, e.Fixed) {
			f.warn("example %q never plays one note at a time, so only the score guides that part", e.Name)
		}
	}
	loss, err := keys.Learn(ctx, mostFrames(mix.Bins()), func(done, total int) { s.Report("score", done, total) })
	if err != nil {
		return nil, err
	}
	f.Loss = []Stage{{Name: "score", Loss: loss}}
	if s.Rank > keys.Rank() {
		f.warn("the score has use for %d components only, so that is the rank", keys.Rank())
	}
	rank := cmp.Or(s.Rank, min(max(scoreRank, keys.Keys()), max(affordableRank(mix), len(names))))
	if f.W, f.Stem, err = keys.Condense(ctx, rank); err != nil {
		return nil, err
	}
	spans := blocks(mix, keys.PassageFrames())
	f.H, err = s.activations(ctx, "activations", f.W.Cols, spans, func(block int) (*matrix.Matrix, error) {
		return keys.Activations(ctx, spans[block].from)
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

// scoreStems returns the names of the stems: the parts, and one for the rest if
// there is room for it or there would be nothing to separate.
func (s Settings) scoreStems() ([]string, error) {
	if err := s.Score.Check(); err != nil {
		return nil, err
	}
	names := s.Score.Names()
	parts := len(names)
	for _, e := range s.Examples {
		if s.Score.Index(e.Name) < 0 {
			return nil, fmt.Errorf("example %q is no part of the score: name it after one of %q", e.Name, names)
		}
	}
	switch stems := cmp.Or(s.Stems, max(parts, 2)); {
	case stems != parts && stems != parts+1:
		return nil, fmt.Errorf("the score has %d parts, so it makes %d stems, or %d with one for the rest, not %d", parts, parts, parts+1, stems)
	case s.Rank > 0 && s.Rank < stems:
		return nil, fmt.Errorf("a rank of %d is too low for the score's %d stems: raise it or leave it out", s.Rank, stems)
	case stems > parts:
		names = withRest(names)
	}
	return names, nil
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
