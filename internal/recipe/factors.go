package recipe

import (
	"cmp"
	"fmt"
	"slices"

	"separate/internal/describe"
	"separate/internal/mask"
	"separate/internal/matrix"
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
	STFT      stft.Settings // if the recipe chose its own

	Loss     []Stage
	Score    *score.Score // as aligned with the mix
	Warnings []string
}

// A Stage is one fit on the way to the factors.
type Stage struct {
	Name     string
	Loss     []float64 // as nmf.Result has it
	Restarts []float64 // the last loss of each start, if there were several
}

// Silence has the stems that were asked for, and nothing active in them.
func Silence(mix *stft.Spectrogram, s Settings) *Factors {
	names := slices.Concat(s.Names, s.GuideNames())
	if len(names) > 0 && cmp.Or(s.Stems, 2) == len(names)+1 {
		names = withRest(names)
	}
	stems := max(s.Stems, len(names), 1)
	rank, lags := max(s.Rank, stems), max(s.Fit.Lags, 1)
	rows := lags * mix.Bins()
	f := &Factors{
		Factors: nmf.Factors{W: matrix.Filled(rows, rank, 1/float32(rows)), H: matrix.New(rank, mix.Frames()), Lags: lags},
		Names:   names, MaskPower: 1, Warnings: []string{"the recording is silent, and so are its stems"},
	}
	for c := range rank {
		f.Stem = append(f.Stem, c%stems)
	}
	return f
}

// stemMasks returns each stem's mask of the mix at some frames, bins × frames.
type stemMasks func(frames []int) ([]*matrix.Matrix, error)

// masks returns those of the factors as they are now.
func (f *Factors) masks() stemMasks {
	var templates []*matrix.Matrix
	h, stems, power := f.H, f.Stem, f.MaskPower
	for stem := range slices.Max(stems) + 1 {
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

func (f *Factors) warn(format string, values ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, values...))
}
