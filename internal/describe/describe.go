// Package describe says what the components of a model are: their pitch and their
// share of the sound.
package describe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/nmf"
)

// A Component is what can be said of one component in a line.
type Component struct {
	Stem     int     // or -1 if it was dropped
	Share    float64 // of the energy of all components, from 0 to 1
	Centroid float64 // the template's centre of mass, in Hz
	Pitched  bool
	Pitch    float64 // a MIDI note number: of its note if Pitched, else of the centre of its energy
	Sound    Sound   // what a network heard in it
	Note     string  // such as "F#3", or "unpitched"
}

// A Model is factors of |X|^Power, in bins that are BinHz apart.
type Model struct {
	nmf.Factors
	Power, BinHz float64
	Step         float64 // seconds from frame to frame
	Stem         []int   // of each component
	Sounds       []Sound // likewise; may be nil
	Combs        []int   // the MIDI notes that the first components started as; may be nil
}

// Template returns the spectrum of a component, summed over its lags.
func (m Model) Template(component int) []float32 {
	spectrum := make([]float32, m.W.Rows/m.Lags)
	for i, w := range m.W.Col(component) {
		spectrum[i%len(spectrum)] += w
	}
	return spectrum
}

// Magnitudes returns a component's template without the model's power, with its peak at 1.
func (m Model) Magnitudes(component int) []float32 {
	template := m.Template(component)
	m.toMagnitudes(template)
	return template
}

// Components describes each component.
func (m Model) Components() []Component {
	components, energies := make([]Component, m.W.Cols), make([]float64, m.W.Cols)
	for c := range energies {
		energies[c] = m.energy(c)
	}
	total := floats.Sum(energies)
	for c := range components {
		template := m.Template(c)
		d := Component{Stem: m.Stem[c], Centroid: m.centre(template, 1), Note: "unpitched"}
		if total > 0 {
			d.Share = energies[c] / total
		}
		m.toMagnitudes(template)
		d.Pitch = pitch.MIDI(max(1, m.centre(template, 2)))
		if m.Sounds != nil {
			d.Sound = m.Sounds[c]
		}
		midi, pitched := pitch.Of(template, m.BinHz)
		if !pitched && c < len(m.Combs) { // a comb that is never played learns only the attacks of others
			midi, pitched = float64(m.Combs[c]), true
		}
		if pitched && !d.Sound.Unpitched() {
			d.Pitched, d.Pitch, d.Note = true, midi, pitch.Name(midi)
		}
		components[c] = d
	}
	return components
}

// Amplitudes returns the root of each component's energy in each frame, frames × components, on no particular scale.
func (m Model) Amplitudes() *matrix.Matrix {
	h := m.H.Transposed()
	m.toMagnitudes(h.Data)
	for c := range h.Cols {
		template := m.Template(c)
		top := m.toMagnitudes(template)
		kernel.Scale(h.Col(c), h.Col(c), float32(top*math.Sqrt(kernel.Dot64(template, template))))
	}
	return h
}

// centre returns the centre of mass, in Hz, of a spectrum raised to a power.
func (m Model) centre(spectrum []float32, power float64) float64 {
	var moment, mass float64
	for bin, w := range spectrum {
		weight := math.Pow(float64(w), power)
		moment, mass = moment+weight*float64(bin)*m.BinHz, mass+weight
	}
	return moment / max(mass, math.SmallestNonzeroFloat64)
}

// energy returns Σ|X|² of a component alone: with wₗ its template at lag l, and
// h its activation, Σₗ Σₖ ⟨wₗ, wₖ⟩ Σₜ h[t − l] h[t − k].
func (m Model) energy(component int) float64 {
	scale := 1.0
	magnitudes := func(factor *matrix.Matrix) []float32 {
		top := m.toMagnitudes(factor.Data)
		scale *= top * top
		return factor.Data
	}
	one := []int{component}
	lags := slices.Collect(slices.Chunk(magnitudes(m.W.PickCols(one)), m.W.Rows/m.Lags))
	h := magnitudes(m.H.PickRows(one))
	var energy float64
	for l := range min(m.Lags, len(h)) {
		for k := range l + 1 {
			term := kernel.Dot64(lags[l], lags[k]) * kernel.Dot64(h[:len(h)-l], h[l-k:len(h)-k])
			if k < l {
				term *= 2
			}
			energy += term
		}
	}
	if m.Gains != nil {
		gains := magnitudes(m.Gains.PickCols(one))
		energy *= kernel.Dot64(gains, gains)
	}
	return energy * scale
}

// toMagnitudes undoes the model's power, in place. So that no value leaves the
// range of a float32, they end relative to the largest, which it returns.
func (m Model) toMagnitudes(values []float32) float64 {
	top := max(slices.Max(values), 1e-36)
	kernel.Scale(values, values, 1/top)
	mask.Raise(values, 1/m.Power)
	return math.Pow(float64(top), 1/m.Power)
}

// Heights returns the mean pitch of each of so many stems, and +Inf for a silent one.
func Heights(components []Component, stems int) []float64 {
	heights, levels := make([]float64, stems), make([]float64, stems)
	for _, c := range components {
		heights[c.Stem] += c.Share * c.Pitch
		levels[c.Stem] += c.Share
	}
	for stem, level := range levels {
		if heights[stem] /= level; level == 0 {
			heights[stem] = math.Inf(1)
		}
	}
	return heights
}
