package group

import (
	"separate/internal/matrix"
	"separate/internal/notes"
)

// A Portion is the part of a mix that the components from First on explain in a model WH of it.
type Portion struct {
	W, H  *matrix.Matrix
	First int
}

// mask returns the portion's share of each band at the given frames.
func (p *Portion) mask(bands *notes.Bands, frames []int) *matrix.Matrix {
	w, h := bands.Merge(p.W), p.H.PickCols(frames)
	all := matrix.Product(w, h)
	clear(w.Slice(0, p.First).Data)
	return quotient(matrix.Product(w, h), all)
}
