package describe

import (
	"testing"

	"separate/score"
)

func TestHolds(t *testing.T) {
	notes := func(pitches ...float64) (components []Component) {
		for _, p := range pitches {
			components = append(components, Component{Share: 0.1, Pitched: true, Pitch: p})
		}
		return components
	}
	var played []score.Note
	for pitch := range 70 {
		played = append(played, score.Note{End: 1, Pitch: pitch, Velocity: 80})
	}
	for want, components := range map[string][]Component{
		"nothing":                      {{Pitched: true, Pitch: 60}},
		"C4":                           notes(60, 72),
		"kick, cymbals":                {{Share: 0.1, Sound: Cymbals}, {Share: 0.1, Sound: Kick}},
		"C4 E4":                        notes(64, 60.2, 59.9),
		"5 notes from C4 to G4":        notes(60, 62, 64, 65, 67),
		"A4; unpitched, around 120 Hz": append(notes(69), Component{Share: 0.1, Centroid: 123}),
	} {
		if got := Holds(components, played); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
