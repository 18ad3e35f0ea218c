package recipe

import (
	"fmt"
	"slices"

	"separate/internal/describe"
	"separate/internal/mask"
	"separate/matrix"
	"separate/nmf"
	"separate/score"
	"separate/stft"
)

// Factors are a model of |X|^Power, with a stem for each component.
type Factors struct {
	nmf.Factors
	Stem      []int
	Sounds    []describe.Sound // of each component; may be nil
	Names     []string         // of the first stems, where a guide names them
	MaskPower float64

	Loss     []Stage
	Score    *score.Score // as aligned with the mix
	Warnings []string

	left *residual // the sound that a step passes on to the next
}

// A Stage is one fit on the way to the factors.
type Stage struct {
	Name     string
	Loss     []float64 // as nmf.Result has it
	Restarts []float64 // the last loss of each start, if there were several
}

// silence returns factors with nothing active in them.
func silence(mix *stft.Spectrogram, stems, rank, lags int) *Factors {
	rows := lags * mix.Bins()
	f := &Factors{
		Factors:   nmf.Factors{W: matrix.Filled(rows, rank, 1/float32(rows)), H: matrix.New(rank, mix.Frames()), Lags: lags},
		MaskPower: 1,
	}
	for c := range rank {
		f.Stem = append(f.Stem, c%stems)
	}
	return f
}

func (f *Factors) stems() int { return slices.Max(f.Stem) + 1 }

// stemMasks returns each stem's mask of the mix at some frames, bins × frames.
type stemMasks func(frames []int) ([]*matrix.Matrix, error)

// masks returns those of the factors as they are now.
func (f *Factors) masks() stemMasks {
	var templates []*matrix.Matrix
	h, stems, power := f.H, f.Stem, f.MaskPower
	for stem := range f.stems() {
		templates = append(templates, f.W.PickCols(matrix.Where(stems, stem)))
	}
	return func(frames []int) (masks []*matrix.Matrix, _ error) {
		h := h.PickCols(frames)
		for stem, w := range templates {
			masks = append(masks, matrix.Product(w, h.PickRows(matrix.Where(stems, stem))))
		}
		mask.Share(values(masks), power)
		return masks, nil
	}
}

// passOn gives up the components of the last stem, whose sound is left to the next step.
func (f *Factors) passOn(mix *stft.Spectrogram) {
	last := f.stems() - 1
	f.left = newResidual(mix, f.masks(), last)
	kept := slices.Index(f.Stem, last)
	f.Sounds = f.sounds()[:kept]
	f.W, f.H, f.Stem = f.W.Slice(0, kept), f.H.PickRows(matrix.Range(0, kept)), f.Stem[:kept]
}

// join returns factors with the stems of f, which may be nil, and then those of next.
func join(f, next *Factors) *Factors {
	if f == nil {
		return next
	}
	joined := &Factors{
		Factors: nmf.Factors{W: matrix.Beside(f.W, next.W), H: matrix.Below(f.H, next.H)},
		Stem:    slices.Clone(f.Stem), Sounds: slices.Concat(f.sounds(), next.sounds()), MaskPower: next.MaskPower,
		Loss: slices.Concat(f.Loss, next.Loss), Score: next.Score, Warnings: slices.Concat(f.Warnings, next.Warnings),
	}
	for _, stem := range next.Stem {
		joined.Stem = append(joined.Stem, f.stems()+stem)
	}
	return joined
}

// sounds returns each component's sound, which is empty if it is not known.
func (f *Factors) sounds() []describe.Sound {
	if f.Sounds == nil {
		return make([]describe.Sound, len(f.Stem))
	}
	return f.Sounds
}

func (f *Factors) warn(format string, values ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, values...))
}
