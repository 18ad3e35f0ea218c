package recipe

import (
	"math/rand/v2"
	"slices"

	"separate/internal/kernel"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// start returns the solver's settings with the start that the caller has asked for: given
// templates or a comb for each pitch, and free ones up to the rank.
func (s textbook) start(mix *stft.Spectrogram, fit nmf.Settings) nmf.Settings {
	lags := max(fit.Lags, 1)
	if len(s.pitches) > 0 {
		fit.W = &matrix.Matrix{Rows: lags * mix.Bins(), Cols: len(s.pitches)}
		for _, p := range s.pitches {
			fit.W.Data = append(fit.W.Data, slices.Repeat(comb(float64(p), mix), lags)...)
		}
	}
	if w := fit.W; w != nil && w.Cols < s.rank {
		fit.W = matrix.Beside(w, freeTemplates(w.Rows, s.rank-w.Cols, fit.Seed))
		if fit.FixW {
			fit.FixW, fit.FixedTemplates = false, w.Cols
		}
	}
	// Programs differ in whether a last frame reaches past the end.
	if h := fit.H; h != nil && h.Cols != mix.Frames() {
		fit.H = matrix.Beside(h, h.Slice(h.Cols-1, h.Cols)).Slice(0, mix.Frames())
	}
	return fit
}

// comb returns a note's harmonics with zeros between them, which the updates leave zero.
func comb(midi float64, mix *stft.Spectrogram) []float32 {
	w := pitch.Generic(pitch.Hz(midi), mix.Hz(1), mix.Bins())
	kernel.AddConst(w, w, -slices.Min(w))
	if matrix.SumToOne(w) == 0 { // it lies above the highest frequency
		w[len(w)-1] = 1
	}
	return w
}

// freeTemplates returns random templates that each sum to 1.
func freeTemplates(rows, count int, seed uint64) *matrix.Matrix {
	w, random := matrix.New(rows, count), rand.New(rand.NewPCG(seed, 0))
	for i := range w.Data {
		w.Data[i] = 0.1 + random.Float32()
	}
	w.Normalise()
	return w
}
