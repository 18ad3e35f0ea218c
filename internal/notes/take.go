package notes

import (
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
)

// A Take is a passage with its activations, cut into notes.
type Take struct {
	*Passage
	H     *matrix.Matrix // Rank × frames
	Notes []Note

	templates   *Templates
	activations *matrix.Matrix // H transposed
	ratio       *matrix.Matrix // Y ⊘ WH
	together    []*matrix.Matrix
}

// A description is what the features of a note and of its pairs are made from.
type description struct {
	features []float32
	timing
	timbre
	position
}

// Take cuts the activations h of a passage into at most budget notes, and describes them.
func (t *Templates) Take(p *Passage, h *matrix.Matrix, budget int) *Take {
	k := &Take{Passage: p, H: h, templates: t, activations: h.Transposed(), ratio: matrix.Product(t.W, h)}
	kernel.AddConst(k.ratio.Data, k.ratio.Data, 1e-6)
	kernel.Div(k.ratio.Data, p.Y.Data, k.ratio.Data)
	kernel.MinConst(k.ratio.Data, k.ratio.Data, 30)
	k.Notes = t.cut(p, k.activations, budget)
	if len(k.Notes) == 0 {
		return k
	}

	var total float32
	for i := range k.Notes {
		n := &k.Notes[i]
		h, length := k.activation(n), t.traits[n.Component].length
		n.Energy = kernel.Dot(h, h) * length * length
		total += n.Energy
	}
	motion, company, places := k.motion(), k.company(), k.places()
	for i := range k.Notes {
		n := &k.Notes[i]
		n.Energy /= total + tiny
		n.features = slices.Concat(k.describeTiming(n), k.describeTimbre(n), motion.describe(n),
			company.describe(n), places.describe(n))
	}
	k.together = k.relateInTime()
	return k
}

// activation returns the note's part of its row of H.
func (k *Take) activation(n *Note) []float32 { return k.activations.Col(n.Component)[n.From:n.To] }

// average returns the mean column of m over the note, weighted by its squared activation.
func (k *Take) average(n *Note, m *matrix.Matrix) []float32 {
	average, total := make([]float32, m.Rows), sum(n.weights)+tiny
	for t, w := range n.weights {
		if w > 0.01 {
			kernel.Axpy(w/total, m.Col(n.From+t), average)
		}
	}
	return average
}
