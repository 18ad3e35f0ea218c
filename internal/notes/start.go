package notes

import (
	"math"

	"separate/internal/kernel"
	"separate/internal/pitch"
	"separate/matrix"
)

// The working fit starts from a comb for each semitone from E1 to B6, and from
// broad bands for drums and noise.
const lowestPitch, combs, noiseBands = 28, 68, 12

// Starts is the number of different starts.
const Starts = len(starts)

// A start has its combs some semitones off the recording's tuning, and brightened by a power of the frequency.
var starts = [...]struct{ detuning, tilt float64 }{{0, 0}, {0.12, 0.35}, {-0.12, -0.35}, {0.05, 0.7}}

// tuningOf reads the tuning from up to 200 frames.
func tuningOf(bands *Bands, y *matrix.Matrix) float64 {
	n := min(y.Cols, 200)
	some := bands.Spread(columns(n, func(j int) []float32 { return y.Col(j * y.Cols / n) }))
	return pitch.Tuning(some.Data, some.Rows, bands.binHz)
}

func harmonicStart(bands *Bands, tuning float64, start int) *matrix.Matrix {
	pitched := columns(combs, func(c int) []float32 {
		return pitch.Generic(pitch.Hz(float64(lowestPitch+c)+tuning+starts[start].detuning), bands.binHz, bands.bins())
	})
	w := bands.Merge(matrix.Beside(pitched, pitch.NoiseBank(noiseBands, bands.binHz, bands.bins())))
	tilt := mapped(bands.octaves, func(octave float32) float32 { return exp(math.Ln2 * octave * float32(starts[start].tilt)) })
	for c := range w.Cols {
		kernel.Mul(w.Col(c), w.Col(c), tilt)
		scale(w.Col(c), 1/sum(w.Col(c)))
	}
	return w
}
