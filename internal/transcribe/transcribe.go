// Package transcribe finds the notes of a model's stems, and ties each to a component (players.go).
//
// There are two ways. [Model.Read] is the textbook's: activations are added up note by note into a
// piano roll, and each clear rise of a row is a note (roll.go, onsets.go). [Model.Hear] gives each
// stem's share of the mix to the transcriber (listen.go), and makes its answers into chords or into
// a line (hear.go, chords.go, line.go). Drums are always read off the activations.
package transcribe

import (
	"math"
	"slices"

	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/matrix"
	"separate/score"
)

// A Model is what the notes are found in.
type Model struct {
	factors    describe.Model
	components []describe.Component
	amplitudes *matrix.Matrix  // frames × components
	loudness   []float32       // the greatest amplitude in each frame
	step       float64         // seconds from frame to frame
	claims     [][keys]float32 // how far each component may play each key
}

// New returns the model of some factors.
func New(factors describe.Model) *Model {
	m := &Model{factors: factors, components: factors.Components(), amplitudes: factors.Amplitudes(), step: factors.Step}
	m.loudness = make([]float32, m.amplitudes.Rows)
	for c := range m.components {
		kernel.Max(m.loudness, m.loudness, m.amplitudes.Col(c))
	}
	m.claims = m.allClaims()
	return m
}

// Read returns the notes that the activations of some components show.
func (m *Model) Read(components []int) []score.Played {
	pitched, drums := m.rolls(components)
	return m.Attach(components, slices.Concat(pitched.transcribe(m.loudness, false), drums.transcribe(m.loudness, true)))
}

// drumKeys are General MIDI's.
var drumKeys = map[describe.Sound]int{describe.Kick: 36, describe.Snare: 38, describe.Cymbals: 42}

// keyOf returns the MIDI key of the note or the drum that a component plays, if any.
func keyOf(c describe.Component) (key int, drum, plays bool) {
	switch key, isDrum := drumKeys[c.Sound]; {
	case isDrum:
		return key, true, true
	case c.Pitched:
		return min(max(int(math.Round(c.Pitch)), 0), keys-1), false, true
	case c.Sound == describe.Drums:
		return drumKeys[drumAt(c.Pitch)], true, true
	}
	return 0, false, false
}

// drumAt returns the drum whose energy usually lies at a pitch.
func drumAt(midi float64) describe.Sound {
	switch {
	case midi < 50: // 150 Hz
		return describe.Kick
	case midi < 102: // 3 kHz
		return describe.Snare
	}
	return describe.Cymbals
}

func (m *Model) instrumentOf(components []int) describe.Sound {
	return describe.InstrumentOf(matrix.Pick(m.components, components))
}
