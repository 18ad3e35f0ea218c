package separate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"separate/internal/group"
	"separate/internal/guide"
	"separate/internal/matrix"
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
	s, names := o.grouping(), o.exampleNames()
	for _, e := range o.Examples {
		heard, err := e.spectrogram(ctx, spec)
		if err != nil {
			return nil, fmt.Errorf("example %q: %w", e.Name, err)
		}
		example := group.Example{Stem: slices.Index(names, e.Name), Spectrogram: heard}
		if len(names) > 1 { // templates only decide between examples
			w, err := group.Templates(ctx, heard)
			if err != nil {
				return nil, err
			}
			example.Templates = matrix.Beside(w, guide.Transpositions(w, heard.Hz(1)))
		}
		s.Examples = append(s.Examples, example)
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
	d := guide.NewDictionary(known, rest, spec.Hz(1), min(MaxRank, affordableRank(spec)))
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
	m.W = matrix.Beside(m.W.Slice(0, first), rest.W)
	m.H = matrix.Below(m.H.PickRows(matrix.Range(0, first)), rest.H)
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
