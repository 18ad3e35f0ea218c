package recipe

import (
	"context"
	"fmt"
	"slices"

	"separate/internal/cells"
	"separate/internal/notes"
	"separate/matrix"
	"separate/stft"
)

// A solo is the recordings of one stem's instrument alone, in the bands of the mix.
type solo struct {
	passage   *notes.Passage
	templates *matrix.Matrix // of the instrument's notes; nil if no other stem has an example
}

// readExamples reads a solo for each name. These are the first stems.
func (s *noteSorter) readExamples(ctx context.Context, examples []Example) error {
	names := ExampleNames(examples)
	for _, name := range names {
		solo, err := s.readSolo(ctx, examplesOf(examples, name), len(names) > 1)
		if err != nil {
			return fmt.Errorf("example %q: %w", name, err)
		}
		s.solos = append(s.solos, solo)
	}
	return nil
}

// readSolo reads the recordings of one name, or highlights of them if they are long.
func (s *noteSorter) readSolo(ctx context.Context, examples []Example, withTemplates bool) (one solo, _ error) {
	specs, err := spectrogramsOf(ctx, s.spec, examples)
	if err != nil {
		return one, err
	}
	if withTemplates {
		w, err := soloTemplates(ctx, s.bands, specs)
		if err != nil {
			return one, err
		}
		one.templates = s.bands.Merge(matrix.Beside(w, transpositions(w, s.spec.Hz(1))))
	}
	highlights, err := highlightsOf(ctx, specs)
	if err != nil {
		return one, err
	}
	var passages []*notes.Passage
	for i, spans := range highlights {
		if len(spans) == 0 {
			continue
		}
		p, err := s.listen(specs[i], spans, 0)
		if err != nil {
			return one, err
		}
		passages = append(passages, p)
	}
	one.passage = notes.Join(passages)
	return one, nil
}

// highlightsOf returns the spans to hear of each recording: all that sounds, or an even spread that fits one budget.
func highlightsOf(ctx context.Context, specs []*stft.Spectrogram) ([][]cells.Span, error) {
	sounding := make([][]cells.Span, len(specs))
	var pieces []cells.Span
	var owners []int
	for i, spec := range specs {
		var err error
		if sounding[i], err = soundingSpans(ctx, spec, faintExample); err != nil {
			return nil, err
		}
		own := split(spec, sounding[i], highlightSeconds)
		pieces, owners = append(pieces, own...), append(owners, slices.Repeat([]int{i}, len(own))...)
	}
	budget := framesIn(specs[0], exampleSeconds)
	if cells.Len(pieces) <= budget {
		return sounding, nil
	}
	highlights := make([][]cells.Span, len(specs))
	for _, i := range matrix.Spread(len(pieces), max(1, len(pieces)*budget/cells.Len(pieces))) {
		highlights[owners[i]] = append(highlights[owners[i]], pieces[i])
	}
	return highlights, nil
}
