// Package render turns a mix into tracks, block by block: STFT, masks, inverse STFT.
package render

import (
	"context"
	"runtime"
	"slices"

	"separate/internal/parallel"
	"separate/nmf"
	"separate/sound"
	"separate/stereo"
	"separate/stft"
)

// A Model is all that tracks depend on, besides the mix.
type Model struct {
	nmf.Factors
	Gain      float64   // X is the STFT of the mix times Gain
	Offset    []float32 // and less this, in each channel; may be nil
	Power     float64   // WH ≈ |X|^Power
	MaskPower float64
	Origin    []int             // the stem that each component was learned in
	Stereo    []stereo.Position // of each of those stems; nil for plain masks
}

func (m *Model) bins() int { return m.W.Rows / m.Lags }

// A Track is the sound of some components, and where to write it.
type Track struct {
	Components []int
	// Resynthesis takes the magnitudes from the components' WH and only the
	// phase from the mix. Such tracks do not add up to the mix.
	Resynthesis bool
	Writer      sound.Writer
}

// The memory of a rendering, in float32 values.
const (
	blockSize  = 1 << 18 // a block of one track, unless windows are longer
	workerSize = 1 << 23 // the blocks of all the tracks of one pass over the mix
	renderSize = 1 << 25 // those of all workers
)

// Render writes the samples from up to to of each track. spec is X.
func (m *Model) Render(ctx context.Context, spec *stft.Spectrogram, tracks []Track, from, to int64) error {
	// Blocks overlap by a window, so each is several windows long.
	block := max(blockSize/spec.Channels(), 6*spec.Settings().Size)
	for pass := range slices.Chunk(tracks, max(workerSize/(block*spec.Channels()), 1)) {
		if err := m.renderPass(ctx, spec, pass, from, to, int64(block)); err != nil {
			return err
		}
	}
	return nil
}

// renderPass renders one block on each of a team of workers, while those that
// another team rendered before are written in order.
func (m *Model) renderPass(ctx context.Context, spec *stft.Spectrogram, tracks []Track, from, to, block int64) error {
	plan := m.newPlan(tracks)
	fitting := renderSize / (2 * int(block) * spec.Channels() * (len(tracks) + 1))
	size := max(min(runtime.GOMAXPROCS(0), fitting), 1)
	teams := [2][]*renderer{make([]*renderer, size), make([]*renderer, size)}
	var rendered []*renderer
	for round := 0; from < to || len(rendered) > 0; round++ {
		busy := teams[round%2][:min(int64(size), max(0, to-from+block-1)/block)]
		err := parallel.For(len(busy)+len(tracks), func(i int) error {
			if track := i - len(busy); track >= 0 {
				return writeBlocks(tracks[track].Writer, rendered, track)
			}
			if busy[i] == nil {
				busy[i] = newRenderer(plan, spec)
			}
			start := from + int64(i)*block
			return busy[i].render(ctx, start, min(start+block, to))
		})
		if err != nil {
			return err
		}
		rendered, from = busy, from+block*int64(size)
	}
	return nil
}

func writeBlocks(w sound.Writer, rendered []*renderer, track int) error {
	for _, r := range rendered {
		if err := w.Write(r.samples[track]); err != nil {
			return err
		}
	}
	return nil
}
