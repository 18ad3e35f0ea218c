package recipe

import (
	"context"
	"slices"
	"sync"

	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/sound"
	"separate/stft"
)

// A frameMask returns a mask of the mix at some frames, bins × frames.
type frameMask func(frames []int) (*matrix.Matrix, error)

// splitLast replaces the last stem by what another recipe makes of its sound, the mix under a mask.
func (f *Factors) splitLast(ctx context.Context, mix *stft.Spectrogram, s Settings, then Recipe, mask frameMask) error {
	spec, err := stft.New(&residual{Source: mix.Source(), mix: mix, mask: mask}, mix.Settings())
	if err != nil {
		return err
	}
	rest, err := then(ctx, spec, s)
	if err != nil {
		return err
	}
	first := slices.Index(f.Stem, slices.Max(f.Stem))
	f.W, f.H, f.Stem = f.W.Slice(0, first), f.H.PickRows(matrix.Range(0, first)), f.Stem[:first]
	f.Sounds = f.sounds()[:first]
	f.join(rest)
	f.Names, f.Loss, f.Warnings = append(f.Names, rest.Names...), append(f.Loss, rest.Loss...), append(f.Warnings, rest.Warnings...)
	f.Score, f.MaskPower = rest.Score, rest.MaskPower
	return nil
}

// join adds the components of other factors, as further stems.
func (f *Factors) join(other *Factors) {
	f.Sounds = slices.Concat(f.sounds(), other.sounds())
	f.W, f.H = matrix.Beside(f.W, other.W), matrix.Below(f.H, other.H)
	first := slices.Max(f.Stem) + 1
	for _, stem := range other.Stem {
		f.Stem = append(f.Stem, first+stem)
	}
}

// sounds returns each component's sound, which is empty if it is not known.
func (f *Factors) sounds() []describe.Sound {
	if f.Sounds == nil {
		return make([]describe.Sound, len(f.Stem))
	}
	return f.Sounds
}

// A residual is the sound of a mix under a mask. It is made as it is read.
type residual struct {
	sound.Source
	mix     *stft.Spectrogram
	mask    frameMask
	workers sync.Pool
}

type transforms struct {
	*stft.Reader
	*stft.Inverse
}

func (r *residual) ReadAt(dst []float32, at int64) error {
	if len(dst) == 0 {
		return nil
	}
	w, ok := r.workers.Get().(*transforms)
	if !ok {
		w = &transforms{r.mix.NewReader(), r.mix.NewInverse(1)}
	}
	defer r.workers.Put(w)
	for frames := range slices.Chunk(matrix.Range(w.Start(at, at+int64(len(dst)/r.mix.Channels()))), 32) {
		mask, err := r.mask(frames)
		if err != nil {
			return err
		}
		for t, frame := range frames {
			x, err := w.Frame(frame)
			if err != nil {
				return err
			}
			for c := range x {
				kernel.Gain(x[c], x[c], mask.Col(t))
				if err := w.Add(0, c, frame, x[c]); err != nil {
					return err
				}
			}
		}
	}
	w.Finish(dst, 0)
	return nil
}
