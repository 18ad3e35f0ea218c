package recipe

import (
	"context"

	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/notes"
	"separate/matrix"
	"separate/nmf"
)

// blendExampleFit corrects the estimates of the stems' parts of y by a fit of the
// examples' own templates. That can part two instruments on one note, but knows
// little of notes that the examples lack, where the estimates stay. Only what
// belongs to stems with examples changes hands.
func (s *noteSorter) blendExampleFit(ctx context.Context, fit *workingFit, y *matrix.Matrix, owned, estimates []*matrix.Matrix) error {
	if len(s.solos) < 2 {
		return nil
	}
	mask.Share(values(estimates), 1)
	masks, theirs := estimates[:len(s.solos)], make([]float32, len(y.Data))
	var templates []*matrix.Matrix
	for stem, solo := range s.solos {
		templates = append(templates, solo.templates)
		kernel.Add(theirs, theirs, masks[stem].Data)
	}
	blended, err := exampleMasks(ctx, y, templates, masks)
	if err != nil {
		return err
	}
	trust := s.familiar(fit, owned)
	for i, m := range masks {
		change := blended[i].Data
		kernel.Mul(change, change, theirs)
		kernel.Sub(change, change, m.Data)
		kernel.MulAdd(m.Data, change, trust.Data)
		kernel.MaxConst(m.Data, m.Data, 0)
	}
	return nil
}

// exampleMasks fits fixed templates to what the masks let through of y. It returns
// masks that add up to one: a weighted geometric mean of the fit's and the given ones.
func exampleMasks(ctx context.Context, y *matrix.Matrix, templates, masks []*matrix.Matrix) ([]*matrix.Matrix, error) {
	total, part, starts := matrix.New(y.Rows, y.Cols), y.Clone(), make([]*matrix.Matrix, len(masks))
	for i, m := range masks {
		kernel.Mul(part.Data, m.Data, y.Data)
		kernel.Add(total.Data, total.Data, part.Data)
		starts[i] = matrix.ProductTA(templates[i], part)
		kernel.AddConst(starts[i].Data, starts[i].Data, 1e-6)
	}
	fit, err := nmf.Fit(ctx, total, nmf.Settings{
		W: matrix.Beside(templates...), H: matrix.Below(starts...), FixW: true, Iterations: blendIterations, SkipLoss: true,
	})
	if err != nil {
		return nil, err
	}
	blended, first := make([]*matrix.Matrix, len(masks)), 0
	for i, w := range templates {
		blended[i], first = matrix.Product(w, fit.H.PickRows(matrix.Range(first, first+w.Cols))), first+w.Cols
	}
	mask.Share(values(blended), 1)
	for i, blend := range values(blended) {
		kernel.AddConst(blend, blend, blendFloor)
		kernel.Pow(blend, blend, exampleWeight)
		kernel.Pow(part.Data, masks[i].Data, sorterWeight)
		kernel.Mul(blend, blend, part.Data)
	}
	mask.Share(values(blended), 1)
	return blended, nil
}

// familiar returns, for each band and frame, the share of the sound that comes
// from working components which their owner's examples play too.
func (s *noteSorter) familiar(fit *workingFit, owned []*matrix.Matrix) *matrix.Matrix {
	all, known := matrix.New(notes.Rank, owned[0].Cols), matrix.New(notes.Rank, owned[0].Cols)
	for stem, h := range owned {
		plays := make([]float32, notes.Rank)
		for c := 0; stem < len(s.solos) && c < notes.Rank; c++ {
			plays[c] = float32(fit.played[stem][c] / (fit.played[stem][c] + halfFamiliar))
		}
		kernel.Add(all.Data, all.Data, h.Data)
		for t := range h.Cols {
			kernel.MulAdd(known.Col(t), h.Col(t), plays)
		}
	}
	return quotient(matrix.Product(fit.W, known), matrix.Product(fit.W, all))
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
