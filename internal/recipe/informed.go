package recipe

import (
	"cmp"
	"context"
	"slices"

	"separate/internal/align"
	"separate/internal/usage"
	"separate/matrix"
	"separate/nmf"
	"separate/score"
	"separate/stft"
)

// informed is score-informed NMF as the textbook has it (Müller, Fundamentals of Music Processing, 8.3).
// Each pitch of each part gets a flat template for its onsets, and a comb. Their activations start
// at one around their notes and at zero elsewhere, and the updates leave a zero as it is.
type informed struct{ score *score.Score }

// How many seconds a template may sound before and after its note, or its onset.
const (
	beforeNote, afterNote   = 0.2, 0.5
	beforeOnset, afterOnset = 0.3, 0.1
)

func (s informed) outline() outline {
	return outline{"informed", slices.Concat([]stage{{"alignment", 0.6}}, classicStages(AssumedRank)), s.score.Names()}
}

func (s informed) learn(ctx context.Context, mix *stft.Spectrogram, t task) (*Factors, error) {
	if rank, most := len(informedComponents(s.score)), affordableRank(mix); rank > most {
		return nil, usage.Errorf("the score needs %d templates, and the limit for this recording is %d: take a passage, or leave out the combs", rank, most)
	}
	t.report("alignment", 0, 1)
	aligned, err := align.Align(ctx, mix.Source(), s.score)
	if err != nil {
		return nil, err
	}
	components := informedComponents(aligned.Score)
	start := t.fit
	start.Rank, start.Iterations = len(components), cmp.Or(start.Iterations, nmf.DefaultIterations)
	start.W, start.H = matrix.Filled(mix.Bins(), start.Rank, 1/float32(mix.Bins())), matrix.New(start.Rank, mix.Frames())
	for i, c := range components {
		if c.harmonic {
			copy(start.W.Col(i), comb(float64(c.notes[0].Pitch)+aligned.Tuning, mix))
		}
		for _, n := range c.notes {
			from, to := c.span(n)
			for frame := max(int(from/mix.Seconds(1)), 0); frame < mix.Frames() && mix.Seconds(frame) <= to; frame++ {
				start.H.Col(frame)[i] = 1
			}
		}
	}
	f, err := t.fitOnce(ctx, mix, start, start.FixedTemplates)
	if err != nil {
		return nil, err
	}
	for i, c := range components {
		f.Stem[i] = c.part
	}
	f.Score = aligned.Score
	f.warnOf(aligned, false, false)
	return f, nil
}

// An informedComponent is the harmonics of one pitch of a part, or else its onsets, or a drum.
type informedComponent struct {
	part     int
	harmonic bool
	notes    []score.Note
}

// span returns the seconds in which the component may sound for one of its notes.
func (c informedComponent) span(n score.Note) (from, to float64) {
	if c.harmonic || n.Drum {
		return n.Start - beforeNote, n.End + afterNote
	}
	return n.Start - beforeOnset, n.Start + afterOnset
}

func informedComponents(s *score.Score) (components []informedComponent) {
	for part, p := range s.Parts {
		if len(p.Notes) == 0 { // every stem needs a component
			components = append(components, informedComponent{part: part})
		}
		for left := slices.Clone(p.Notes); len(left) > 0; {
			first := left[0]
			same := func(n score.Note) bool { return n.Pitch == first.Pitch && n.Drum == first.Drum }
			notes := slices.DeleteFunc(slices.Clone(left), func(n score.Note) bool { return !same(n) })
			components = append(components, informedComponent{part, false, notes})
			if !first.Drum {
				components = append(components, informedComponent{part, true, notes})
			}
			left = slices.DeleteFunc(left, same)
		}
	}
	return components
}
