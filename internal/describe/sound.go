package describe

import "slices"

// A Sound is what a component or a stem is. It is empty where that is not known.
type Sound string

// The sounds. A stem is one of those up to Noise, and a component may be one drum.
const (
	Voice   Sound = "voice"
	Drums   Sound = "drums"
	Bass    Sound = "bass"
	Guitar  Sound = "guitar"
	Keys    Sound = "keys"
	Strings Sound = "strings"
	Winds   Sound = "winds"
	Noise   Sound = "noise"

	Kick    Sound = "kick"
	Snare   Sound = "snare"
	Cymbals Sound = "cymbals"
)

// Instrument returns the sound of a stem that holds only s.
func (s Sound) Instrument() Sound {
	if slices.Contains([]Sound{Kick, Snare, Cymbals}, s) {
		return Drums
	}
	return s
}

// OrNote returns s if it is one drum, and otherwise the note.
func (s Sound) OrNote(note string) string {
	if s != s.Instrument() {
		return string(s)
	}
	return note
}

// Unpitched reports whether s plays no notes, whatever resonances it has.
func (s Sound) Unpitched() bool { return s.Instrument() == Drums || s == Noise }

// InstrumentOf returns the instrument that makes most of the sound of some components, if there is one.
func InstrumentOf(components []Component) Sound {
	const most = 0.7
	shares, total := map[Sound]float64{}, 0.0
	for _, c := range components {
		shares[c.Sound.Instrument()] += c.Share
		total += c.Share
	}
	for instrument, share := range shares {
		if share > most*total {
			return instrument
		}
	}
	return ""
}
