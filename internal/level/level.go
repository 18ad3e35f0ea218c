// Package level measures a recording and checks its samples. It takes out a DC offset, and
// brings an extreme level into the range in which float32 arithmetic is safe.
package level

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/sound"
)

// maxSample is the highest level of a mix, 600 dB above full scale. A stem may
// peak higher than its mix, and must still fit a float32.
const maxSample = 1e30

// Peak returns the largest magnitude among the samples of s. It refuses NaN
// and infinite samples.
func Peak(ctx context.Context, s sound.Source) (float32, error) {
	const length = 1 << 14
	peaks, errs := make([]float32, blocksIn(s, length)), make([]error, blocksIn(s, length))
	err := eachBlock(ctx, s, length, func(block int, samples []float32) {
		peaks[block] = largest(samples)
		errs[block] = checkPeak(peaks[block], samples, int64(block)*length, s.Format())
	})
	return slices.Max(append(peaks, 0)), cmp.Or(err, cmp.Or(errs...))
}

// largest returns the largest magnitude, or NaN if there is one: without their
// sign, floats are in the order of their bits, and NaN comes last.
func largest(samples []float32) float32 {
	var top uint32
	for _, x := range samples {
		top = max(top, math.Float32bits(x)<<1)
	}
	return math.Float32frombits(top >> 1)
}

// checkPeak names the first bad one of the samples from position at on.
func checkPeak(peak float32, samples []float32, at int64, f sound.Format) error {
	if peak <= maxSample {
		return nil
	}
	i := slices.IndexFunc(samples, func(x float32) bool { return !(max(x, -x) <= maxSample) })
	seconds := float64(at+int64(i/f.Channels)) / float64(f.Rate)
	return fmt.Errorf("the sample at %.3f s in channel %d is %v, which is not sound: repair the recording or export it again",
		seconds, i%f.Channels+1, samples[i])
}

// SafeGain returns 1 for a peak within 72 dB above and 120 dB below full scale.
// For another it returns the power of two that brings it to full scale, so that
// no square of a spectrum leaves the range of a float32.
func SafeGain(peak float32) float64 {
	_, exponent := math.Frexp(float64(peak))
	if exponent > -20 && exponent <= 12 {
		return 1
	}
	return math.Ldexp(1, min(-exponent, 126))
}

// Amplified returns s times gain.
func Amplified(s sound.Source, gain float64) sound.Source {
	if gain == 1 {
		return s
	}
	return amplifier{s, float32(gain)}
}

type amplifier struct {
	sound.Source
	gain float32
}

func (a amplifier) ReadAt(dst []float32, at int64) error {
	err := a.Source.ReadAt(dst, at)
	kernel.Scale(dst, dst, a.gain)
	return err
}
