package recipe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"separate/internal/matrix"
	"separate/internal/usage"
	"separate/nmf"
	"separate/stft"
)

// Supervised is supervised NMF as the textbook has it, without a network: each instrument's
// recordings are factorised by themselves, and the mix is fitted with those templates. A stem
// for the rest gets free ones. The rank is shared evenly among the stems.
func Supervised(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	names, stems := s.exampleStems()
	known, lags := ExampleNames(s.Examples), max(s.Fit.Lags, 1)
	rank := cmp.Or(s.Rank, min(stems*max(supervisedComponents/lags, 2), MaxRank))
	switch {
	case stems > len(known)+1:
		return nil, usage.Errorf("supervised NMF makes a stem of each example and one of the rest, so not %d: leave the number out", stems)
	case rank < stems:
		return nil, usage.Errorf("a rank of %d is too low for %d stems: raise it or leave it out", rank, stems)
	}
	d := &dictionary{w: matrix.New(lags*mix.Bins(), 0)}
	for stem := range stems {
		own := (stem+1)*rank/stems - d.w.Cols
		if stem == len(known) {
			d.add(freeTemplates(d.w.Rows, own, s.Fit.Seed), stem)
			break
		}
		w, err := s.learnTemplates(ctx, mix, known[stem], own)
		if err != nil {
			return nil, fmt.Errorf("example %q: %w", known[stem], err)
		}
		d.add(w, stem)
		if d.known = d.w.Cols; slices.ContainsFunc(s.Examples, func(e Example) bool { return e.Fixed }) {
			d.fixed = d.known
		}
	}
	s.Fit.Iterations = cmp.Or(s.Fit.Iterations, nmf.DefaultIterations)
	f, err := d.fitMix(ctx, mix, s)
	if err != nil {
		return nil, err
	}
	f.Names, f.MaskPower = names, textbookMaskPower
	return f, nil
}

// learnTemplates factorises the recordings of one name, end to end, in the bins of the mix.
func (s Settings) learnTemplates(ctx context.Context, mix *stft.Spectrogram, name string, rank int) (*matrix.Matrix, error) {
	own := slices.DeleteFunc(slices.Clone(s.Examples), func(e Example) bool { return e.Name != name })
	all := matrix.New(mix.Bins(), 0)
	for _, e := range own {
		spec, err := e.spectrogram(ctx, mix)
		if err != nil {
			return nil, err
		}
		y, err := s.Y(spec, spreadRuns(spec.Frames(), mostFrames(mix.Bins())/4/len(own)+1, 128))
		if err != nil {
			return nil, err
		}
		for t := range y.Cols { // at another rate it ends at another frequency
			all.Cols, all.Data = all.Cols+1, append(all.Data, make([]float32, all.Rows)...)
			copy(all.Col(all.Cols-1), y.Col(t))
		}
	}
	fit := s.Fit
	fit.Rank, fit.Progress = rank, s.watchQuietly("examples")
	result, err := nmf.Fit(ctx, all, fit)
	if err != nil {
		return nil, err
	}
	return result.W, nil
}

// watchQuietly reports a fit's progress, but not its factors, which are not those of the mix.
func (s Settings) watchQuietly(stage string) func(nmf.Step) {
	return func(step nmf.Step) { s.Report(stage, step.Iteration, step.Iterations) }
}
