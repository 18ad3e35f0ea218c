package recipe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"separate/internal/cells"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/internal/usage"
	"separate/stft"
)

// ByExample gives each example a stem, and any further stems to what they do not
// explain. Recordings steer [Blind]. Saved templates start the solver (dictionary.go).
// Steady noise is taken out first (denoise.go).
func ByExample(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	names, stems := s.exampleStems()
	s.Stems = stems
	if s.Rank > 0 && s.Rank < s.Stems {
		return nil, usage.Errorf("a rank of %d is too low for an example and the rest: raise it or leave it out", s.Rank)
	}
	if f, err := withoutNoise(ctx, mix, s); f != nil || err != nil {
		return f, err
	}
	learn := byRecordings
	if slices.ContainsFunc(s.Examples, func(e Example) bool { return e.W != nil }) {
		learn = byTemplates
	}
	f, err := learn(ctx, mix, s)
	if err != nil {
		return nil, err
	}
	f.Names = names
	return f, nil
}

// ExampleNames returns the names of the examples, each once, in their order.
func ExampleNames(examples []Example) (names []string) {
	for _, e := range examples {
		if !slices.Contains(names, e.Name) {
			names = append(names, e.Name)
		}
	}
	return names
}

// exampleStems returns the number of stems, and the names of those that have one.
func (s Settings) exampleStems() (names []string, stems int) {
	names = ExampleNames(s.Examples)
	if stems = cmp.Or(s.Stems, max(len(names), 2)); stems == len(names)+1 {
		names = withRest(names)
	}
	return names, stems
}

// A soloExample is a recording of one stem's instrument alone, in the bands of the mix.
type soloExample struct {
	stem      int
	passage   *notes.Passage
	templates *matrix.Matrix // of the instrument's notes; nil if no other stem has an example
}

func byRecordings(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	return s.sortAndFit(ctx, mix, s.Examples)
}

// readExamples reads each example, or highlights of a long one.
func (s *sorting) readExamples(ctx context.Context, examples []Example) error {
	names := ExampleNames(examples)
	for _, e := range examples {
		solo, err := s.readExample(ctx, e, len(names) > 1)
		if err != nil {
			return fmt.Errorf("example %q: %w", e.Name, err)
		}
		solo.stem = slices.Index(names, e.Name)
		s.examples = append(s.examples, solo)
	}
	return nil
}

func (s *sorting) readExample(ctx context.Context, e Example, withTemplates bool) (solo soloExample, _ error) {
	spec, err := e.spectrogram(ctx, s.spec)
	if err != nil {
		return solo, err
	}
	if withTemplates {
		w, err := soloTemplates(ctx, spec)
		if err != nil {
			return solo, err
		}
		solo.templates = s.bands.Merge(matrix.Beside(w, transpositions(w, spec.Hz(1))))
	}
	spans, err := soundingSpans(ctx, spec, faintExample)
	if err != nil {
		return solo, err
	}
	if cells.Len(spans) > framesIn(spec, exampleSeconds) {
		spans = split(spec, spans, highlightSeconds)
		spans = matrix.Pick(spans, matrix.Spread(len(spans), exampleSeconds/highlightSeconds))
	}
	solo.passage, err = s.listen(spec, spans, 0)
	return solo, err
}
