package main

import (
	"math"

	"separate/internal/kernel"
	"separate/sound"
)

func rms(x []float32) float64 { return math.Sqrt(kernel.Dot64(x, x) / float64(len(x))) }

func setLevel(x []float32, level float64) { kernel.Scale(x, x, float32(level/(rms(x)+1e-12))) }

// resample reads a channel at the given speed, which wavers by up to wobble samples, as in a chorus.
func resample(out []float32, from *sound.Buffer, channel int, speed, wobble float64) {
	x, channels, n := from.Samples[channel:], from.Format().Channels, int(from.Len())
	var off float64
	for i := range out {
		if wobble > 0 {
			phase := float64(i%30_000)/15_000 - 1
			off = wobble * (1 + 4*phase*(1-math.Abs(phase)))
		}
		at := float64(i)*speed + off
		j := int(at)
		if j+3 >= n {
			clear(out[i:])
			return
		}
		f, a, b, c, d := float32(at-float64(j)), x[j*channels], x[(j+1)*channels], x[(j+2)*channels], x[(j+3)*channels]
		out[i] = b + 0.5*f*(c-a+f*(2*a-5*b+4*c-d+f*(3*(b-c)+d-a)))
	}
}

// compressor returns the gain of each sample of x under a compressor: the level over its
// mean, to the power −strength. drive, if not 0, adds soft clipping.
func compressor(x []float32, strength, drive float64) []float32 {
	const block = 128
	gains, usual := make([]float32, len(x)), rms(x)+1e-12
	level, gain := 1.0, float32(1)
	for at := 0; at < len(x); at += block {
		to := min(at+block, len(x))
		now := rms(x[at:to]) / usual
		level = max(0.5, level+0.6*(now-level), 0.95*level)
		step := (float32(math.Pow(level, -strength)) - gain) / block
		for i := at; i < to; i++ {
			gain += step
			gains[i] = gain
		}
	}
	if drive > 0 {
		squash := make([]float32, len(x))
		kernel.Mul(squash, x, gains)
		kernel.Scale(squash, squash, float32(drive/usual))
		kernel.Mul(squash, squash, squash)
		kernel.AddConst(squash, squash, 1)
		kernel.Sqrt(squash, squash)
		kernel.Div(gains, gains, squash)
	}
	return gains
}

// fade multiplies interleaved samples between two positions by a gain, with short ramps.
func fade(b *sound.Buffer, from, to int, gain float32) {
	const ramp = 1500
	channels := b.Format().Channels
	for i := max(from, 0) * channels; i < min(to*channels, len(b.Samples)); i++ {
		b.Samples[i] *= 1 + (gain-1)*min(1, float32(min(i/channels-from, to-i/channels))/ramp)
	}
}

// An equaliser is a gain for each half octave from 22 Hz on.
type equaliser [20]float64

func (d dice) equaliser(spreadDB float64) (e equaliser) {
	tilt, gain := d.gain(spreadDB/7), d.gain(spreadDB)
	for i := range e {
		if i%2 == 0 {
			gain = d.gain(spreadDB)
		}
		e[i] = gain * d.gain(spreadDB/2.5) * math.Pow(tilt, float64(i))
	}
	return e
}

// at returns the gain at a frequency.
func (e *equaliser) at(hz float64) float64 {
	step, rest := math.Modf(2 * math.Log2(max(1, hz/22)))
	return e[int(step)]*(1-rest) + e[int(step)+1]*rest
}
