package beat

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"

	"separate/score"
)

// A harmony is how long and how loudly each pitch class sounds.
type harmony [12]float64

// harmonies returns what sounds from each of some times to the next, with a weight for each note.
func (a *accents) harmonies(times []float64, weight func(score.Note) float64) []harmony {
	harmonies := make([]harmony, len(times))
	for _, n := range a.notes {
		loudness := float64(n.Velocity) * weight(n)
		for i := max(sort.SearchFloat64s(times, n.Start)-1, 0); !n.Drum && i+1 < len(times) && times[i] < n.End; i++ {
			harmonies[i][n.Pitch%12] += loudness * max(min(n.End, times[i+1])-max(n.Start, times[i]), 0)
		}
	}
	return harmonies
}

// changes returns, for each of some harmonies, how far so many from it on differ from as many before.
func changes(harmonies []harmony, span int) []float64 {
	const faint = 0.3 // of the usual energy; a change between quieter harmonies counts for less
	distances := make([]float64, len(harmonies))
	var usual float64
	for _, h := range harmonies {
		usual += floats.Dot(h[:], h[:]) / float64(len(harmonies))
	}
	for i := range harmonies {
		var before, after harmony
		for j := range span {
			floats.Add(before[:], harmonies[max(i-1-j, 0)][:])
			floats.Add(after[:], harmonies[min(i+j, len(harmonies)-1)][:])
		}
		scale := floats.Dot(before[:], before[:]) + floats.Dot(after[:], after[:]) + faint*usual*float64(span*span) + 1e-9
		distances[i] = math.Pow(floats.Distance(before[:], after[:], 2), 2) / scale
	}
	return distances
}
