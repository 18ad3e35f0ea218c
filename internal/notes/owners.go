package notes

import (
	"slices"

	"separate/internal/kernel"
	"separate/matrix"
)

// SharePower is the power of the masks that follow from [NoteSet.Divide].
const SharePower = 2

// Divide returns each stem's part of H and of WH, given its shares of the notes, stems × notes.
// A component too faint to have notes goes with the note whose template is most like its own.
func (set *NoteSet) Divide(shares *matrix.Matrix) (activations, estimates []*matrix.Matrix) {
	for range shares.Rows {
		activations = append(activations, set.H.Clone())
	}
	give := func(component, from, to int, shares []float32) {
		for stem, h := range activations {
			for t := from; t < to; t++ {
				h.Col(t)[component] *= shares[stem]
			}
		}
	}
	covered, w := make([]bool, Rank), set.templates.W
	for i, n := range set.Notes {
		covered[n.Component] = true
		give(n.Component, n.From, n.To, shares.Col(i))
	}
	for c, done := range covered {
		if done {
			continue
		}
		best, nearest := slices.Repeat([]float32{1 / float32(shares.Rows)}, shares.Rows), float32(0)
		for i, n := range set.Notes {
			if near := kernel.Dot(w.Col(c), w.Col(n.Component)) / set.templates.traits[n.Component].length; near > nearest {
				best, nearest = shares.Col(i), near
			}
		}
		give(c, 0, set.H.Cols, best)
	}
	for _, h := range activations {
		estimates = append(estimates, matrix.Product(w, h))
	}
	return activations, estimates
}

// EnergyIn returns each note's part of a power, bands × frames, which the notes share as they share WH.
func (set *NoteSet) EnergyIn(power *matrix.Matrix) []float32 {
	perModel := matrix.Product(set.templates.W, set.H)
	kernel.AddConst(perModel.Data, perModel.Data, 1e-6)
	kernel.Div(perModel.Data, power.Data, perModel.Data)
	perActivation, energy := matrix.ProductTA(perModel, set.templates.W), make([]float32, len(set.Notes))
	for i, n := range set.Notes {
		energy[i] = kernel.Dot(set.activation(&n), perActivation.Col(n.Component)[n.From:n.To])
	}
	return energy
}

// SharesUnder returns each note's share in each stem, stems × notes, by the stems' masks of the passage's cells.
func (set *NoteSet) SharesUnder(masks []*matrix.Matrix) *matrix.Matrix {
	bands := set.templates.Bands
	energy := matrix.New(len(set.Notes), len(masks))
	for stem, m := range masks {
		power := m.PickRows(bands.Rows(bands.binHz))
		kernel.Mul(power.Data, power.Data, set.Y.Data)
		kernel.Mul(power.Data, power.Data, set.Y.Data)
		copy(energy.Col(stem), set.EnergyIn(power))
	}
	kernel.AddConst(energy.Data, energy.Data, 1e-20)
	shares := energy.Transposed()
	shares.Normalise()
	return shares
}

// Settle records each note's share in each stem, stems × notes.
func (set *NoteSet) Settle(shares *matrix.Matrix) {
	for i := range set.Notes {
		set.Notes[i].Known = shares.Col(i)
	}
}

// Foremost returns a settled set with only the n notes that say most about their stems.
func (set *NoteSet) Foremost(n int) *NoteSet {
	if len(set.Notes) <= n {
		return set
	}
	stems := make([]float32, len(set.Notes[0].Known))
	for _, note := range set.Notes {
		kernel.Axpy(note.Energy, note.Known, stems)
	}
	worth := make([]float32, len(set.Notes))
	for i, note := range set.Notes {
		for stem, share := range note.Known {
			worth[i] += note.Energy * share * share / (stems[stem] + tiny)
		}
	}
	few, best := *set, matrix.Falling(worth)[:n]
	few.Notes = matrix.Pick(set.Notes, best)
	return &few
}
