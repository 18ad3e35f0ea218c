package describe

import (
	"testing"

	"separate/score"
)

func TestHolds(t *testing.T) {
	notes := func(keys ...int) (notes []score.Note) {
		for _, key := range keys {
			notes = append(notes, score.Note{Pitch: key})
		}
		return notes
	}
	overtone := Component{Share: 0.1, Pitched: true, Pitch: 95, Note: "B6"}
	var scale []Component
	for key := range 5 {
		scale = append(scale, Component{Share: 0.1, Pitched: true, Pitch: float64(60 + key)})
	}
	two := []Component{overtone, overtone}
	for want, got := range map[string]string{
		"nothing":                      Holds([]Component{{Pitched: true}}, nil, true),
		"next to nothing":              Holds([]Component{{Share: 1e-9, Pitched: true, Note: "E2"}}, nil, true),
		"C4 E4":                        Holds(two, notes(64, 60, 60), true),
		"7 notes from C4 to G4":        Holds(two, notes(60, 62, 64, 65, 67, 60, 60), true),
		"pitched":                      Holds(scale, nil, false),
		"no notes":                     Holds(two, nil, true),
		"B6":                           Holds(two[:1], nil, true),
		"kick, cymbals":                Holds([]Component{{Share: 0.1, Sound: Cymbals}, {Share: 0.1, Sound: Kick}}, []score.Note{{Pitch: 36, Drum: true}}, true),
		"B6; unpitched, around 120 Hz": Holds([]Component{overtone, {Share: 0.1, Centroid: 123}}, nil, false),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
