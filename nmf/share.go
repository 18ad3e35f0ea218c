package nmf

import (
	"context"

	"separate/internal/kernel"
)

// A share is one core's part of a sweep: a run of frames, taken tile by tile.
// WH is never stored: a tile of it is made, turned into weights and multiplied
// out while it is in the cache.
type share struct {
	*sweeper
	from, to int

	fused         *kernel.Narrow // if not nil, it does without the next two
	over, under   kernel.Block   // the weights of one tile
	overH, underH kernel.Block   // their sums for one strip of H, its columns padded
	forH          fraction       // the same without the padding
	overW, underW []float32      // their sums for W, packed as W is
	loss          float64
}

func newShare(s *sweeper, from, to int) *share {
	cols := min(stripCols, to-from)
	strip := func(rows int) kernel.Block {
		return kernel.Columns(make([]float32, kernel.Pad(rows)*cols), kernel.Pad(rows))
	}
	sh := &share{sweeper: s, from: from, to: to, overH: strip(s.rank), underH: strip(s.rank), forH: newFraction(s.rank, cols)}
	if s.narrow {
		sh.fused = kernel.NewNarrow(s.rank, s.terms)
		return sh
	}
	sh.over = strip(min(s.tileRows, s.y.Rows))
	sh.under = sh.over
	if s.weighsUnder() {
		sh.under = strip(min(s.tileRows, s.y.Rows))
	}
	return sh
}

func (s *share) run(ctx context.Context, job sweep) error {
	s.loss = 0
	if s.overW == nil && (job.forW || job.loss) {
		s.overW = make([]float32, len(s.packed))
		if s.weighsUnder() {
			s.underW = make([]float32, len(s.packed))
		}
	}
	clear(s.overW)
	clear(s.underW)
	for frame := s.from; frame < s.to; frame += stripCols {
		if err := ctx.Err(); err != nil {
			return err
		}
		h := job.h.Slice(frame, min(frame+stripCols, s.to))
		if job.forH != nil {
			job.forH(frame, s.sumForH(h, frame))
		}
		if job.forW || job.loss {
			s.sumForW(h, frame, job)
		}
	}
	return nil
}

// weigh makes the weights of the tile whose corner is (top, frame), given W
// packed and the tile's columns of H, and returns its height.
func (s *share) weigh(packed []float32, h *Matrix, top, frame int, loss bool) int {
	w, rows := s.band(packed, top)
	if s.rule != kernel.Euclidean || loss {
		kernel.Product(s.over, w, block(h), kernel.Pad(rows), s.rank, h.Cols, false)
	}
	s.loss += s.rule.Weigh(s.over, s.under.Data, block(s.y).From(top, frame), rows, h.Cols, s.terms, loss)
	return rows
}

// sumForH returns Wᵀ·over and Wᵀ·under for a strip.
func (s *share) sumForH(h *Matrix, frame int) fraction {
	padded := kernel.Pad(s.rank)
	clear(s.overH.Data)
	clear(s.underH.Data)
	for top := 0; top < s.y.Rows; top += s.tileRows {
		if s.narrow {
			w, rows := s.band(s.packed, top)
			s.fused.ForH(s.overH, w, block(h), block(s.y).From(top, frame), rows, h.Cols)
			continue
		}
		rows := s.weigh(s.packed, h, top, frame, false)
		wt := kernel.Columns(s.transposed, padded).From(0, top)
		kernel.Product(s.overH, wt, s.over, padded, rows, h.Cols, true)
		if s.weighsUnder() {
			kernel.Product(s.underH, wt, s.under, padded, rows, h.Cols, true)
		}
	}
	under := s.underH
	switch s.rule {
	case kernel.KL: // Wᵀ1, the same in every column
		under = kernel.Columns(s.wSums, 0)
	case kernel.Euclidean: // (WᵀW)H
		kernel.Product(under, kernel.Columns(s.gram, padded), block(h), padded, s.rank, h.Cols, false)
	default:
	}
	f := s.forH.slice(0, h.Cols)
	kernel.Copy(block(f.over), s.overH, s.rank, h.Cols)
	kernel.Copy(block(f.under), under, s.rank, h.Cols)
	return f
}

// sumForW adds a strip's part of over·Hᵀ and under·Hᵀ, and of the loss.
func (s *share) sumForW(h *Matrix, frame int, job sweep) {
	for top := 0; top < s.y.Rows; top += s.tileRows {
		sum, rows := s.band(s.overW, top)
		if s.narrow {
			w, _ := s.band(s.next, top)
			s.loss += s.fused.ForW(sum.Data, w, block(h), block(s.y).From(top, frame), rows, h.Cols, job.loss)
			continue
		}
		padded := kernel.Pad(s.weigh(s.next, h, top, frame, job.loss))
		if !job.forW {
			continue
		}
		kernel.Product(sum, s.over, block(h).T(), padded, h.Cols, s.rank, true)
		if s.weighsUnder() {
			sum, _ = s.band(s.underW, top)
			kernel.Product(sum, s.under, block(h).T(), padded, h.Cols, s.rank, true)
		}
	}
}
