package notes

import (
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
)

// Owners says, for every component and frame of a passage, which stems it belongs to.
type Owners []span

type span struct {
	component, from, to int
	shares              []float32 // of each stem
}

// Owners completes the notes' shares, stems × notes. A component too faint to
// have notes goes with the note whose template is most like its own.
func (set *NoteSet) Owners(shares *matrix.Matrix) Owners {
	var owners Owners
	covered := make([]bool, Rank)
	for i, n := range set.Notes {
		covered[n.Component] = true
		owners = append(owners, span{n.Component, n.From, n.To, shares.Col(i)})
	}
	w := set.templates.W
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
		owners = append(owners, span{c, 0, set.H.Cols, best})
	}
	return owners
}

// Part returns a stem's part of the passage's activations.
func (o Owners) Part(h *matrix.Matrix, stem int) *matrix.Matrix {
	part := h.Clone()
	for _, s := range o {
		for t := s.from; t < s.to; t++ {
			part.Col(t)[s.component] *= s.shares[stem]
		}
	}
	return part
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
	few.Notes, few.together = matrix.Pick(set.Notes, best), nil
	for _, m := range set.together {
		few.together = append(few.together, m.PickCols(best).PickRows(best))
	}
	return &few
}
