package notes

import (
	"slices"

	"separate/internal/kernel"
)

// timing is how a note goes in time. Its slices have an element for each of the note's frames.
type timing struct {
	shape      []float32 // the activation, with a peak of 1
	weights    []float32 // shape, squared
	rise, fall []float32
	wobble     []float32 // the pitch's deviations from its mean
	onset      int       // the frame of the steepest rise, in the passage
	start, end float32   // seconds between which it is above a third of its peak
}

// The moments, in seconds from an onset and from an ending, at which a note's shape is sampled.
var (
	attackTimes  = []float64{-0.14, -0.07, -0.046, -0.023, 0, 0.023, 0.046, 0.07, 0.12, 0.19, 0.28, 0.42, 0.7, 1}
	releaseTimes = []float64{-0.3, -0.12, -0.046, 0.023, 0.07, 0.16, 0.3}
)

// describeTiming returns the features of the note's envelope: attack, decay, length and roughness.
func (set *NoteSet) describeTiming(n *Note) []float32 {
	h, whole := set.activation(n), set.activations.Col(n.Component)
	peak, step := slices.Max(h)+tiny, float32(set.Step)
	n.shape = mapped(h, func(v float32) float32 { return v / peak })
	n.weights = mapped(n.shape, func(v float32) float32 { return v * v })
	n.rise, n.fall = changes(n.shape)
	n.onset = n.From + slices.Index(n.rise, slices.Max(n.rise))
	first, last := -1, 0
	for t, v := range n.shape {
		if v > 1.0/3 {
			if last = t; first < 0 {
				first = t
			}
		}
	}
	n.start, n.end = float32(n.From+first)*step, float32(n.From+last)*step

	area, rises, falls := sum(n.shape)+tiny, sum(n.rise), sum(n.fall)
	up, down := kernel.Dot(n.rise, n.rise), kernel.Dot(n.fall, n.fall)
	rough := n.ripple(set.frames(0.1))
	wholeArea, wholePeak := sum(whole)+tiny, slices.Max(whole)+tiny
	return slices.Concat(set.around(n, n.rise, attackTimes), set.around(n, n.fall, releaseTimes), []float32{
		log(area*step+0.02) / 2,
		log(n.end-n.start+0.05) / 2,
		sum(n.weights) / area,
		log(rises+0.3) / 2,
		log((rises+falls)/(area*step)+0.3) / 2,
		(up - down) / (up + down + tiny),
		level(sqrt(kernel.Dot(rough, rough)/(sum(n.weights)+tiny)), 0.02),
		log(n.Energy*float32(len(set.Notes))+1e-3) / 3,
		peak / wholePeak,
		level(area*peak/wholeArea, 0.02),
		level(wholeArea/wholePeak/float32(len(whole)), 0.01),
	})
}

// around returns the activation at the given times from each change, weighted by the squared changes.
func (set *NoteSet) around(n *Note, change []float32, times []float64) []float32 {
	whole, samples := set.activations.Col(n.Component), make([]float32, len(times))
	for t, c := range change {
		if c < 0.02 {
			continue
		}
		for i, seconds := range times {
			samples[i] += c * c * whole[min(max(n.From+t+set.frames(seconds), 0), len(whole)-1)]
		}
	}
	top := slices.Max(samples) + tiny
	return mapped(samples, func(v float32) float32 { return 2*sqrt(v/top) - 1 })
}

// ripple returns the quick part of the shape.
func (n *Note) ripple(reach int) []float32 {
	ripple := smoothed(n.shape, reach)
	for t, v := range n.shape {
		ripple[t] = v - ripple[t]
	}
	return ripple
}
