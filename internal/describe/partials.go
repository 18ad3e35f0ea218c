package describe

import (
	"fmt"
	"math"

	"separate/internal/kernel"
	"separate/internal/pitch"
	"separate/score"
)

// A template is only an overtone if at least mostlyPartial of its energy comes with one lower note, and
// less than seldomOwn with notes of its own pitch.
const (
	mostlyPartial = 0.7
	seldomOwn     = 0.3
	ringSeconds   = 0.1 // for which a note's sound reaches past either end
)

// NamePartials renames the components that are only an overtone of some notes, which are in order, as in "E4, partial 3".
func (m Model) NamePartials(components []Component, notes []score.Played) {
	byKey := map[int][]score.Note{}
	for _, n := range notes {
		if !n.Drum {
			byKey[n.Pitch] = append(byKey[n.Pitch], n.Note)
		}
	}
	for c, d := range components {
		if !d.Pitched || len(byKey) == 0 {
			continue
		}
		key, activation := int(math.Round(d.Pitch)), m.H.PickRows([]int{c}).Data
		m.toMagnitudes(activation)
		if m.shareDuring(activation, byKey[key]) >= seldomOwn {
			continue
		}
		most := mostlyPartial
		for i, interval := range pitch.Overtones {
			if share := m.shareDuring(activation, byKey[key-interval]); share > most {
				most = share
				components[c].Note = fmt.Sprintf("%s, partial %d", pitch.Name(float64(key-interval)), i+2)
			}
		}
	}
}

// shareDuring returns the share of the energy of some amplitudes that falls within notes.
func (m Model) shareDuring(amplitudes []float32, notes []score.Note) float64 {
	var within float64
	done := 0
	for _, n := range notes {
		from := max(int((n.Start-ringSeconds)/m.Step), done)
		if to := min(int((n.End+ringSeconds)/m.Step)+1, len(amplitudes)); from < to {
			within += kernel.Dot64(amplitudes[from:to], amplitudes[from:to])
			done = to
		}
	}
	return within / max(kernel.Dot64(amplitudes, amplitudes), math.SmallestNonzeroFloat64)
}
