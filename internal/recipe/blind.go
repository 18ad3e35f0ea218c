package recipe

import (
	"context"
	"slices"

	"separate/stft"
)

// Blind finds the instruments of a mix in two steps.
//
//  1. Who owns what? The notes of a working NMF are sorted into instruments, and
//     the result is refined cell by cell: each stem's share of Y (sorting.go).
//  2. Each share gets an NMF of its own. Side by side, these are the factors
//     (stemfit.go).
func Blind(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	return s.sortAndFit(ctx, mix, nil)
}

// sortAndFit takes both steps, steered by any examples.
func (s Settings) sortAndFit(ctx context.Context, mix *stft.Spectrogram, examples []Example) (*Factors, error) {
	d, err := newDivision(ctx, mix)
	if err != nil {
		return nil, err
	}
	defer d.close()
	sorted := newSorting(s, d, mix)
	if err := sorted.readExamples(ctx, examples); err != nil {
		return nil, err
	}
	if err := sorted.run(ctx); err != nil {
		return nil, err
	}
	if d.sounds, err = soundsOf(d.spec, d.stems, d.inBins(d.spec)); err != nil {
		return nil, err
	}
	silent := max(s.Stems-d.stems, 0)
	if s.Rank > 0 {
		s.Rank -= silent
	}
	f, err := s.fitStems(ctx, mix, d)
	if err != nil {
		return nil, err
	}
	if silent > 0 {
		f.join(Silence(mix, Settings{Stems: silent}))
		f.warn("only %d of the %d stems found an instrument, and the others are silent: --rank %[2]d makes a stem of each note or drum instead", d.stems, s.Stems)
	}
	f.Loss = slices.Insert(f.Loss, 0, Stage{Name: "templates", Loss: sorted.loss})
	return f, nil
}
