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

// Comb returns the spectrum of a generic note with the fundamental f0: a peak
// at each harmonic h, of height h^-1.2, wide enough for the window's main lobe
// and a quarter of a semitone of mistuning, over a low floor. It sums to 1.
func Comb(f0, binHz float64, bins int) []float32 {
	const harmonics, floor = 60, 1e-4
	comb := make([]float32, bins)
	total := floor * float64(bins)
	for h := 1.0; h < harmonics; h++ {
		centre, height := h*f0/binHz, math.Pow(h, -1.2)
		width := 0.015*centre + 0.8
		for b := max(0, int(centre-4*width)); b < bins && float64(b) < centre+4*width; b++ {
			z := (float64(b) - centre) / width
			v := height * math.Exp(-z*z/2)
			comb[b] += float32(v)
			total += v
		}
	}
	for b, v := range comb {
		comb[b] = (v + floor) / float32(total)
	}
	return comb
}

// Noise returns the spectrum of a sound without pitch: a hump about an octave and
// a half wide around centreHz, over a low floor. It sums to 1.
func Noise(centreHz, binHz float64, bins int) []float32 {
	noise, total := make([]float32, bins), 0.0
	for b := range noise {
		z := math.Log2((float64(b)*binHz+30)/centreHz) / 0.7
		v := math.Exp(-z*z/2) + 1e-4
		noise[b], total = float32(v), total+v
	}
	for b := range noise {
		noise[b] /= float32(total)
	}
	return noise
}
