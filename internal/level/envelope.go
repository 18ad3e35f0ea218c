package level

import (
	"cmp"
	"context"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/sound"
)

// eachBlock calls use with the samples of each block of a recording, in parallel. The last may be shorter.
func eachBlock(ctx context.Context, s sound.Source, length int64, use func(block int, samples []float32)) error {
	channels := int64(s.Format().Channels)
	run := max(1<<20/(length*channels), 1) * length // for one worker at a time
	return parallel.For(blocksIn(s, run), func(i int) error {
		samples := make([]float32, min(length, s.Len())*channels)
		for at := int64(i) * run; at < min(int64(i+1)*run, s.Len()); at += length {
			samples = samples[:min(length, s.Len()-at)*channels]
			if err := cmp.Or(ctx.Err(), s.ReadAt(samples, at)); err != nil {
				return err
			}
			use(int(at/length), samples)
		}
		return nil
	})
}

func blocksIn(s sound.Source, length int64) int { return int((s.Len() + length - 1) / length) }

// Envelope returns the energy of each block of so many samples.
func Envelope(ctx context.Context, s sound.Source, length int) ([]float64, error) {
	energy := make([]float64, blocksIn(s, int64(length)))
	return energy, eachBlock(ctx, s, int64(length), func(block int, samples []float32) {
		energy[block] = kernel.Dot64(samples, samples)
	})
}
