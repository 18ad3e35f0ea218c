package separate

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"separate/internal/parallel"
	"separate/sound"
	"separate/stft"
)

// A Track is the sound of some components, and where to write it.
type Track struct {
	Components []int
	// Resynthesis takes the magnitudes from the components' WH and only the
	// phase from the mix. Such tracks do not add up to the mix.
	Resynthesis bool
	Writer      sound.Writer
}

// Render writes each stem to its writer, in the mix's format and length; a nil
// writer skips its stem. The stems add up to the mix, less any dropped
// components. Different writers may be called at the same time.
func (m *Model) Render(ctx context.Context, mix sound.Source, stems []sound.Writer) error {
	if len(stems) != len(m.Names) {
		return fmt.Errorf("%d writers for %d stems", len(stems), len(m.Names))
	}
	var tracks []Track
	for stem, w := range stems {
		if w != nil {
			tracks = append(tracks, Track{Components: m.Components(stem), Writer: w})
		}
	}
	return m.RenderTracks(ctx, mix, tracks)
}

// RenderTracks writes tracks such as single components or the mix minus a stem.
// Those of a stem's components add up to the stem.
func (m *Model) RenderTracks(ctx context.Context, mix sound.Source, tracks []Track) error {
	return m.RenderSpan(ctx, mix, tracks, 0, mix.Len())
}

// The memory of a rendering, in float32 values.
const (
	blockSize  = 1 << 18 // a block of one track, unless windows are longer
	workerSize = 1 << 23 // the blocks of all the tracks of one pass over the mix
	renderSize = 1 << 25 // those of all workers
)

// RenderSpan writes the samples from up to to of each track, at the cost of
// those alone. They equal the same span of the whole track.
func (m *Model) RenderSpan(ctx context.Context, mix sound.Source, tracks []Track, from, to int64) error {
	spec, err := m.Spectrogram(mix)
	if err != nil {
		return err
	}
	if from < 0 || from > to || to > mix.Len() {
		return fmt.Errorf("samples %d to %d are not within the %d of the mix", from, to, mix.Len())
	}
	for _, track := range tracks {
		if err := m.checkComponents(track.Components); err != nil {
			return err
		}
	}
	// Blocks overlap by a window, so each is several windows long.
	block := max(blockSize/spec.Channels(), 6*m.STFT.Size)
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

func (m *Model) checkComponents(components []int) error {
	for _, c := range components {
		if c < 0 || c >= m.Rank() {
			return fmt.Errorf("there is no such component: the model has %d", m.Rank())
		}
	}
	return nil
}
