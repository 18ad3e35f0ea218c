package nmf

import (
	"context"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/matrix"
)

// A fraction is the two sums of a multiplicative update, each in the shape of
// the factor. With the weights of the kernel's rule, they are Wᵀ·over and
// Wᵀ·under for H, and over·Hᵀ and under·Hᵀ for W.
type fraction struct{ over, under *Matrix }

func newFraction(rows, cols int) fraction {
	return fraction{NewMatrix(rows, cols), NewMatrix(rows, cols)}
}

func (f fraction) slice(from, to int) fraction {
	return fraction{f.over.Slice(from, to), f.under.Slice(from, to)}
}

func (f fraction) fold(by func(*Matrix) *Matrix) fraction { return fraction{by(f.over), by(f.under)} }

// A sweep is one pass over Y, a strip of frames at a time. A strip is fetched
// from memory once, and serves H's update and then, with the new H, W's.
type sweep struct {
	w, h *Matrix
	// forH, if not nil, gets the fraction for the columns of H from that frame
	// on. It may change those columns, and is called from several goroutines.
	forH func(frame int, f fraction)
	// forW and loss ask for W's fraction and the loss, both after forH.
	forW, loss bool
}

const (
	stripCols = 48 // a tile of WH is then 18 kB, and stays in the first-level cache

	// The narrow kernels take tall tiles, and gain nothing on short columns.
	narrowTileRows  = 11 * kernel.TileRows
	leastNarrowRows = 64

	// The frames are dealt to shares that depend on the shape alone, and whose
	// sums are added in order: the number of cores cannot change a bit.
	mostShares     = 16
	leastShareCols = 4 * stripCols
	mostSumsSize   = 1 << 22 // floats, in all shares' sums for W
)

// A sweeper holds the working memory for sweeps over one Y.
type sweeper struct {
	data
	rule     kernel.Rule
	terms    *kernel.Terms
	rank     int
	narrow   bool // whether to use kernel.Narrow
	tileRows int
	shares   []*share

	packed     []float32 // W in bands of tileRows rows, each band contiguous
	next       []float32 // likewise, the W of the loss and of W's fraction: packed, unless extrapolated
	spare      []float32 // room for next
	transposed []float32 // Wᵀ, its columns padded
	wSums      []float32 // for KL: Wᵀ1
	gram       []float32 // for the Euclidean loss: WᵀW, its columns padded
	forW       fraction  // the result of the last sweep that asked for it
}

func newSweeper(d data, divergence Divergence, rank int) *sweeper {
	alpha, beta := divergence.Parameters()
	s := &sweeper{data: d, rule: divergence.rule(), terms: kernel.NewTerms(alpha, beta, 1/d.level, d.offset), rank: rank}
	s.packed = make([]float32, kernel.Pad(d.y.Rows)*rank)
	if s.rule == kernel.KL && rank <= kernel.MostNarrow && d.y.Rows >= leastNarrowRows {
		s.narrow, s.tileRows = true, narrowTileRows
	} else {
		s.tileRows, s.transposed = kernel.TileRows, make([]float32, kernel.Pad(rank)*d.y.Rows)
	}
	n := 1
	for n < mostShares && d.y.Cols >= 2*n*leastShareCols && (n == 1 || 2*n*d.y.Rows*rank <= mostSumsSize) {
		n *= 2
	}
	for i := range n {
		s.shares = append(s.shares, newShare(s, i*d.y.Cols/n, (i+1)*d.y.Cols/n))
	}
	return s
}

// weighsUnder reports whether the denominators need a pass over the tiles.
// KL's are sums of a factor, and the Euclidean loss's come from Gram matrices.
func (s *sweeper) weighsUnder() bool { return s.rule != kernel.KL && s.rule != kernel.Euclidean }

// band returns the rows from top on of a matrix packed as W is, and their number.
func (s *sweeper) band(packed []float32, top int) (band kernel.Block, rows int) {
	rows = min(s.tileRows, s.y.Rows-top)
	return kernel.Columns(packed[top*s.rank:][:kernel.Pad(rows)*s.rank], kernel.Pad(rows)), rows
}

// eachBand visits the bands of W, in parallel if W is large.
func (s *sweeper) eachBand(visit func(top int)) {
	run := 4 * s.tileRows
	if len(s.packed) < 1<<15 {
		run = max(run, s.y.Rows)
	}
	_ = parallel.Runs(s.y.Rows, run, func(from, to int) error {
		for top := from; top < to; top += s.tileRows {
			visit(top)
		}
		return nil
	})
}

// setW lays W out for the kernels. It must be called whenever W has changed.
func (s *sweeper) setW(w *Matrix) {
	transposed := kernel.Columns(s.transposed, kernel.Pad(s.rank))
	s.eachBand(func(top int) {
		band, rows := s.band(s.packed, top)
		kernel.Copy(band, block(w).From(top, 0), rows, s.rank)
		if !s.narrow {
			kernel.Copy(transposed.From(0, top), band.T(), s.rank, rows)
		}
	})
	s.next = s.packed
	if s.rule == kernel.KL {
		s.wSums = w.ColSums()
	}
	if s.rule == kernel.Euclidean {
		s.gram = make([]float32, transposed.Across*s.rank)
		kernel.Product(kernel.Columns(s.gram, transposed.Across), transposed, transposed.T(), transposed.Across, w.Rows, s.rank, false)
	}
}

// setNextW gives the part of a sweep that follows H's update another W.
func (s *sweeper) setNextW(w *Matrix) {
	if s.spare == nil {
		s.spare = make([]float32, len(s.packed))
	}
	s.next = s.spare
	s.eachBand(func(top int) {
		band, rows := s.band(s.next, top)
		kernel.Copy(band, block(w).From(top, 0), rows, s.rank)
	})
}

// run makes a sweep, and returns the loss if it was asked for.
func (s *sweeper) run(ctx context.Context, job sweep) (loss float64, err error) {
	if err := parallel.For(len(s.shares), func(i int) error { return s.shares[i].run(ctx, job) }); err != nil {
		return 0, err
	}
	for _, share := range s.shares {
		loss += share.loss
	}
	if job.forW {
		s.collect(job.w, job.h)
	}
	return loss, nil
}

// collect adds the shares' sums up into W's fraction.
func (s *sweeper) collect(w, h *Matrix) {
	if s.forW.over == nil {
		s.forW = newFraction(w.Dims())
	}
	s.addUp(s.forW.over, func(sh *share) []float32 { return sh.overW })
	switch s.rule {
	case kernel.KL: // 1Hᵀ
		for k, sum := range h.RowSums() {
			kernel.Fill(s.forW.under.Col(k), sum)
		}
	case kernel.Euclidean: // W(HHᵀ)
		matrix.ProductInto(s.forW.under, w, matrix.ProductTB(h, h))
	default:
		s.addUp(s.forW.under, func(sh *share) []float32 { return sh.underW })
	}
}

func (s *sweeper) addUp(dst *Matrix, part func(*share) []float32) {
	s.eachBand(func(top int) {
		sum, rows := s.band(part(s.shares[0]), top)
		for _, share := range s.shares[1:] {
			next, _ := s.band(part(share), top)
			kernel.Add(sum.Data, sum.Data, next.Data)
		}
		kernel.Copy(block(dst).From(top, 0), sum, rows, s.rank)
	})
}
