package notes

import (
	"slices"

	"separate/internal/pitch"
)

// timbre is a note's own spectrum: its template, corrected by how the mix differs from the model during the note.
type timbre struct {
	root      []float32 // the spectrum's square root, of length 1
	harmonics []float32 // levels
	envelope  []float32 // levels in broad bands
}

const harmonicCount = 14

// envelopeHz are the edges of the broad bands, and burstHz of the still broader ones in which an attack is heard.
var (
	envelopeHz = []float64{
		0, 50, 75, 105, 145, 200, 265, 345, 440, 560, 700, 870, 1070, 1300, 1580, 1900,
		2280, 2720, 3250, 3900, 4700, 5700, 7000, 8700, 11000, 16000,
	}
	burstHz = []float64{0, 120, 350, 1000, 2500, 5000, 11000}
)

// describeTimbre returns the features of the note's pitch and spectrum, and of the mix at its partials.
func (set *NoteSet) describeTimbre(n *Note) []float32 {
	bands, trait := set.templates.Bands, set.templates.traits[n.Component]
	spectrum, mix := set.average(n, set.ratio), set.average(n, set.Y)
	for b, w := range set.templates.W.Col(n.Component) {
		spectrum[b] *= w
	}
	height := mean(set.activation(n), n.weights) + tiny
	fit := sum(spectrum) + tiny
	scale(spectrum, 1/fit)
	n.root = unit(mapped(spectrum, sqrt))

	f0 := pitch.Hz(float64(trait.pitch))
	partial := func(x []float32, h float64) float32 {
		reach := min(f0/4, 1.3*bands.binHz+0.015*h*f0)
		return sum(x[bands.above(h*f0-reach):bands.above(h*f0+reach)])
	}
	own := make([]float32, harmonicCount)
	for i := range own {
		own[i] = partial(spectrum, float64(i+1))
	}
	top := slices.Max(own) + tiny
	n.harmonics = mapped(own, func(v float32) float32 { return level(v/top, 0.004) })
	n.envelope = mapped(bands.pool(spectrum, envelopeHz), func(v float32) float32 { return level(v, 0.001) })

	features := slices.Concat(n.harmonics, n.envelope, set.burst(n), bands.outline(spectrum))
	for _, h := range []float64{1, 2, 3, 4, 5, 6, 7, 8, 0.5, 1.5, 2.5, 3.5} {
		features = append(features, level(partial(mix, h)/(height*top), 0.004))
	}
	for centre := float32(30); centre < 100; centre += 8 {
		features = append(features, max(0, 1-abs(trait.pitch-centre)/8))
	}
	return append(features, (trait.pitch-60)/18, 2*sum(own)-1, flag(trait.pitched), flag(trait.noise), flag(trait.stayed),
		level(trait.length, 0.02), log(height*trait.length/float32(len(mix))+1e-4)/2+1)
}

// burst returns how much the whole mix rises at the note's onset, in broad bands: a hammer or a stick shows here.
func (set *NoteSet) burst(n *Note) []float32 {
	before := set.templates.Bands.pool(set.Y.Col(max(0, n.onset-set.frames(0.07))), burstHz)
	burst := set.templates.Bands.pool(set.Y.Col(n.onset), burstHz)
	for i, v := range burst {
		burst[i] = max(-2, min(2, log((v+1)/(before[i]+1))))
	}
	return burst
}

// pool adds up x between each two edges.
func (b *Bands) pool(x []float32, edgesHz []float64) []float32 {
	pooled := make([]float32, len(edgesHz)-1)
	for i := range pooled {
		pooled[i] = sum(x[b.above(edgesHz[i]):b.above(edgesHz[i+1])])
	}
	return pooled
}

// outline returns the centre and the spread, in octaves, and the peakiness of a spectrum that sums to 1.
func (b *Bands) outline(spectrum []float32) []float32 {
	octaves := b.octaves
	centre := mean(octaves, spectrum)
	var spread, peaky float32
	for i, around := range smoothed(spectrum, 4) {
		spread += spectrum[i] * (octaves[i] - centre) * (octaves[i] - centre)
		peaky += abs(spectrum[i] - around)
	}
	return []float32{(centre - 9.5) / 1.5, sqrt(spread) - 1, 2*peaky - 1}
}
