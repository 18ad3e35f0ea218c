package notes

import (
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/matrix"
)

// position is where a note sits in a stereo image, in three ways: a mixing desk
// pans all partials alike, spaced microphones delay them alike, and a room only
// treats partials of the same frequency alike. All is zero in mono.
type position struct {
	direction [3]float32
	delays    []float32 // the root of each delay's likelihood
	presence  []float32 // the root of its weight in each zone of frequencies
	zones     []float32 // its direction in each zone, times its presence
}

const (
	zonesAnOctave, lowestOctave, zoneCount = 6, 6, 42 // 64 Hz to 8 kHz
	delayStep, delayCount                  = 62.5e-6, 65
	positionFeatures                       = 6
)

// places finds the positions of a set's notes.
type places struct {
	set *NoteSet
	// sound, 4·bands × frames, holds Y and the passage's place over (WH)², so that
	// times a note's own (wh)² the bins that it has to itself count most.
	sound    *matrix.Matrix
	steering *matrix.Matrix // 2·bands × delays: the cosine and sine of each delay's phase
}

func (set *NoteSet) places() places {
	if set.place == nil {
		return places{}
	}
	hz, n := set.templates.Bands.Hz, set.Y.Rows
	model, sound := matrix.Product(set.templates.W, set.H), matrix.New(4*n, set.Y.Cols)
	for t := range sound.Cols {
		y, place, to := set.Y.Col(t), set.place.Col(t), sound.Col(t)
		for b, v := range model.Col(t) {
			by := 1 / (v*v + 1e-8)
			to[b], to[n+b], to[2*n+b], to[3*n+b] = by*y[b], by*place[b], by*place[n+b], by*place[2*n+b]
		}
	}
	return places{set, sound, columns(delayCount, func(d int) []float32 {
		steer := make([]float32, 2*n)
		for b := range set.templates.Bands.above(6000) {
			sin, cos := math.Sincos(2 * math.Pi * hz[b] * delayStep * float64(d-delayCount/2))
			steer[b], steer[n+b] = float32(cos), float32(sin)
		}
		return steer
	})}
}

// describe returns the features that say whether the note's position can be trusted.
func (p places) describe(n *Note) []float32 {
	n.delays, n.presence, n.zones = make([]float32, delayCount), make([]float32, zoneCount), make([]float32, 3*zoneCount)
	if p.sound == nil {
		return make([]float32, positionFeatures)
	}
	bands, sound := p.set.Y.Rows, p.set.average(n, p.sound)
	phases := make([]float32, 2*bands)
	var total, steady, votes float32
	for b, w := range p.set.templates.W.Col(n.Component) {
		weight, d := w*w*sound[b], [3]float32{}
		zone := min(max(int((p.set.templates.Bands.octaves[b]-lowestOctave)*zonesAnOctave), 0), zoneCount-1)
		for i := range d {
			d[i] = sound[(i+1)*bands+b] / (sound[b] + tiny)
			n.direction[i] += weight * d[i]
			n.zones[3*zone+i] += weight * d[i]
		}
		vote := sqrt(weight)
		phases[b], phases[bands+b] = vote*d[1], vote*d[2]
		n.presence[zone] += weight
		total, votes, steady = total+weight, votes+vote, steady+weight*sqrt(d[0]*d[0]+d[1]*d[1]+d[2]*d[2])
	}
	total = max(total, 1e-30)
	scale(n.direction[:], 1/total)
	for zone, weight := range n.presence {
		n.presence[zone] = sqrt(weight / total)
		scale(n.zones[3*zone:3*zone+3], n.presence[zone]/(weight+1e-30))
	}
	for d := range n.delays {
		n.delays[d] = kernel.Dot(phases, p.steering.Col(d)) / (votes + 1e-30)
	}
	best := slices.Max(n.delays)
	n.delays = unit(mapped(n.delays, func(v float32) float32 { return exp(6 * (v - best)) }))
	d := n.direction
	uncertainty := func(certainty float32) float32 { return level(max(0, 1-certainty), 0.002) }
	return []float32{1, abs(d[0]), d[1], uncertainty(sqrt(d[0]*d[0] + d[1]*d[1] + d[2]*d[2])), uncertainty(steady / total), best}
}
