package score

import "fmt"

// A Key is a key signature. The zero value is no key.
type Key struct {
	Sharps int // from −7 to 7; flats are negative
	Mode   Mode
}

// A Mode is major or minor.
type Mode string

// The modes.
const (
	Major Mode = "major"
	Minor Mode = "minor"
)

const mostSharps = 7

// fifths are the tonics, from that of the major key with seven flats on.
var fifths = [...]string{"Cb", "Gb", "Db", "Ab", "Eb", "Bb", "F", "C", "G", "D", "A", "E", "B", "F#", "C#", "G#", "D#", "A#"}

// fifthsUp returns how many fifths the tonic of a mode lies above that of the major key with the same signature.
func (m Mode) fifthsUp() int {
	if m == Minor {
		return 3
	}
	return 0
}

// KeyOn returns the key on a pitch with the fewest accidentals. Of F# major and Gb major it takes the flats.
func KeyOn(tonic int, mode Mode) Key {
	sharps := 7*tonic - mode.fifthsUp() + 6 // seven fifths are a semitone
	return Key{(sharps%12+12)%12 - 6, mode}
}

// Transposed returns the key so many semitones higher.
func (k Key) Transposed(semitones int) Key {
	if k.Mode == "" || semitones%12 == 0 {
		return k
	}
	return KeyOn(7*(k.Sharps+k.Mode.fifthsUp())+semitones, k.Mode)
}

// String returns a name such as "G major" or "Bb minor", or nothing.
func (k Key) String() string {
	if k.Mode == "" || max(k.Sharps, -k.Sharps) > mostSharps {
		return ""
	}
	return fifths[mostSharps+k.Sharps+k.Mode.fifthsUp()] + " " + string(k.Mode)
}

// ParseKey reads what [Key.String] returns.
func ParseKey(name string) (Key, error) {
	if name == "" {
		return Key{}, nil
	}
	for sharps := -mostSharps; sharps <= mostSharps; sharps++ {
		for _, mode := range []Mode{Major, Minor} {
			if k := (Key{sharps, mode}); k.String() == name {
				return k, nil
			}
		}
	}
	return Key{}, fmt.Errorf("%q is not a key such as G major or Bb minor", name)
}
