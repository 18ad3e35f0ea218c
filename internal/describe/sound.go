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

// DrumOf returns what a General MIDI drum counts as. Toms are snares, and what is no drum is cymbals.
func DrumOf(key int) Sound {
	switch {
	case key == 35 || key == 36:
		return Kick
	case slices.Contains([]int{37, 38, 39, 40, 41, 43, 45, 47, 48, 50}, key):
		return Snare
	}
	return Cymbals
}

// Program returns the General MIDI program, from 1, that is most like s. For what has none it is the piano.
func (s Sound) Program() int {
	return max(map[Sound]int{Voice: 54, Bass: 34, Guitar: 28, Strings: 49, Winds: 72}[s], 1)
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
