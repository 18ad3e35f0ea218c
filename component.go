package separate

import (
	"separate/internal/describe"
	"separate/matrix"
)

// A Sound is voice, drums, bass, guitar, keys, strings, winds or noise; for a component
// also kick, snare or cymbals; or empty, where that is not known.
type Sound string

// A Component is what can be said of one component in a line.
type Component struct {
	Stem     int     // or Dropped
	Share    float64 // of the energy of all components, from 0 to 1
	Centroid float64 // the template's centre of mass, in Hz
	Pitched  bool
	Pitch    float64 // a MIDI note number: of its template's note if Pitched, else of the centre of its energy
	Sound    Sound   // what a network heard in it
	Note     string  // such as "F#3", "E4, partial 3" for what is only an overtone, or "unpitched"
}

// Name returns the component's note, or the drum that it is.
func (c Component) Name() string { return describe.Sound(c.Sound).OrNote(c.Note) }

// Describe describes each component.
func (m *Model) Describe() []Component {
	var components []Component
	for _, d := range m.descriptions() {
		components = append(components, Component{d.Stem, d.Share, d.Centroid, d.Pitched, d.Pitch, Sound(d.Sound), d.Note})
	}
	return components
}

// Instrument returns what a stem is.
func (m *Model) Instrument(stem int) Sound {
	return Sound(describe.InstrumentOf(matrix.Pick(m.described().Components(), m.Components(stem))))
}

// Template returns the spectrum of a component, summed over its lags.
func (m *Model) Template(component int) []float32 { return m.described().Template(component) }

func (m *Model) descriptions() []describe.Component {
	model := m.described()
	components := model.Components()
	model.NamePartials(components, m.Played)
	return components
}

func (m *Model) described() describe.Model {
	return describe.Model{
		Factors: m.factors(), Power: m.Power, BinHz: m.Hz(1), Step: m.Seconds(1), Stem: m.Stem, Sounds: soundsAs[describe.Sound](m.Sounds),
		Combs: m.Combs,
	}
}

// soundsAs converts between a model's sounds and those of the packages below.
func soundsAs[To, From ~string](sounds []From) (converted []To) {
	for _, s := range sounds {
		converted = append(converted, To(s))
	}
	return converted
}
