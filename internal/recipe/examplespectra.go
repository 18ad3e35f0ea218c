package recipe

import (
	"context"
	"errors"
	"math"
	"slices"

	"separate/internal/level"
	"separate/internal/mask"
	"separate/internal/notes"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// spectrogram returns the STFT of an example's recording, with the mix's spacing of bins and frames.
func (e Example) spectrogram(ctx context.Context, mix *stft.Spectrogram) (*stft.Spectrogram, error) {
	peak, err := level.Peak(ctx, e.Source)
	if err != nil {
		return nil, err
	}
	if peak == 0 {
		return nil, errors.New("it is silent: give a passage where the instrument plays")
	}
	source := level.Amplified(e.Source, level.SafeGain(peak))
	offset, err := level.Offset(ctx, source)
	if err != nil {
		return nil, err
	}
	return stft.New(level.Centred(source, offset), mix.SettingsAt(source.Format().Rate))
}

// spectrogramsOf returns those of the examples that are recordings.
func spectrogramsOf(ctx context.Context, mix *stft.Spectrogram, examples []Example) (specs []*stft.Spectrogram, _ error) {
	for _, e := range examples {
		if e.saved() {
			continue
		}
		spec, err := e.spectrogram(ctx, mix)
		if err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

// templatesOf returns the templates of one name's examples in the bins of the mix. Those of recordings are learned first.
func templatesOf(ctx context.Context, mix *stft.Spectrogram, examples []Example, power float64) (*matrix.Matrix, error) {
	all := matrix.New(mix.Bins(), 0)
	specs, err := spectrogramsOf(ctx, mix, examples)
	if err == nil && len(specs) > 0 {
		all, err = soloTemplates(ctx, notes.NewBands(mix.Bins(), mix.Hz(1)), specs)
	}
	if err != nil {
		return nil, err
	}
	mask.Raise(all.Data, power)
	for _, e := range examples {
		if e.saved() {
			all = matrix.Beside(all, e.templatesIn(mix, 1))
		}
	}
	return all, nil
}

// spectra returns an example as magnitudes in bins that are binHz apart: some
// frames of a recording at its own rate, or templates in the bins of the mix.
func (e Example) spectra(ctx context.Context, mix *stft.Spectrogram, power float64) (_ *matrix.Matrix, binHz float64, _ error) {
	if e.Source == nil {
		return e.templatesIn(mix, 1/power), mix.Hz(1), nil
	}
	spec, err := e.spectrogram(ctx, mix)
	if err != nil {
		return nil, 0, err
	}
	spectra, err := spec.Magnitude(matrix.Spread(spec.Frames(), mostFrames(spec.Bins())/8))
	return spectra, spec.Hz(1), err
}

// templatesIn returns e.W interpolated to the bins of the mix, and raised to a power.
func (e Example) templatesIn(mix *stft.Spectrogram, power float64) *matrix.Matrix {
	w := pitch.Resample(e.W, e.Hz, mix.Hz(1), mix.Bins())
	mask.Raise(w.Data, power)
	return w
}

// soloTemplates returns the templates, in bins, of an instrument that plays alone in some recordings:
// one for each note or drum, the strongest first.
func soloTemplates(ctx context.Context, bands *notes.Bands, specs []*stft.Spectrogram) (_ *matrix.Matrix, err error) {
	passages := make([]*notes.Passage, len(specs))
	for i, spec := range specs {
		frames := matrix.Spread(spec.Frames(), framesIn(spec, sampleSeconds/float64(len(specs))))
		if passages[i], err = notes.Read(spec, bands, frames); err != nil {
			return nil, err
		}
	}
	p := notes.Join(passages)
	t, h, err := notes.Fit(ctx, bands, 0, nil, p)
	if err != nil {
		return nil, err
	}
	shares := t.Shares(h[0])
	order := slices.DeleteFunc(matrix.Falling(shares), func(c int) bool { return shares[c] < faintTemplate*slices.Max(shares) })
	order = order[:min(len(order), exampleTemplates)]
	// Alone, the strong templates take in what the faint ones held.
	fit, err := nmf.Fit(ctx, p.Y, nmf.Settings{W: t.W.PickCols(order), H: h[0].PickRows(order), Iterations: 20, SkipLoss: true})
	if err != nil {
		return nil, err
	}
	return bands.Spread(fit.W), nil
}

// transpositions returns a template for each semitone that the templates lack
// and that is near one of them, the nearest first.
func transpositions(w *matrix.Matrix, binHz float64) *matrix.Matrix {
	copies := &matrix.Matrix{Rows: w.Rows}
	notes, have := make([]float64, w.Cols), map[float64]bool{}
	for c := range notes {
		if midi, pitched := pitch.Of(w.Col(c), binHz); pitched {
			notes[c], have[math.Round(midi)] = math.Round(midi), true
		}
	}
	for distance := 1.0; distance <= transposeReach; distance++ {
		for c, note := range notes {
			for _, shift := range []float64{distance, -distance} {
				if note > 0 && !have[note+shift] {
					have[note+shift] = true
					copies.Cols, copies.Data = copies.Cols+1, append(copies.Data, stretched(w.Col(c), math.Exp2(shift/12))...)
				}
			}
		}
	}
	return copies
}

// stretched returns a spectrum with every frequency multiplied by ratio.
func stretched(spectrum []float32, ratio float64) []float32 {
	out := make([]float32, len(spectrum))
	for bin := range out {
		from, part := math.Modf(min(float64(bin)/ratio, float64(len(out)-1)))
		low := int(from)
		out[bin] = spectrum[low]*float32(1-part) + spectrum[min(low+1, len(out)-1)]*float32(part)
	}
	matrix.SumToOne(out)
	return out
}
