package matrix

import (
	"sync"

	"gonum.org/v1/gonum/mat"

	"separate/internal/kernel"
	"separate/internal/parallel"
)

// Product returns ab. Like the other products it takes matrices of any sign,
// uses every core, and panics with mat.ErrShape if the shapes do not agree.
// A column of the result depends on no other column of b, down to the last bit.
func Product(a, b *Matrix) *Matrix { return ProductInto(New(a.Rows, b.Cols), a, b) }

// ProductTA returns aᵀb.
func ProductTA(a, b *Matrix) *Matrix { return ProductTAInto(New(a.Cols, b.Cols), a, b) }

// ProductTB returns abᵀ.
func ProductTB(a, b *Matrix) *Matrix { return ProductTBInto(New(a.Rows, b.Rows), a, b) }

// ProductInto sets dst to ab and returns it. dst may not overlap a or b.
func ProductInto(dst, a, b *Matrix) *Matrix { return multiply(dst, a.operand(), b.operand()) }

// ProductTAInto sets dst to aᵀb and returns it. dst may not overlap a or b.
func ProductTAInto(dst, a, b *Matrix) *Matrix { return multiply(dst, a.operand().t(), b.operand()) }

// ProductTBInto sets dst to abᵀ and returns it. dst may not overlap a or b.
func ProductTBInto(dst, a, b *Matrix) *Matrix { return multiply(dst, a.operand(), b.operand().t()) }

type operand struct {
	kernel.Block
	rows, cols int
}

func (m *Matrix) operand() operand { return operand{m.block(), m.Rows, m.Cols} }
func (o operand) t() operand       { return operand{o.T(), o.cols, o.rows} }

// A product is made in pieces whose operands fit the second-level cache.
const (
	pieceRows  = 96
	pieceDepth = 128
	pieceCols  = 384

	// Below this many multiplications, waking another core costs more than it gains.
	worthSharing = 1 << 22
)

type pieceSpace struct {
	a [pieceRows * pieceDepth]float32
	c [pieceRows * pieceCols]float32
}

var pieceSpaces = sync.Pool{New: func() any { return new(pieceSpace) }}

func multiply(dst *Matrix, a, b operand) *Matrix {
	if a.cols != b.rows || dst.Rows != a.rows || dst.Cols != b.cols {
		panic(mat.ErrShape)
	}
	if a.cols == 0 {
		clear(dst.Data)
		return dst
	}
	down, across := pieces(dst.Rows, pieceRows), pieces(dst.Cols, pieceCols)
	piece := func(i int) { multiplyPiece(dst, a, b, i%down*pieceRows, i/down*pieceCols) }
	if len(dst.Data) >= worthSharing/a.cols {
		parallel.Each(down*across, piece)
		return dst
	}
	for i := range down * across {
		piece(i)
	}
	return dst
}

// pieces returns how many pieces of the given size cover n.
func pieces(n, size int) int { return (n + size - 1) / size }

func multiplyPiece(dst *Matrix, a, b operand, top, left int) {
	space := pieceSpaces.Get().(*pieceSpace)
	defer pieceSpaces.Put(space)
	rows, cols := min(pieceRows, dst.Rows-top), min(pieceCols, dst.Cols-left)
	padded := kernel.Pad(rows)
	packed, c := kernel.Columns(space.a[:], padded), dst.block().From(top, left)
	if padded > rows {
		c = kernel.Columns(space.c[:], padded)
		clear(space.a[:padded*min(pieceDepth, a.cols)])
	}
	for k := 0; k < a.cols; k += pieceDepth {
		depth := min(pieceDepth, a.cols-k)
		kernel.Copy(packed, a.From(top, k), rows, depth)
		kernel.Product(c, packed, b.From(k, left), padded, depth, cols, k > 0)
	}
	if padded > rows {
		kernel.Copy(dst.block().From(top, left), c, rows, cols)
	}
}
