package recipe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/internal/usage"
	"separate/stft"
)

// ByExample gives each example a stem, and any further stems to what they do not
// explain. Recordings steer [Blind]. Saved templates start the solver (dictionary.go).
func ByExample(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	names, stems := s.exampleStems()
	s.Stems = stems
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
	if s.Rank > 0 && s.Rank < s.Stems {
		return nil, usage.Errorf("a rank of %d is too low for an example and the rest: raise it or leave it out", s.Rank)
	}
	m, names := newBandedMix(mix, s), ExampleNames(s.Examples)
	solos := make([]soloExample, len(s.Examples))
	for i, e := range s.Examples {
		solos[i].stem = slices.Index(names, e.Name)
		if err := solos[i].read(ctx, m, e, len(names) > 1); err != nil {
			return nil, fmt.Errorf("example %q: %w", e.Name, err)
		}
	}
	return m.separate(ctx, solos)
}

// read reads an example, or highlights of a long one.
func (solo *soloExample) read(ctx context.Context, m *bandedMix, e Example, withTemplates bool) error {
	spec, err := e.spectrogram(ctx, m.spec)
	if err != nil {
		return err
	}
	if withTemplates {
		w, err := soloTemplates(ctx, spec)
		if err != nil {
			return err
		}
		solo.templates = m.bands.Merge(matrix.Beside(w, transpositions(w, spec.Hz(1))))
	}
	frames, err := highlights(spec)
	if err == nil {
		solo.passage, err = notes.Read(spec, m.bands, frames, false)
	}
	return err
}
