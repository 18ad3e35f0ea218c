package group

import (
	"context"
	"slices"

	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/nmf"
)

// consultExamples corrects the estimates of the stems' parts of y by a second opinion:
// a fit of the examples' own templates. That can part two instruments on one note,
// but knows little of notes that the examples lack, where the estimates stay.
// Only what belongs to stems with examples changes hands.
func (s *sorting) consultExamples(ctx context.Context, y *matrix.Matrix, owned, estimates []*matrix.Matrix) error {
	stems, templates := s.exampleTemplates()
	if len(stems) < 2 {
		return nil
	}
	mask.Share(values(estimates), 1)
	masks, theirs := make([]*matrix.Matrix, len(stems)), make([]float32, len(y.Data))
	for i, stem := range stems {
		masks[i] = estimates[stem]
		kernel.Add(theirs, theirs, masks[i].Data)
	}
	opinions, err := secondOpinion(ctx, y, templates, masks)
	if err != nil {
		return err
	}
	trust := s.familiar(owned)
	for i, m := range masks {
		change := opinions[i].Data
		kernel.Mul(change, change, theirs)
		kernel.Sub(change, change, m.Data)
		kernel.MulAdd(m.Data, change, trust.Data)
		kernel.MaxConst(m.Data, m.Data, 0)
	}
	return nil
}

// exampleTemplates returns the stems whose examples have templates, and the templates of each in bands.
func (s *sorting) exampleTemplates() (stems []int, templates []*matrix.Matrix) {
	for _, e := range s.Examples {
		if e.Templates == nil {
			continue
		}
		if i := slices.Index(stems, e.Stem); i >= 0 {
			templates[i] = matrix.Beside(templates[i], s.bands.Merge(e.Templates))
		} else {
			stems, templates = append(stems, e.Stem), append(templates, s.bands.Merge(e.Templates))
		}
	}
	return stems, templates
}

// secondOpinion fits fixed templates to what the masks let through of y. It returns
// masks that add up to one: a weighted geometric mean of the fit's and the given ones.
func secondOpinion(ctx context.Context, y *matrix.Matrix, templates, masks []*matrix.Matrix) ([]*matrix.Matrix, error) {
	const iterations, doubt, theirWeight, ourWeight = 25, 0.02, 0.7, 0.5
	total, part, starts := matrix.New(y.Rows, y.Cols), y.Clone(), make([]*matrix.Matrix, len(masks))
	for i, m := range masks {
		kernel.Mul(part.Data, m.Data, y.Data)
		kernel.Add(total.Data, total.Data, part.Data)
		starts[i] = matrix.ProductTA(templates[i], part)
		kernel.AddConst(starts[i].Data, starts[i].Data, 1e-6)
	}
	fit, err := nmf.Fit(ctx, total, nmf.Settings{
		W: matrix.Beside(templates...), H: matrix.Below(starts...), FixW: true, Iterations: iterations, SkipLoss: true,
	})
	if err != nil {
		return nil, err
	}
	opinions, first := make([]*matrix.Matrix, len(masks)), 0
	for i, w := range templates {
		opinions[i], first = matrix.Product(w, fit.H.PickRows(matrix.Range(first, first+w.Cols))), first+w.Cols
	}
	mask.Share(values(opinions), 1)
	for i, opinion := range values(opinions) {
		kernel.AddConst(opinion, opinion, doubt)
		kernel.Pow(opinion, opinion, theirWeight)
		kernel.Pow(part.Data, masks[i].Data, ourWeight)
		kernel.Mul(opinion, opinion, part.Data)
	}
	mask.Share(values(opinions), 1)
	return opinions, nil
}

// familiar returns, for each band and frame, the share of the sound that comes
// from working components which their owner's examples play too.
func (s *sorting) familiar(owned []*matrix.Matrix) *matrix.Matrix {
	const half = 0.002 // a component with this share of an example is half familiar
	all, known := matrix.New(notes.Rank, owned[0].Cols), matrix.New(notes.Rank, owned[0].Cols)
	for stem, h := range owned {
		plays := make([]float32, notes.Rank)
		for i, e := range s.Examples {
			for c := 0; e.Stem == stem && c < notes.Rank; c++ {
				plays[c] = max(plays[c], float32(s.played[i][c]/(s.played[i][c]+half)))
			}
		}
		kernel.Add(all.Data, all.Data, h.Data)
		for t := range h.Cols {
			kernel.MulAdd(known.Col(t), h.Col(t), plays)
		}
	}
	return quotient(matrix.Product(s.templates.W, known), matrix.Product(s.templates.W, all))
}

// quotient returns part ⊘ whole, which is 0 where both are. It overwrites both.
func quotient(part, whole *matrix.Matrix) *matrix.Matrix {
	kernel.MaxConst(whole.Data, whole.Data, 1e-36)
	kernel.Div(part.Data, part.Data, whole.Data)
	return part
}

func values(matrices []*matrix.Matrix) (all [][]float32) {
	for _, m := range matrices {
		all = append(all, m.Data)
	}
	return all
}
