package separate

import (
	"context"
	"fmt"

	"separate/internal/render"
	"separate/matrix"
	"separate/nmf"
	"separate/sound"
)

// A Track is the sound of some components, and where to write it.
type Track struct {
	Components []int
	// Resynthesis takes the magnitudes from the components' WH, and only the phase
	// from the mix. Such tracks do not add up to the mix.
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
	var checked []render.Track
	for _, track := range tracks {
		if err := m.checkComponents(track.Components); err != nil {
			return err
		}
		checked = append(checked, render.Track(track))
	}
	return m.renderer().Render(ctx, spec, checked, from, to)
}

func (m *Model) renderer() *render.Model {
	return &render.Model{Factors: m.factors(), Gain: m.Gain, Offset: m.Offset, Power: m.Power, MaskPower: m.MaskPower, Origin: m.origins(), Stereo: m.Stereo}
}

// Estimate returns the part of WH that some components make, at the given
// frames: bins × len(frames), in the units of Y.
func (m *Model) Estimate(components, frames []int) *nmf.Matrix {
	return m.renderer().Estimate(components, frames)
}

// WH returns the model's approximation of Y at the given frames, bins × len(frames).
func (m *Model) WH(frames []int) *nmf.Matrix { return m.Estimate(matrix.Range(0, m.Rank()), frames) }

// Masks returns each stem's mask at the given frames, bins × len(frames):
//
//	Mₛ = (WₛHₛ)ᵖ / Σᵣ (WᵣHᵣ)ᵖ
//
// where p is MaskPower. For a tensor it is that of the channels' mean, and for a
// stereo filter its start.
func (m *Model) Masks(frames []int) []*nmf.Matrix {
	stems := make([][]int, len(m.Names))
	for stem := range stems {
		stems[stem] = m.Components(stem)
	}
	return m.renderer().Masks(stems, frames)
}

func (m *Model) checkComponents(components []int) error {
	for _, c := range components {
		if c < 0 || c >= m.Rank() {
			return fmt.Errorf("there is no such component: the model has %d", m.Rank())
		}
	}
	return nil
}
