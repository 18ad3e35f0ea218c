package separate

import (
	"cmp"
	"context"
	"fmt"

	"separate/internal/guide"
	"separate/nmf"
	"separate/sound"
	"separate/stft"
)

// scoreMaskPower separates best with magnitudes that follow a score.
const scoreMaskPower = 1.7

// scoreRank is the most components unless a rank is given, or the parts have
// more pitches than that.
const scoreRank = 200

// learnByScore aligns the score with the mix, and fits templates for the
// pitches of each part, whose activations are zero away from their notes.
func learnByScore(ctx context.Context, spec *stft.Spectrogram, o Options) (*Model, error) {
	names, err := o.scoreStems()
	if err != nil {
		return nil, OptionError{err}
	}
	o.report("alignment", 0, 1)
	aligned, err := guide.Align(ctx, spec.Source(), o.Score)
	if err != nil {
		return nil, err
	}
	o.report("alignment", 1, 1)
	m := &Model{Names: names, Score: aligned.Score, MaskPower: scoreMaskPower / o.Power}
	rest := len(names) > len(o.Score.Parts)
	m.Warnings = alignmentWarnings(aligned, sound.Seconds(spec.Source()), rest)

	factors, err := guide.NewScored(aligned, spec, o.Power, rest)
	if err != nil {
		return nil, err
	}
	for _, e := range o.Examples {
		spectra, binHz, err := e.spectra(ctx, spec, o.Power)
		if err != nil {
			return nil, fmt.Errorf("example %q: %w", e.Name, err)
		}
		if !factors.Shape(o.Score.Index(e.Name), spectra, binHz, e.Fixed) {
			m.Warnings = append(m.Warnings, fmt.Sprintf("example %q never plays one note at a time, so only the score guides that part", e.Name))
		}
	}

	data := func(frames []int) (*nmf.Matrix, error) { return o.magnitude(spec, frames) }
	progress := func(stage string) func(int, int) { return func(done, total int) { o.report(stage, done, total) } }
	loss, err := factors.Learn(ctx, data, mostFrames(spec.Bins()), o.Fit, progress("score"))
	if err != nil {
		return nil, err
	}
	m.Loss = []Stage{{Name: "score", Loss: loss}}
	if o.Rank > factors.Rank() {
		m.Warnings = append(m.Warnings, fmt.Sprintf("the score has use for %d components only, so that is the rank", factors.Rank()))
	}
	rank := cmp.Or(o.Rank, min(max(scoreRank, factors.Keys()), max(affordableRank(spec), len(names)), MaxRank))
	m.W, m.H, m.Stem, err = factors.Factors(ctx, data, rank, o.Fit, progress("activations"))
	return m, err
}

// scoreStems returns the names of the stems: the parts, and one for the rest if
// there is room for it or there would be nothing to separate.
func (o Options) scoreStems() ([]string, error) {
	if err := o.Score.Check(); err != nil {
		return nil, err
	}
	names := o.Score.Names()
	parts := len(names)
	for _, e := range o.Examples {
		if o.Score.Index(e.Name) < 0 {
			return nil, fmt.Errorf("example %q is no part of the score: name it after one of %q", e.Name, names)
		}
	}
	switch stems := cmp.Or(o.Stems, max(parts, 2)); {
	case stems != parts && stems != parts+1:
		return nil, fmt.Errorf("the score has %d parts, so it makes %d stems, or %d with one for the rest, not %d", parts, parts, parts+1, stems)
	case o.Rank > 0 && o.Rank < stems:
		return nil, fmt.Errorf("a rank of %d is too low for the score's %d stems: raise it or leave it out", o.Rank, stems)
	case stems > parts:
		names = append(names, nameOfRest(names))
	}
	return names, nil
}

// alignmentWarnings tells what was found that the user may not expect.
func alignmentWarnings(a *guide.Alignment, seconds float64, rest bool) (warnings []string) {
	warn := func(format string, values ...any) { warnings = append(warnings, fmt.Sprintf(format, values...)) }
	if !a.Fits(rest) {
		warn("the score does not seem to be this piece, or holds little of what is played: check the file")
		return warnings
	}
	if a.Transposition != 0 {
		warn("the recording is %+d semitones from the score, which was transposed to match", a.Transposition)
	}
	if !rest && a.Unscored > max(2, 0.1*seconds) {
		warn("the score has no notes for %.0f s of the recording: one stem more than its parts would gather that sound", a.Unscored)
	}
	for _, part := range a.Score.Parts {
		if len(part.Notes) == 0 {
			warn("part %q does not play in this recording", part.Name)
		}
	}
	return warnings
}
