package scored

import (
	"math"
	"slices"

	"separate/internal/pitch"
	"separate/matrix"
)

// A timbre is the harmonics of a pitch, and how much of it was heard.
type timbre struct {
	pitch    float64
	partials []float64 // they sum to 1
	weight   float64
}

// genericPartials fall as 1/h in magnitude.
func genericPartials(power float64) []float64 {
	partials := make([]float64, harmonics)
	for h := range partials {
		partials[h] = math.Pow(float64(h+1), -power)
	}
	return normalised(partials)
}

// normalised scales v to a sum of 1, in place, unless it is all zero.
func normalised(v []float64) []float64 {
	var sum float64
	for _, x := range v {
		sum += x
	}
	for i := 0; i < len(v) && sum > 0; i++ {
		v[i] /= sum
	}
	return v
}

// timbreNear returns the mean harmonics of the timbres, in which those within a
// few semitones of a pitch count most; or nil if none was heard.
func timbreNear(timbres []timbre, midi float64) []float64 {
	const far = 1e-6
	mean := make([]float64, harmonics)
	for _, t := range timbres {
		z := (t.pitch - midi) / timbreReach
		weight := t.weight * (math.Exp(-z*z/2) + far/(1+z*z))
		for h, a := range t.partials {
			mean[h] += weight * a
		}
	}
	if slices.Max(mean) == 0 {
		return nil
	}
	return normalised(mean)
}

// halfway returns the geometric mean of two sets of harmonics.
func halfway(a, b []float64) []float64 {
	mean := make([]float64, harmonics)
	for h := range mean {
		mean[h] = math.Sqrt(a[h]*b[h]) + 1e-9
	}
	return normalised(mean)
}

// comb returns the peaks of component c of a key.
func (m *Model) comb(k *key, c int) pitch.Comb {
	comb := pitch.Comb{
		F0: pitch.Hz(float64(k.pitch) + m.Tuning + detunings[c]), BinHz: m.spec.Hz(1), Bins: m.w.Rows,
		Harmonics: harmonics, Spread: peakSpread, Power: m.Power, Apart: true,
	}
	if k.count == 1 {
		comb.Spread = lonePeakSpread
	}
	return comb
}

// drawCombs makes the templates of a pitched key from its harmonics.
func (m *Model) drawCombs(k *key) {
	top := slices.Max(k.partials)
	for c := range k.count {
		template := m.w.Col(k.first + c)
		copy(template, m.floor)
		m.comb(k, c).Peaks(func(h, b int, height float64) { template[b] += float32(height * k.partials[h] / top) })
		matrix.SumToOne(template)
	}
}

// drawDrums makes broad templates for a drum: one about where General MIDI's
// drum of that key sounds, one darker and one brighter.
func (m *Model) drawDrums(k *key) {
	centre := 1000.0
	switch k.pitch {
	case 35, 36: // bass drums
		centre = 80
	case 41, 43, 45, 47, 48, 50, 60, 61, 62, 63, 64: // toms, bongos, congas
		centre = 200
	case 42, 44, 46, 49, 51, 52, 53, 54, 55, 57, 59, 69, 70, 80, 81: // cymbals, shakers, triangles
		centre = 7000
	}
	for c := range k.count {
		template := m.w.Col(k.first + c)
		for b := range template {
			z := math.Log2((m.spec.Hz(b)+20)/centre)/drumOctaves - detunings[c]/detunings[2]
			template[b] = float32(math.Pow(math.Exp(-z*z/2)+0.01, m.Power))
		}
		matrix.SumToOne(template)
	}
}

// combFloor returns what lies between the peaks of a comb whose highest is 1.
func (m *Model) combFloor() []float32 {
	floor := make([]float32, m.w.Rows)
	for b := range floor {
		z := m.spec.Hz(b) / floorCornerHz
		floor[b] = float32(math.Pow(floorHeight/(1+z*z), m.Power))
	}
	return floor
}

// timbreOf returns the timbre of a pitched key in heard, the sound that the fit
// gives to each component: bins × rank.
func (m *Model) timbreOf(k *key, heard *matrix.Matrix) timbre {
	t := timbre{pitch: float64(k.pitch), partials: make([]float64, harmonics)}
	var area [harmonics]float64
	for c := range k.count {
		spectrum := heard.Col(k.first + c)
		m.comb(k, c).Peaks(func(h, b int, height float64) {
			v := float64(spectrum[b]) * height / (height + 0.02) // the skirts are the floor's
			t.partials[h], t.weight, area[h] = t.partials[h]+v, t.weight+v, area[h]+height
		})
	}
	for h := range t.partials {
		t.partials[h] /= max(area[h], 1)
	}
	normalised(t.partials)
	return t
}
