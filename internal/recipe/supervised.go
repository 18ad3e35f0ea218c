package recipe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// supervised is supervised NMF as the textbook has it, without a network: each instrument's
// recordings are factorised by themselves, and the mix is fitted with those templates. A stem
// for the rest gets free ones. The rank is shared evenly among the stems.
type supervised struct{ examples []Example }

func (s supervised) outline() outline {
	return outline{"supervised", classicStages(supervisedComponents), ExampleNames(s.examples)}
}

func (s supervised) learn(ctx context.Context, mix *stft.Spectrogram, t task) (*Factors, error) {
	known, stems, lags := ExampleNames(s.examples), t.stems, max(t.fit.Lags, 1)
	rank := cmp.Or(t.rank, min(stems*max(supervisedComponents/lags, 2), MaxRank))
	d := &dictionary{w: matrix.New(lags*mix.Bins(), 0)}
	for stem := range stems {
		own := (stem+1)*rank/stems - d.w.Cols
		if stem == len(known) {
			d.add(freeTemplates(d.w.Rows, own, t.fit.Seed), stem)
			break
		}
		w, err := t.learnTemplates(ctx, mix, examplesOf(s.examples, known[stem]), own)
		if err != nil {
			return nil, fmt.Errorf("example %q: %w", known[stem], err)
		}
		d.add(w, stem)
		d.known = d.w.Cols
		if slices.ContainsFunc(s.examples, func(e Example) bool { return e.Fixed }) {
			d.fixed = d.known
		}
	}
	f, err := d.fitMix(ctx, mix, t, nmf.DefaultIterations)
	if err != nil {
		return nil, err
	}
	f.MaskPower = textbookMaskPower
	return f, nil
}

// learnTemplates factorises the recordings of one name, end to end, in the bins of the mix.
func (t task) learnTemplates(ctx context.Context, mix *stft.Spectrogram, own []Example, rank int) (*matrix.Matrix, error) {
	all := matrix.New(mix.Bins(), 0)
	for _, e := range own {
		spec, err := e.spectrogram(ctx, mix)
		if err != nil {
			return nil, err
		}
		y, err := t.y(spec, spreadRuns(spec.Frames(), mostFrames(mix.Bins())/4/len(own)+1, 128))
		if err != nil {
			return nil, err
		}
		for frame := range y.Cols { // at another rate it ends at another frequency
			all.Cols, all.Data = all.Cols+1, append(all.Data, make([]float32, all.Rows)...)
			copy(all.Col(all.Cols-1), y.Col(frame))
		}
	}
	fit := t.fit
	fit.Rank = rank
	// Its factors are not those of the mix, so they are not shown.
	fit.Progress = func(step nmf.Step) { t.report("examples", step.Iteration, step.Iterations) }
	result, err := nmf.Fit(ctx, all, fit)
	if err != nil {
		return nil, err
	}
	return result.W, nil
}
