package separate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"separate/group"
	"separate/guide"
	"separate/mask"
	"separate/nmf"
	"separate/stft"
)

const templateIterations = 30

// learnByExample gives each example a stem, and any further stems to what they do not explain.
// Recordings steer the blind grouping. Saved templates start the solver.
func learnByExample(ctx context.Context, spec *stft.Spectrogram, o Options) (m *Model, err error) {
	names := o.exampleNames()
	o.Stems = cmp.Or(o.Stems, max(len(names), 2))
	if slices.ContainsFunc(o.Examples, func(e Example) bool { return e.W != nil }) {
		m, err = learnByTemplates(ctx, spec, o)
	} else {
		m, err = learnByRecordings(ctx, spec, o)
	}
	if err != nil {
		return nil, err
	}
	if m.Names = names; o.Stems == len(names)+1 {
		m.Names = append(m.Names, nameOfRest(names))
	}
	return m, nil
}

func learnByRecordings(ctx context.Context, spec *stft.Spectrogram, o Options) (*Model, error) {
	if o.Rank > 0 && o.Rank < o.Stems {
		return nil, OptionError{fmt.Errorf("a rank of %d is too low for an example and the rest: raise it or leave it out", o.Rank)}
	}
	s := o.grouping()
	for _, e := range o.Examples {
		heard, err := e.spectrogram(ctx, spec)
		if err != nil {
			return nil, fmt.Errorf("example %q: %w", e.Name, err)
		}
		w, err := group.Templates(ctx, heard)
		if err != nil {
			return nil, err
		}
		s.Examples = append(s.Examples, group.Example{
			Stem: slices.Index(o.exampleNames(), e.Name), Spectrogram: heard,
			Templates: nmf.Beside(w, guide.Transpositions(w, heard.Hz(1))),
		})
	}
	return learnGrouped(ctx, spec, s)
}

func learnByTemplates(ctx context.Context, spec *stft.Spectrogram, o Options) (*Model, error) {
	d, err := o.dictionary(ctx, spec)
	if err != nil {
		return nil, err
	}
	frames := learningFrames(spec)
	y, err := o.magnitude(spec, frames)
	if err != nil {
		return nil, err
	}
	s := o.Fit
	s.Iterations = cmp.Or(s.Iterations, templateIterations)
	s.Progress = o.watch("fit", s.Iterations)
	fit, err := d.Learn(ctx, y, s)
	if err != nil {
		return nil, err
	}
	m := &Model{W: fit.W, H: fit.H, Stem: d.Stem, MaskPower: groupedMaskPower / o.Power, Loss: []Stage{{Name: "fit", Loss: fit.Loss}}}
	if len(frames) < spec.Frames() {
		s.W = fit.W
		if m.H, err = o.activations(ctx, spec, s); err != nil {
			return nil, err
		}
	}
	if named := len(o.exampleNames()); o.Stems > named+1 {
		err = m.splitRest(ctx, spec, o, d.Known, named)
	}
	return m, err
}

// dictionary returns the templates of all the examples, in the bins of the mix.
func (o Options) dictionary(ctx context.Context, spec *stft.Spectrogram) (*guide.Dictionary, error) {
	if o.Rank > 0 {
		return nil, OptionError{errors.New("saved templates set the rank themselves: leave it out")}
	}
	names, rest := o.exampleNames(), -1
	if o.Stems > len(names) {
		rest = len(names)
	}
	var known []guide.Templates
	for _, e := range o.Examples {
		w, err := e.templates(ctx, spec, o)
		if err != nil {
			return nil, fmt.Errorf("example %q: %w", e.Name, err)
		}
		known = append(known, guide.Templates{Stem: slices.Index(names, e.Name), W: w, Fixed: e.Fixed})
	}
	d := guide.NewDictionary(known, rest, spec.Hz(1), min(MaxRank, max(scoreActivations/spec.Frames(), assumedRank)))
	if d.W.Cols > MaxRank {
		return nil, OptionError{fmt.Errorf("the examples make %d templates, and the limit is %d: use fewer", d.W.Cols, MaxRank)}
	}
	return d, nil
}

// splitRest replaces the components from first on by a blind separation of what
// they explain, into the stems that follow the named ones.
func (m *Model) splitRest(ctx context.Context, spec *stft.Spectrogram, o Options, first, named int) error {
	s := o.grouping()
	s.Stems, s.Portion = o.Stems-named, &group.Portion{W: m.W, H: m.H, First: first}
	rest, err := learnGrouped(ctx, spec, s)
	if err != nil {
		return err
	}
	m.W = nmf.Beside(m.W.Slice(0, first), rest.W)
	m.H = nmf.Below(m.H.PickRows(stft.Range(0, first)), rest.H)
	m.Stem, m.Loss = m.Stem[:first], append(m.Loss, rest.Loss...)
	for _, stem := range rest.Stem {
		m.Stem = append(m.Stem, named+stem)
	}
	return nil
}

// nameOfRest returns the name of the stem for what the guides do not explain.
func nameOfRest(taken []string) string {
	name := "rest"
	for n := 2; indexOfName(taken, name) >= 0; n++ {
		name = fmt.Sprint("rest ", n)
	}
	return name
}

// spectrogram returns the STFT of an example's recording, with the mix's spacing of bins and frames.
func (e Example) spectrogram(ctx context.Context, mix *stft.Spectrogram) (*stft.Spectrogram, error) {
	peak, err := peakOf(ctx, e.Source)
	if err != nil {
		return nil, err
	}
	if peak == 0 {
		return nil, errors.New("it is silent: give a passage where the instrument plays")
	}
	s, ratio := mix.Settings(), float64(e.Source.Format().Rate)/float64(mix.Rate())
	s.Size = max(4, 2*int(math.Round(ratio*float64(s.Size)/2)))
	s.Hop = min(max(1, int(math.Round(ratio*float64(s.Hop)))), s.Size/2)
	return stft.New(amplified(e.Source, safeGain(peak)), s)
}

// templates returns an example's templates in the bins of the mix, learning them first from a recording.
func (e Example) templates(ctx context.Context, mix *stft.Spectrogram, o Options) (*nmf.Matrix, error) {
	if e.W == nil {
		spec, err := e.spectrogram(ctx, mix)
		if err != nil {
			return nil, err
		}
		w, err := group.Templates(ctx, spec)
		if err != nil {
			return nil, err
		}
		mask.Raise(w.Data, o.Power)
		e.Source, e.W, e.Hz = nil, w, make([]float64, spec.Bins())
		for bin := range e.Hz {
			e.Hz[bin] = spec.Hz(bin)
		}
	}
	w, _, err := e.spectra(ctx, mix, 1)
	return w, err
}
