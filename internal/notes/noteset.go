package notes

import (
	"slices"

	"separate/internal/kernel"
	"separate/matrix"
)

// A NoteSet is a passage with its activations, cut into notes.
type NoteSet struct {
	*Passage
	H     *matrix.Matrix // Rank × frames
	Notes []Note

	templates   *Templates
	activations *matrix.Matrix // H transposed
	ratio       *matrix.Matrix // Y ⊘ WH, only while the notes are described
}

// A description is what the features of a note and of its pairs are made from.
type description struct {
	features []float32
	classes  []float32 // the root of each class's share of the note
	timing
	timbre
	position
}

// Cut cuts the activations h of a passage into at most budget notes, and describes them.
func (t *Templates) Cut(p *Passage, h *matrix.Matrix, budget int) *NoteSet {
	set := &NoteSet{Passage: p, H: h, templates: t, activations: h.Transposed(), ratio: matrix.Product(t.W, h)}
	kernel.AddConst(set.ratio.Data, set.ratio.Data, 1e-6)
	kernel.Div(set.ratio.Data, p.Y.Data, set.ratio.Data)
	kernel.MinConst(set.ratio.Data, set.ratio.Data, 30)
	set.Notes = t.pickNotes(p, set.activations, budget)
	if len(set.Notes) == 0 {
		return set
	}

	var total float32
	for i := range set.Notes {
		n := &set.Notes[i]
		h, length := set.activation(n), t.traits[n.Component].length
		n.Energy = kernel.Dot(h, h) * length * length
		total += n.Energy
	}
	motion, concurrent, places, classes := set.motion(), set.concurrentEnergy(), set.places(), set.describeClasses()
	for i := range set.Notes {
		n := &set.Notes[i]
		n.Energy, n.classes = n.Energy/(total+tiny), classes[i]
		n.features = slices.Concat(set.describeTiming(n), set.describeTimbre(n), motion.describe(n),
			concurrent.describe(n), places.describe(n), n.classes)
	}
	set.ratio = nil
	return set
}

// activation returns the note's part of its row of H.
func (set *NoteSet) activation(n *Note) []float32 {
	return set.activations.Col(n.Component)[n.From:n.To]
}

// average returns the mean column of m over the note, weighted by its squared activation.
func (set *NoteSet) average(n *Note, m *matrix.Matrix) []float32 {
	average, total := make([]float32, m.Rows), sum(n.weights)+tiny
	for t, w := range n.weights {
		if w > 0.01 {
			kernel.Axpy(w/total, m.Col(n.From+t), average)
		}
	}
	return average
}
