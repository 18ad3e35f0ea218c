package transcribe

import (
	"iter"
	"math"
	"slices"

	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/score"
)

// keys is the number of MIDI's.
const keys = 128

// allClaims returns how far each component may play each key: the share of its energy that lies on the
// key's partials, the low ones counting most, and more for the key that it is named after.
func (m *Model) allClaims() [][keys]float32 {
	bins := m.factors.W.Rows / m.factors.Lags
	axis := pitch.NewAxis(bins, m.factors.BinHz, 0)
	claims := make([][keys]float32, len(m.components))
	for c := range claims {
		spectrum := m.factors.Magnitudes(c)
		kernel.Mul(spectrum, spectrum, spectrum)
		matrix.SumToOne(spectrum)
		rows := axis.Apply(&matrix.Matrix{Rows: bins, Cols: 1, Data: spectrum}).Data
		for key := range keys {
			claims[c][key] = leastClaim
			for i, interval := range append([]int{0}, pitch.Overtones...) {
				if row := pitch.Row(key + interval); row > 0 && row < pitch.Rows {
					claims[c][key] += min(slices.Max(rows[row-1:row+2]), 1) / float32(math.Sqrt(float64(i+1)))
				}
			}
		}
		if key, drum, plays := keyOf(m.components[c]); plays && !drum {
			claims[c][key] += namedClaim
		}
	}
	return claims
}

// claim returns how far a component may play a note.
func (m *Model) claim(component int, n score.Note) float32 {
	key, drum, _ := keyOf(m.components[component])
	switch {
	case n.Drum != drum:
		return leastClaim
	case !drum:
		return m.claims[component][n.Pitch]
	case describe.DrumOf(key) == describe.DrumOf(n.Pitch):
		return namedClaim
	}
	return leastClaim
}

// during returns a component's amplitudes in the first seconds of a note: those of one frame at least.
func (m *Model) during(component int, n score.Note, seconds float64) []float32 {
	all := m.amplitudes.Col(component)
	from := min(max(int(math.Round(n.Start/m.step)), 0), len(all)-1)
	to := int(math.Round(min(n.End, n.Start+seconds) / m.step))
	return all[from:min(max(to, from+1), len(all))]
}

// energy returns what a component plays during a note.
func (m *Model) energy(component int, n score.Note) float64 {
	amplitudes := m.during(component, n, noteSeconds)
	return kernel.Dot64(amplitudes, amplitudes)
}

// player returns the one of some components that plays most of a note.
func (m *Model) player(components []int, n score.Note) int {
	best, most := components[0], -1.0
	for _, c := range components {
		claim := float64(m.claim(c, n))
		if plays := claim * claim * m.energy(c, n); plays > most {
			best, most = c, plays
		}
	}
	return best
}

// level returns the amplitude with which some components begin a note.
func (m *Model) level(components []int, n score.Note) float32 {
	var energy float32
	for _, c := range components {
		peak := kernel.Largest(m.during(c, n, attackSeconds))
		energy += min(m.claim(c, n), 1) * peak * peak
	}
	return float32(math.Sqrt(float64(energy)))
}

// Attach gives each note the one of some components that plays it, and a velocity from its level.
// Without components there are no notes.
func (m *Model) Attach(components []int, notes []score.Note) (attached []score.Played) {
	if len(components) == 0 || len(notes) == 0 {
		return nil
	}
	levels := make([]float32, len(notes))
	for i, n := range notes {
		levels[i] = m.level(components, n)
	}
	loudest := max(slices.Max(levels), 1e-30)
	for i, n := range notes {
		// General MIDI's synthesisers square a velocity into a gain.
		n.Velocity = max(leastVelocity, int(math.Round(loudestVelocity*math.Sqrt(float64(levels[i]/loudest)))))
		attached = append(attached, score.Played{Note: n, Component: m.player(components, n)})
	}
	return attached
}

// Players returns, for each of some notes in order, its own component and then the others of that stem
// that hold its partials. A component that is more another note's is left to that one.
func (m *Model) Players(notes []score.Played) [][]int {
	players := make([][]int, len(notes))
	for i, others := range overlaps(notes) {
		n, stem := notes[i], m.factors.Stem[notes[i].Component]
		players[i] = []int{n.Component}
		least := leastPartial * m.energy(n.Component, n.Note)
		for _, c := range matrix.Where(m.factors.Stem, stem) {
			claim := m.claim(c, n.Note)
			isTaken := func(j int) bool {
				other := notes[j]
				return other.Component == c || m.factors.Stem[other.Component] == stem && m.claim(c, other.Note) > claim
			}
			if c != n.Component && claim > partialClaim && m.energy(c, n.Note) > least && !slices.ContainsFunc(others, isTaken) {
				players[i] = append(players[i], c)
			}
		}
	}
	return players
}

// overlaps yields the place of each of some notes in order, with those of the others that sound during much of it or within it.
func overlaps(notes []score.Played) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		var sounding, others []int
		for i, n := range notes {
			sounding = slices.DeleteFunc(sounding, func(j int) bool { return notes[j].End <= n.Start })
			others = append(others[:0], sounding...)
			for j := i + 1; j < len(notes) && notes[j].Start < n.End; j++ {
				others = append(others, j)
			}
			others = slices.DeleteFunc(others, func(j int) bool {
				other := notes[j]
				return min(n.End, other.End)-max(n.Start, other.Start) < leastOverlap*min(n.End-n.Start, other.End-other.Start)
			})
			if !yield(i, others) {
				return
			}
			sounding = append(sounding, i)
		}
	}
}
