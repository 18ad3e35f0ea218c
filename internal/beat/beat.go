// Package beat finds the beats and the bars of a model.
//
// The components say what begins when, with the drums and the bass apart (accents.go). The lag at which
// those accents repeat is the tempo, which may change (tempo.go). The beats are the strongest accents at about
// that distance (track.go), and the bars begin where the harmony changes and the bass and the kick play (bars.go).
// The weights are in tuning.go.
package beat

import (
	"separate/internal/describe"
	"separate/score"
)

// Music is a model with its notes.
type Music struct {
	describe.Model
	Notes []score.Note // of all stems, in order
}

// Find returns the beats, or none if the music has no pulse. A tempo, in beats a minute, and a metre
// are kept to if they are not zero.
func Find(m Music, tempo float64, metre score.Metre) []score.Beat {
	given := tempo > 0 || metre != score.Metre{}
	if len(m.Notes) < leastNotes && !given {
		return nil
	}
	a := m.accents()
	periods, clarity := a.periods(tempo, metre)
	if clarity < leastClarity && !given {
		return nil
	}
	times := settled(a.track(periods), m.Notes)
	if len(times) < leastBeats {
		return nil
	}
	return a.count(times, metre)
}

// Count returns the same beats in bars of another metre.
func Count(m Music, beats []score.Beat, metre score.Metre) []score.Beat {
	var times []float64
	for _, b := range beats {
		times = append(times, b.Seconds)
	}
	return m.accents().count(times, metre)
}
