package align

import (
	"context"
	"math"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/score"
	"separate/stft"
)

// The mix and the score are compared in bands of a semitone, from E1 to G8.
const lowestBand, bandCount = 28, 88

// A bank sums the bins of a spectrum into bands.
type bank struct {
	weights *matrix.Matrix // bands × the bins that they reach
	notes   *matrix.Matrix // bands × the 128 pitches and a drum: how each sounds
	window  float64        // seconds
}

const drumColumn = 128

func newBank(spec *stft.Spectrogram, tuning float64) *bank {
	binHz := spec.Hz(1)
	bins := min(spec.Bins(), int(pitch.Hz(lowestBand+bandCount+1)/binHz)+1)
	b := &bank{weights: matrix.New(bandCount, bins), window: 1 / binHz}
	for band := range bandCount {
		centre := pitch.Hz(float64(lowestBand+band)+tuning) / binHz
		reach := max(1, centre*(math.Exp2(1.0/12)-1))
		for bin := max(0, int(centre-reach)); bin < bins && float64(bin) < centre+reach; bin++ {
			b.weights.Col(bin)[band] = float32(max(0, 1-math.Abs(float64(bin)-centre)/reach))
		}
	}
	spectra := matrix.New(bins, drumColumn+1)
	for p := range drumColumn {
		comb := pitch.Comb{F0: pitch.Hz(float64(p) + tuning), BinHz: binHz, Bins: bins, Harmonics: 20, Power: 1}
		comb.Peaks(func(h, bin int, height float64) { spectra.Col(p)[bin] += float32(height / float64(h+1)) })
	}
	for bin := range bins {
		spectra.Col(drumColumn)[bin] = float32(0.3 / (1 + spec.Hz(bin)/200))
	}
	b.notes = b.sum(spectra)
	return b
}

// sum returns the root of the energy in each band of each column.
func (b *bank) sum(spectra *matrix.Matrix) *matrix.Matrix {
	energy := matrix.New(b.weights.Cols, spectra.Cols)
	for t := range energy.Cols {
		column := spectra.Col(t)[:energy.Rows]
		kernel.Mul(energy.Col(t), column, column)
	}
	bands := matrix.Product(b.weights, energy)
	kernel.Sqrt(bands.Data, bands.Data)
	return bands
}

// listen returns the bands of every frame of the mix.
func (b *bank) listen(ctx context.Context, spec *stft.Spectrogram) (*matrix.Matrix, error) {
	const block = 256
	bands := matrix.New(bandCount, spec.Frames())
	return bands, parallel.Runs(bands.Cols, block, func(from, to int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		y, err := spec.Magnitude(matrix.Range(from, to))
		if err == nil {
			copy(bands.Slice(from, to).Data, b.sum(y).Data)
		}
		return err
	})
}

// play returns the bands that the notes should have, transposed, in frames that
// are step seconds apart from origin on. A note is steady, with an accent at its
// start and a short release; a drum is an accent alone.
func (b *bank) play(s *score.Score, transposition int, origin, step float64, frames int) *matrix.Matrix {
	const accent, accentSeconds, releaseSeconds = 1.0, 0.15, 0.04
	// changes holds each frame's change in the steady sound, and accents the
	// accents that start in it, so that a long note costs no more than a short one.
	changes, accents := matrix.New(bandCount, frames), matrix.New(bandCount, frames)
	add := func(to *matrix.Matrix, seconds, height float64, sound []float32) {
		whole, part := math.Modf(max(0, (seconds-origin)/step+0.5))
		for i, share := range [2]float64{1 - part, part} {
			if t := int(whole) + i; t < frames {
				kernel.Axpy(float32(height*share), sound, to.Col(t))
			}
		}
	}
	for _, part := range s.Parts {
		for _, n := range part.Notes {
			sound := b.notes.Col(drumColumn)
			if !n.Drum {
				sound = b.notes.Col(min(max(n.Pitch+transposition, 0), 127))
				add(changes, n.Start, 1, sound)
				add(changes, n.End, -1, sound)
			}
			if n.Start > origin-step {
				add(accents, n.Start, accent*min(1, accentSeconds/step), sound)
			}
		}
	}
	var steady, accented, sounding [bandCount]float32
	fade, release := float32(math.Exp(-step/accentSeconds)), float32(math.Exp(-step/releaseSeconds))
	for t := range frames {
		column := changes.Col(t)
		for i, a := range accents.Col(t) {
			steady[i] += column[i]
			accented[i] = accented[i]*fade + a + 1e-20 // clear of denormals
			sounding[i] = max(steady[i]+accented[i], sounding[i]*release, 1e-20)
			column[i] = sounding[i]
		}
	}
	return blurred(changes, accents, b.window/step)
}

// blurred sets dst to the bands as a window of so many frames smears them.
func blurred(bands, dst *matrix.Matrix, window float64) *matrix.Matrix {
	side := float32(min(window, 4) / 14)
	for t := range bands.Cols {
		kernel.Scale(dst.Col(t), bands.Col(t), 1-2*side)
		kernel.Axpy(side, bands.Col(max(t-1, 0)), dst.Col(t))
		kernel.Axpy(side, bands.Col(min(t+1, bands.Cols-1)), dst.Col(t))
	}
	return dst
}

// pooled returns the means of the frames, so many at a time.
func pooled(bands *matrix.Matrix, factor int) *matrix.Matrix {
	if factor == 1 {
		return bands
	}
	means := matrix.New(bands.Rows, (bands.Cols+factor-1)/factor)
	for t := range bands.Cols {
		kernel.Axpy(1/float32(factor), bands.Col(t), means.Col(t/factor))
	}
	return means
}
