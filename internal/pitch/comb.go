package pitch

import (
	"math"

	"separate/matrix"
)

// A Comb is the peaks that a note has in a spectrum, one at each harmonic. A
// peak is the window's main lobe, widened by the note's uncertain pitch.
type Comb struct {
	F0, BinHz float64 // Hz
	Bins      int
	Harmonics int
	Spread    float64 // what a peak's width gains, as a share of its frequency
	Power     float64 // the spectrum holds magnitudes to this power
	Apart     bool    // a peak ends halfway to the next
}

// Peaks calls visit for each bin near a harmonic, counted from 0, with the height
// there of a peak of height 1.
func (c Comb) Peaks(visit func(harmonic, bin int, height float64)) {
	const lobe = 0.8 // bins
	for h := range c.Harmonics {
		centre := float64(h+1) * c.F0 / c.BinHz
		width := (lobe + c.Spread*centre) / math.Sqrt(c.Power)
		from, to := math.Floor(centre-4*width), centre+4*width
		if half := max(c.F0/c.BinHz/2, 0.5); c.Apart {
			from, to = math.Ceil(centre-min(4*width, half)), min(to, centre+half)
		}
		for b := max(0, int(from)); b < c.Bins && float64(b) < to; b++ {
			z := (float64(b) - centre) / width
			visit(h, b, math.Exp(-z*z/2))
		}
	}
}

// Generic returns the spectrum of a generic note with the fundamental f0: harmonic
// h has the height h^-1.2, and room for a quarter of a semitone of mistuning,
// over a low floor. It sums to 1.
func Generic(f0, binHz float64, bins int) []float32 {
	const floor = 1e-4
	var heights [59]float64
	for h := range heights {
		heights[h] = math.Pow(float64(h+1), -1.2)
	}
	spectrum, total := make([]float32, bins), floor*float64(bins)
	Comb{F0: f0, BinHz: binHz, Bins: bins, Harmonics: len(heights), Spread: 0.015, Power: 1}.Peaks(func(h, b int, height float64) {
		spectrum[b] += float32(heights[h] * height)
		total += heights[h] * height
	})
	for b, v := range spectrum {
		spectrum[b] = (v + floor) / float32(total)
	}
	return spectrum
}

// NoiseBank returns the spectra of n sounds without pitch, bins × n: humps about an
// octave and a half wide, from 45 Hz to 8 kHz, over a low floor. Each sums to 1.
func NoiseBank(n int, binHz float64, bins int) *matrix.Matrix {
	bank := matrix.New(bins, n)
	for c := range n {
		noise, centre, total := bank.Col(c), math.Exp2(5.5+7.5*float64(c)/float64(n-1)), 0.0
		for b := range noise {
			z := math.Log2((float64(b)*binHz+30)/centre) / 0.7
			v := math.Exp(-z*z/2) + 1e-4
			noise[b], total = float32(v), total+v
		}
		for b := range noise {
			noise[b] /= float32(total)
		}
	}
	return bank
}
