// Package pitch relates notes to spectra: it names pitches, draws the spectrum
// that a note should have, and finds the note and the tuning of a spectrum.
//
// A pitch is a MIDI note number, and may be fractional: 69 is A4 at 440 Hz and
// one unit is a semitone. A spectrum holds magnitudes of bins that are binHz
// apart, the first at 0 Hz.
package pitch

import (
	"math"
	"strconv"
)

// Hz returns the frequency of a pitch.
func Hz(midi float64) float64 { return 440 * math.Exp2((midi-69)/12) }

// MIDI returns the pitch of a frequency.
func MIDI(hz float64) float64 { return 69 + 12*math.Log2(hz/440) }

var names = [12]string{"C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"}

// Name returns the name of the nearest note, such as "C4" for middle C or "F#2".
func Name(midi float64) string {
	n := math.Round(midi)
	octave := math.Floor(n / 12)
	return names[int(n-12*octave)] + strconv.Itoa(int(octave)-1)
}

// Overtones are the semitones from a note up to its harmonics 2 to 6.
var Overtones = []int{12, 19, 24, 28, 31}
