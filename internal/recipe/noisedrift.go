package recipe

import (
	"context"
	"math"
	"slices"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/matrix"
	"separate/stft"
)

// drift follows a noise that swells and fades, as traffic does. It returns the floor's gain in each of
// some bands and each frame, or nil if the noise is steady.
//
// Music must not pass for louder noise. So the noise drifts only if it often lies bare at another level than the
// example's: with the example's shape within each band, and without leaps in time.
func (r reporter) drift(ctx context.Context, mix *stft.Spectrogram, floor []float32, bands []band) (*matrix.Matrix, error) {
	noise, spans := make([]float32, len(floor)), blocks(mix, max(framesIn(mix, driftSeconds), cells.Step))
	kernel.Mul(noise, floor, floor)
	kernel.AddConst(noise, noise, 1e-9*kernel.Largest(noise)+1e-36)
	levels, ripples := matrix.New(len(spans), len(bands)), matrix.New(len(spans), len(bands))
	err := r.eachBlock(ctx, "noise", len(spans), func(block int) error {
		ratios, err := meanPower(mix, cells.Frames(spans[block]))
		if err != nil {
			return err
		}
		kernel.Div(ratios, ratios, noise)
		for i, b := range bands {
			own := ratios[b.from:b.to]
			slices.Sort(own)
			levels.Col(i)[block], ripples.Col(i)[block] = own[len(own)/2], own[len(own)*4/5]/(own[len(own)/5]+1e-36)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	gains, weights, moved := matrix.New(len(bands), mix.Frames()), weightsOf(bands, noise), 0
	for block, span := range spans {
		var bare, away float64
		for i, weight := range weights {
			level := median(levels.Col(i)[max(block-driftReach, 0):min(block+driftReach+1, len(spans))])
			if ripples.Col(i)[block] < noiseRipple && math.Abs(decibels(levels.Col(i)[block], level)) < 2*steadyDB {
				bare += weight
				away += weight * math.Abs(decibels(level, 1))
			}
			for t := span.From; t < span.To; t++ {
				gains.Col(t)[i] = float32(math.Sqrt(float64(level)))
			}
		}
		if bare > bareBands && away > 2*steadyDB*bare {
			moved++
		}
	}
	if float64(moved) < driftingShare*float64(len(spans)) {
		return nil, nil
	}
	return gains, nil
}
