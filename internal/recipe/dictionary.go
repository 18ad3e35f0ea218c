package recipe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"separate/internal/kernel"
	"separate/internal/pitch"
	"separate/internal/usage"
	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// matching fits the mix with the examples' templates as the start of W: first
// with those held, while the rest takes shape, and then briefly with only the
// fixed ones held.
type matching struct{ examples []Example }

func (s matching) outline() outline {
	return outline{"templates", classicStages(restComponents), ExampleNames(s.examples)}
}

func (s matching) learn(ctx context.Context, mix *stft.Spectrogram, t task) (*Factors, error) {
	d, err := s.dictionary(ctx, mix, t)
	if err != nil {
		return nil, err
	}
	f, err := d.fitMix(ctx, mix, t, dictionaryIterations)
	if err == nil && !t.last {
		f.passOn(mix)
	}
	return f, err
}

// fitMix fits the mix, or a sample of a long one and then its activations. The task may give other iterations.
func (d *dictionary) fitMix(ctx context.Context, mix *stft.Spectrogram, t task, iterations int) (*Factors, error) {
	frames := textbookFrames(mix, t.fit)
	y, err := t.y(mix, frames)
	if err != nil {
		return nil, err
	}
	fit := t.fit
	fit.Iterations = cmp.Or(fit.Iterations, iterations)
	fit.Progress = t.watch("fit", fit.Iterations)
	result, err := d.fit(ctx, y, fit)
	if err != nil {
		return nil, err
	}
	f := &Factors{Factors: result.Factors, Stem: d.stem, MaskPower: maskPower / t.power, Loss: []Stage{{Name: "fit", Loss: result.Loss}}}
	if len(frames) < mix.Frames() {
		fit.W, fit.Iterations = f.W, min(fit.Iterations, activationIterations)
		f.H, err = t.activationsOf(ctx, mix, fit)
	}
	return f, err
}

// A dictionary is a start for W: the fixed templates, the other known ones, and
// free ones for the rest of the mix.
type dictionary struct {
	w            *matrix.Matrix
	stem         []int
	fixed, known int // the components before these are fixed, and known
}

// dictionary lines up the examples' templates in the bins of the mix, with
// transposed copies for the notes that an instrument was not heard playing.
func (s matching) dictionary(ctx context.Context, mix *stft.Spectrogram, t task) (_ *dictionary, err error) {
	names, d := ExampleNames(s.examples), &dictionary{w: matrix.New(mix.Bins(), 0)}
	templates, isFixed := make([]*matrix.Matrix, len(names)), make([]bool, len(names))
	for stem, name := range names {
		own := examplesOf(s.examples, name)
		if templates[stem], err = templatesOf(ctx, mix, own, t.power); err != nil {
			return nil, fmt.Errorf("example %q: %w", name, err)
		}
		isFixed[stem] = slices.ContainsFunc(own, func(e Example) bool { return e.Fixed })
	}
	for _, fixed := range []bool{true, false} {
		d.fixed = d.w.Cols
		for stem, w := range templates {
			if isFixed[stem] == fixed {
				d.add(w, stem)
			}
		}
	}
	room := max(0, affordableRank(mix)-d.w.Cols-restComponents) / len(names)
	for stem, w := range templates {
		if !isFixed[stem] {
			copies := transpositions(w, mix.Hz(1))
			d.add(copies.Slice(0, min(room, copies.Cols)), stem)
		}
	}
	d.known = d.w.Cols
	if t.stems > len(names) {
		d.add(pitch.NoiseBank(restComponents, mix.Hz(1), mix.Bins()), len(names))
	}
	if d.w.Cols > MaxRank {
		return nil, usage.Errorf("the examples make %d templates, and the limit is %d: use fewer", d.w.Cols, MaxRank)
	}
	return d, nil
}

func (d *dictionary) add(templates *matrix.Matrix, stem int) {
	d.w = matrix.Beside(d.w, templates)
	for c := len(d.stem); c < d.w.Cols; c++ {
		d.stem = append(d.stem, stem)
		if matrix.SumToOne(d.w.Col(c)) == 0 { // it lay above the mix's highest frequency
			kernel.Fill(d.w.Col(c), 1/float32(d.w.Rows))
		}
	}
}

func (d *dictionary) fit(ctx context.Context, y *matrix.Matrix, s nmf.Settings) (*nmf.Result, error) {
	s.Rank, s.W, s.FixedTemplates = d.w.Cols, d.w, d.known
	s.H = matrix.New(s.Rank, y.Cols)
	for t := range y.Cols {
		level := kernel.Sum(y.Col(t))/float32(s.Rank) + 1e-20
		kernel.Fill(s.H.Col(t), level)
	}
	return holdThenAdapt(ctx, y, s, d.fixed, s.Iterations)
}

// holdThenAdapt fits with the settings' fixed templates held, and then lets all but the first few
// adapt for a fraction of its iterations, up to a limit.
func holdThenAdapt(ctx context.Context, y *matrix.Matrix, s nmf.Settings, neverAdapting, mostAdapting int) (*nmf.Result, error) {
	first, err := nmf.Fit(ctx, y, s)
	if err != nil || neverAdapting == s.FixedTemplates {
		return first, err
	}
	s.W, s.H, s.FixedTemplates, s.Restarts, s.Iterations = first.W, first.H, neverAdapting, 0, max(1, min(s.Iterations/adaptingPart, mostAdapting))
	second, err := nmf.Fit(ctx, y, s)
	if err == nil && len(second.Loss) > 0 {
		second.Loss, second.Restarts = slices.Concat(first.Loss, second.Loss[1:]), first.Restarts
	}
	return second, err
}
