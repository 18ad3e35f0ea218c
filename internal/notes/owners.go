package notes

import (
	"cmp"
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
func (k *Take) Owners(shares *matrix.Matrix) Owners {
	var owners Owners
	covered := make([]bool, Rank)
	for i, n := range k.Notes {
		covered[n.Component] = true
		owners = append(owners, span{n.Component, n.From, n.To, shares.Col(i)})
	}
	w := k.templates.W
	for c, done := range covered {
		if done {
			continue
		}
		best, nearest := slices.Repeat([]float32{1 / float32(shares.Rows)}, shares.Rows), float32(0)
		for i, n := range k.Notes {
			if near := kernel.Dot(w.Col(c), w.Col(n.Component)) / k.templates.traits[n.Component].length; near > nearest {
				best, nearest = shares.Col(i), near
			}
		}
		owners = append(owners, span{c, 0, k.H.Cols, best})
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
func (k *Take) Settle(shares *matrix.Matrix) {
	for i := range k.Notes {
		k.Notes[i].Known = shares.Col(i)
	}
}

// Foremost returns a settled take with only the n notes that say most about their stems.
func (k *Take) Foremost(n int) *Take {
	if len(k.Notes) <= n {
		return k
	}
	stems := make([]float32, len(k.Notes[0].Known))
	for _, note := range k.Notes {
		kernel.Axpy(note.Energy, note.Known, stems)
	}
	worth, order := make([]float32, len(k.Notes)), make([]int, len(k.Notes))
	for i, note := range k.Notes {
		order[i] = i
		for stem, share := range note.Known {
			worth[i] += note.Energy * share * share / (stems[stem] + tiny)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(worth[b], worth[a]) })
	few := *k
	few.Notes, few.together = nil, nil
	for _, i := range order[:n] {
		few.Notes = append(few.Notes, k.Notes[i])
	}
	for _, m := range k.together {
		few.together = append(few.together, m.PickCols(order[:n]).PickRows(order[:n]))
	}
	return &few
}
