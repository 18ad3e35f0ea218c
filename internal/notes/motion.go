package notes

import (
	"separate/internal/kernel"
	"separate/matrix"
)

// motion is how the mix departs from each fixed template from frame to frame. Each matrix is frames × Rank.
type motion struct {
	set        *NoteSet
	sharpness  *matrix.Matrix // from -1 to 1: the partials lie below or above the template's
	brightness *matrix.Matrix // the weight lies below or above the template's centre, in octaves
}

func (set *NoteSet) motion() motion {
	w, bands := set.templates.W, set.templates.Bands
	slope := columns(Rank, func(c int) []float32 {
		template, slope := w.Col(c), make([]float32, w.Rows)
		for b := 1; b+1 < w.Rows; b++ {
			// High partials move furthest, so they count more.
			slope[b] = (template[b-1]/bands.Width(b-1) - template[b+1]/bands.Width(b+1)) * sqrt(float32(bands.Hz[b]))
		}
		return slope
	})
	steep := &matrix.Matrix{Rows: w.Rows, Cols: Rank, Data: mapped(slope.Data, abs)}
	tilt := columns(Rank, func(c int) []float32 {
		centre := mean(bands.octaves, w.Col(c))
		tilt := mapped(bands.octaves, func(octave float32) float32 { return octave - centre })
		for b, v := range w.Col(c) {
			tilt[b] *= v
		}
		return tilt
	})
	project := func(along, weights *matrix.Matrix) *matrix.Matrix {
		projection := matrix.ProductTA(set.ratio, along)
		for i, v := range matrix.ProductTA(set.ratio, weights).Data {
			projection.Data[i] /= v + 1e-6
		}
		return projection
	}
	return motion{set, project(slope, steep), project(tilt, w)}
}

// describe returns the features of the note's vibrato, glides and changing brightness.
func (m motion) describe(n *Note) []float32 {
	sharpness := m.sharpness.Col(n.Component)[n.From:n.To]
	brightness := m.brightness.Col(n.Component)[n.From:n.To]
	n.wobble = deviations(sharpness, n.weights)
	glow := deviations(brightness, n.weights)
	power := kernel.Dot(n.wobble, n.wobble) + 1e-6
	echo := func(seconds float64) float32 {
		lag := min(m.set.frames(seconds), len(n.wobble))
		return kernel.Dot(n.wobble[lag:], n.wobble[:len(n.wobble)-lag]) / power
	}
	return []float32{
		4 * mean(sharpness, n.weights),
		level(sqrt(power), 0.01),
		echo(0.023), echo(0.046), echo(0.093), echo(0.185), // vibrato turns in 0.09 s and returns in 0.18
		4 * (mean(sharpness, n.rise) - mean(sharpness, n.weights)),
		4 * (mean(sharpness, n.fall) - mean(sharpness, n.weights)),
		level(sqrt(kernel.Dot(glow, glow)), 0.01),
		3 * (mean(brightness, n.rise) - mean(brightness, n.weights)),
		3 * (mean(brightness, n.fall) - mean(brightness, n.weights)),
		kernel.Dot(unit(glow), unit(deviations(n.shape, n.weights))),
	}
}
