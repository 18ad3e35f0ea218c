package recipe

import (
	"slices"
	"sync"

	"separate/internal/kernel"
	"separate/matrix"
	"separate/sound"
	"separate/stft"
)

// A residual is the sound of one stem: the mix under its mask. It is made as it is read.
type residual struct {
	sound.Source
	mix     *stft.Spectrogram
	masks   stemMasks
	stem    int
	workers sync.Pool
	close   func() // frees what the masks are read from
}

func newResidual(mix *stft.Spectrogram, masks stemMasks, stem int) *residual {
	return &residual{Source: mix.Source(), mix: mix, masks: masks, stem: stem, close: func() {}}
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
