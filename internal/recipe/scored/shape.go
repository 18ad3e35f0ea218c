package scored

import (
	"math"

	"separate/internal/kernel"
	"separate/internal/pitch"
	"separate/matrix"
)

// Shape starts a part's templates from an example of its instrument, before
// [Model.Learn]. The columns of spectra are magnitudes in bins binHz apart.
// Those that hold one note lend their harmonics to the pitches near it, and
// their mean colours the drums. With fixed, the templates then stay as they are.
// Shape reports whether the example told the part anything.
func (m *Model) Shape(part int, spectra *matrix.Matrix, binHz float64, fixed bool) (used bool) {
	timbres := m.timbresOf(spectra, binHz)
	m.examples[part] = append(m.examples[part], timbres...)
	mean := make([]float32, spectra.Rows)
	for t := range spectra.Cols {
		kernel.Add(mean, mean, spectra.Col(t))
	}
	matrix.SumToOne(mean)
	for _, k := range m.stems[part] {
		switch {
		case k.drum:
			m.colour(k, mean, binHz)
		case timbres != nil:
			k.partials = timbreNear(m.examples[part], float64(k.pitch))
			m.drawCombs(k)
		default:
			continue
		}
		k.fixed, used = k.fixed || fixed, true
	}
	return used
}

// timbresOf returns the timbre of each pitched spectrum, with weights that sum
// to 1. Harmonics beyond the example's band go on falling as 1/h.
func (m *Model) timbresOf(spectra *matrix.Matrix, binHz float64) []timbre {
	var timbres []timbre
	var all float64
	for t := range spectra.Cols {
		spectrum := spectra.Col(t)
		midi, pitched := pitch.Of(spectrum, binHz)
		if !pitched {
			continue
		}
		f0, partials := pitch.Hz(midi)/binHz, make([]float64, harmonics)
		for h := range partials {
			centre := float64(h+1) * f0
			reach := min(f0/2, 1+0.01*centre)
			if h > 0 && int(centre+reach) >= len(spectrum) {
				partials[h] = partials[h-1] * math.Pow(float64(h)/float64(h+1), m.Power)
			}
			for b := int(centre - reach + 1); b <= int(centre+reach) && b < len(spectrum); b++ {
				partials[h] = max(partials[h], math.Pow(float64(spectrum[b]), m.Power))
			}
		}
		weight := kernel.Sum64(spectrum)
		timbres, all = append(timbres, timbre{midi, normalised(partials), weight}), all+weight
	}
	for i := range timbres {
		timbres[i].weight /= all
	}
	return timbres
}

// colour multiplies a drum's templates by a spectrum that sums to 1.
func (m *Model) colour(k *key, spectrum []float32, binHz float64) {
	floor := 0.01 / float64(len(spectrum))
	for c := range k.count {
		template := m.w.Col(k.first + c)
		for b := range template {
			v := spectrum[min(int(m.spec.Hz(b)/binHz+0.5), len(spectrum)-1)]
			template[b] *= float32(math.Pow(float64(v)+floor, m.Power))
		}
		matrix.SumToOne(template)
	}
}
