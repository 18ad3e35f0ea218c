package recipe

import (
	"context"
	"slices"

	"separate/internal/describe"
	"separate/stft"
)

// sorting finds the instruments of a mix in two steps. Any examples, which are recordings, steer the first.
//
//  1. Who owns what? The notes of a working NMF are sorted into instruments, and
//     the result is refined cell by cell: each stem's share of Y (sorting.go).
//  2. Each share gets an NMF of its own. Side by side, these are the factors
//     (stemfit.go).
type sorting struct{ examples []Example }

func (s sorting) outline() outline {
	if len(s.examples) > 0 {
		return outline{"examples", slices.Concat(sortingStages, fitStages), ExampleNames(s.examples)}
	}
	return outline{"blind", slices.Concat(sortingStages, fitStages), nil}
}

func (s sorting) learn(ctx context.Context, mix *stft.Spectrogram, t task) (*Factors, error) {
	h, err := newHearing(ctx, mix)
	if err != nil {
		return nil, err
	}
	sorter := newSorter(h, t.stems, t.reporter)
	sorter.shown = mix.Bins() == h.spec.Bins() && mix.Frames() == h.spec.Frames()
	if err := sorter.readExamples(ctx, s.examples); err != nil {
		return nil, err
	}
	d, loss, err := sorter.run(ctx)
	if err != nil {
		return nil, err
	}
	if d.sounds, err = soundsOf(h.spec, d.stems, d.inBins(h.spec)); err != nil {
		d.close()
		return nil, err
	}

	found, silent := t, max(t.stems-d.stems, 0)
	found.stems, found.rank = d.stems, max(t.rank-silent, 0)
	f, err := found.fitStems(ctx, mix, d)
	if err != nil {
		return nil, err
	}
	f.Loss = slices.Insert(f.Loss, 0, Stage{Name: "templates", Loss: loss})
	if silent > 0 {
		quiet := silence(mix, silent, silent, 1)
		quiet.MaskPower = f.MaskPower
		f = join(f, quiet)
		const found = "only %d of the %d stems found an instrument, and the others are silent: "
		if slices.Contains(d.sounds, describe.Voice) {
			f.warn(found+"to tell voices apart, give a few seconds of each with --example", d.stems, t.stems)
		} else {
			f.warn(found+"--rank %[2]d makes a stem of each note or drum instead", d.stems, t.stems)
		}
	}
	return f, nil
}
