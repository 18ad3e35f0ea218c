package level

import (
	"context"
	"math"

	"separate/internal/kernel"
	"separate/sound"
)

// leastOffset is the DC offset, against the RMS level, under which it is left in.
const leastOffset = 0.01

// Offset returns each channel's mean, or nil if no channel has a DC offset that matters.
func Offset(ctx context.Context, s sound.Source) ([]float32, error) {
	const length = 1 << 14
	channels := s.Format().Channels
	sums := make([]float64, blocksIn(s, length)*(channels+1)) // of each channel, and of all squares
	err := eachBlock(ctx, s, length, func(block int, samples []float32) {
		own := sums[block*(channels+1):]
		own[channels] = kernel.Dot64(samples, samples)
		for len(samples)%(2*channels) == 0 { // folding keeps each channel in its place
			half := len(samples) / 2
			kernel.Add(samples[:half], samples, samples[half:])
			samples = samples[:half]
		}
		for i, x := range samples {
			own[i%channels] += float64(x)
		}
	})
	means := make([]float64, channels+1)
	for i, sum := range sums {
		means[i%len(means)] += sum / float64(s.Len())
	}
	offset, matters := make([]float32, channels), false
	for c := range offset {
		offset[c] = float32(means[c])
		matters = matters || math.Abs(means[c]) > leastOffset*math.Sqrt(means[channels]/float64(channels))
	}
	if !matters {
		return nil, err
	}
	return offset, err
}

// Shift adds times·offset[c] to each sample of channel c.
func Shift(samples, offset []float32, times float32) {
	for c, by := range offset {
		for i := c; i < len(samples); i += len(offset) {
			samples[i] += times * by
		}
	}
}

// Centred returns s less an offset, which may be nil.
func Centred(s sound.Source, offset []float32) sound.Source {
	if offset == nil {
		return s
	}
	return centred{s, offset}
}

type centred struct {
	sound.Source
	offset []float32
}

func (c centred) ReadAt(dst []float32, at int64) error {
	err := c.Source.ReadAt(dst, at)
	Shift(dst, c.offset, -1)
	return err
}
