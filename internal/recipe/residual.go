package recipe

import (
	"context"
	"slices"
	"sync"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/sound"
	"separate/stft"
)

// splitLast replaces the last stem by what another recipe makes of its sound.
func (f *Factors) splitLast(ctx context.Context, mix *stft.Spectrogram, s Settings, then Recipe, masks stemMasks) error {
	spec, err := stft.New(newResidual(mix, masks, slices.Max(f.Stem)), mix.Settings())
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

// A residual is the sound of one stem: the mix under its mask. It is made as it is read.
type residual struct {
	sound.Source
	mix     *stft.Spectrogram
	masks   stemMasks
	stem    int
	workers sync.Pool
}

func newResidual(mix *stft.Spectrogram, masks stemMasks, stem int) *residual {
	return &residual{Source: mix.Source(), mix: mix, masks: masks, stem: stem}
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
		masks, err := r.masks(frames)
		if err != nil {
			return err
		}
		for t, frame := range frames {
			x, err := w.Frame(frame)
			if err != nil {
				return err
			}
			for c := range x {
				kernel.Gain(x[c], x[c], masks[r.stem].Col(t))
				if err := w.Add(0, c, frame, x[c]); err != nil {
					return err
				}
			}
		}
	}
	w.Finish(dst, 0)
	return nil
}
