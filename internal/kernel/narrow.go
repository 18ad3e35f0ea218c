package kernel

// MostNarrow is the highest rank that a Narrow takes.
const MostNarrow = 4

// A Narrow does KL's whole step on a tile in registers: the model, the ratio
// and its product with a factor. At the lowest ranks that is far faster than
// Product and Weigh, and it likes tall tiles. One goroutine may use it at a time.
type Narrow struct {
	narrowFuncs
	rank  int
	terms [2 + MostNarrow]float32 // the unit, the offset and a column of H
}

// NewNarrow returns the kernels for that rank.
func NewNarrow(rank int, t *Terms) *Narrow {
	return &Narrow{active.narrow[rank-1], rank, [2 + MostNarrow]float32{t.unit, t.offset}}
}

func (n *Narrow) check(w, h, y Block, rows, cols int) {
	if rows < 1 || w.Down != 1 || h.Down != 1 || y.Down != 1 {
		panic("kernel: a tile that is empty or not made of columns")
	}
	w.holds(rows, n.rank)
	y.holds(rows, cols)
}

// ForH adds wᵀ(y ⊘ wh) to sums, which is rank × cols.
func (n *Narrow) ForH(sums, w, h, y Block, rows, cols int) {
	n.check(w, h, y, rows, cols)
	for j := range cols {
		copy(n.terms[2:], h.From(0, j).Data[:n.rank])
		totals := n.forH(rows, w.Data, nil, y.From(0, j).Data, w.Across, y.Across, &n.terms)
		for k := range n.rank {
			sums.Data[k+j*sums.Across] += totals[k]
		}
	}
}

// ForW adds (y ⊘ wh)hᵀ to sums, which is laid out as w is, and returns the
// divergence if loss is set. Meanwhile it prefetches the next cols columns of y.
func (n *Narrow) ForW(sums []float32, w, h, y Block, rows, cols int, loss bool) float64 {
	n.check(w, h, y, rows, cols)
	Columns(sums, w.Across).holds(rows, n.rank)
	run := n.forW
	if loss {
		run = n.withLoss
	}
	var sum float64
	for j := range cols {
		copy(n.terms[2:], h.From(0, j).Data[:n.rank])
		sum += float64(run(rows, w.Data, sums, y.From(0, j).Data, w.Across, cols*y.Across, &n.terms)[0])
	}
	return sum
}
