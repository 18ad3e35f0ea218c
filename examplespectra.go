package separate

import (
	"context"
	"errors"
	"math"
	"slices"

	"separate/internal/group"
	"separate/internal/mask"
	"separate/internal/matrix"
	"separate/nmf"
	"separate/stft"
)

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
		e.W, e.Hz = w, make([]float64, spec.Bins())
		for bin := range e.Hz {
			e.Hz[bin] = spec.Hz(bin)
		}
	}
	return e.templatesIn(mix, 1), nil
}

// spectra returns an example as magnitudes in bins that are binHz apart: some
// frames of a recording at its own rate, or templates in the bins of the mix.
func (e Example) spectra(ctx context.Context, mix *stft.Spectrogram, power float64) (_ *nmf.Matrix, binHz float64, _ error) {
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
func (e Example) templatesIn(mix *stft.Spectrogram, power float64) *nmf.Matrix {
	w := nmf.NewMatrix(mix.Bins(), e.W.Cols)
	for bin := range w.Rows {
		above, _ := slices.BinarySearch(e.Hz, mix.Hz(bin))
		if above == len(e.Hz) {
			break
		}
		above = max(above, 1)
		share := max(0, (mix.Hz(bin)-e.Hz[above-1])/(e.Hz[above]-e.Hz[above-1]))
		for c := range w.Cols {
			w.Col(c)[bin] = float32(math.Pow((1-share)*e.W.At(above-1, c)+share*e.W.At(above, c), power))
		}
	}
	return w
}
