package recipe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/pitch"
	"separate/internal/usage"
	"separate/nmf"
	"separate/stft"
)

// byTemplates fits the mix with the examples' templates as the start of W: first
// with those held, while the rest takes shape, and then briefly with only the
// fixed ones held.
func byTemplates(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	d, err := newDictionary(ctx, mix, s)
	if err != nil {
		return nil, err
	}
	s.Fit.Iterations = cmp.Or(s.Fit.Iterations, dictionaryIterations)
	f, err := d.fitMix(ctx, mix, s)
	if named := len(ExampleNames(s.Examples)); err == nil && s.Stems > named+1 {
		s.Stems -= named
		err = f.splitLast(ctx, mix, s, Blind, f.masks())
	}
	return f, err
}

// fitMix fits the mix, or a sample of a long one and then its activations.
func (d *dictionary) fitMix(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	frames := textbookFrames(mix, s.Fit)
	y, err := s.Y(mix, frames)
	if err != nil {
		return nil, err
	}
	fit := s.Fit
	fit.Progress = s.watch("fit", fit.Iterations)
	result, err := d.fit(ctx, y, fit)
	if err != nil {
		return nil, err
	}
	f := &Factors{Factors: result.Factors, Stem: d.stem, MaskPower: maskPower / s.Power, Loss: []Stage{{Name: "fit", Loss: result.Loss}}}
	if len(frames) < mix.Frames() {
		fit.W, fit.Iterations = f.W, min(fit.Iterations, activationIterations)
		f.H, err = s.activationsOf(ctx, mix, fit)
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

// newDictionary lines up the examples' templates in the bins of the mix, with
// transposed copies for the notes that an instrument was not heard playing.
func newDictionary(ctx context.Context, mix *stft.Spectrogram, s Settings) (_ *dictionary, err error) {
	if s.Rank > 0 {
		return nil, usage.Errorf("saved templates set the rank themselves: leave it out")
	}
	names, d := ExampleNames(s.Examples), &dictionary{w: matrix.New(mix.Bins(), 0)}
	templates := make([]*matrix.Matrix, len(s.Examples))
	for i, e := range s.Examples {
		if templates[i], err = e.templates(ctx, mix, s.Power); err != nil {
			return nil, fmt.Errorf("example %q: %w", e.Name, err)
		}
	}
	for _, fixed := range []bool{true, false} {
		d.fixed = d.w.Cols
		for i, e := range s.Examples {
			if e.Fixed == fixed {
				d.add(templates[i], slices.Index(names, e.Name))
			}
		}
	}
	room := max(0, affordableRank(mix)-d.w.Cols-restComponents) / len(s.Examples)
	for i, e := range s.Examples {
		if !e.Fixed {
			copies := transpositions(templates[i], mix.Hz(1))
			d.add(copies.Slice(0, min(room, copies.Cols)), slices.Index(names, e.Name))
		}
	}
	if d.known = d.w.Cols; s.Stems > len(names) {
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
	first, err := nmf.Fit(ctx, y, s)
	if err != nil || d.fixed == d.known {
		return first, err
	}
	s.W, s.H, s.FixedTemplates, s.Iterations = first.W, first.H, d.fixed, max(1, s.Iterations/adaptingPart)
	second, err := nmf.Fit(ctx, y, s)
	if err == nil && len(second.Loss) > 0 {
		second.Loss = slices.Concat(first.Loss, second.Loss[1:])
	}
	return second, err
}
