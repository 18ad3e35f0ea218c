package sorter

import (
	"encoding/binary"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/nmf"
)

// A layer maps each column x to weights·x + bias.
type layer struct {
	weights *nmf.Matrix // outputs × inputs
	bias    []float32
}

// A reader takes layers from the trainer's file, one after another.
type reader []byte

func (r *reader) word() uint16 {
	word := binary.LittleEndian.Uint16(*r)
	*r = (*r)[2:]
	return word
}

// layer reads the two sizes, and then weights and biases as finite half-precision numbers.
func (r *reader) layer() layer {
	outputs, inputs := int(r.word()), int(r.word())
	values := make([]float32, outputs*(inputs+1))
	for i := range values {
		half := uint32(r.word())
		// The exponents' offsets are 15 and 127. This holds for subnormal halves too.
		values[i] = math.Float32frombits(half>>15<<31|half&0x7fff<<13) * 0x1p112
	}
	return layer{&nmf.Matrix{Rows: outputs, Cols: inputs, Data: values[:outputs*inputs]}, values[outputs*inputs:]}
}

func (l layer) apply(x *nmf.Matrix) *nmf.Matrix {
	y := matrix.Product(l.weights, x)
	for j := range y.Cols {
		kernel.Axpy(1, l.bias, y.Col(j))
	}
	return y
}

// rectify zeroes the negative elements, in place.
func rectify(x *nmf.Matrix) *nmf.Matrix {
	kernel.MaxConst(x.Data, x.Data, 0)
	return x
}

// normal returns x with a mean of 0 and a variance of 1 in each column.
func normal(x *nmf.Matrix) *nmf.Matrix {
	y := x.Clone()
	for j := range y.Cols {
		column := y.Col(j)
		kernel.AddConst(column, column, -kernel.Sum(column)/float32(y.Rows))
		kernel.Scale(column, column, float32(1/math.Sqrt(kernel.Dot64(column, column)/float64(y.Rows)+1e-5)))
	}
	return y
}

// rows returns n rows of x, from the row first on.
func rows(x *nmf.Matrix, first, n int) *nmf.Matrix {
	y := nmf.NewMatrix(n, x.Cols)
	for j := range x.Cols {
		copy(y.Col(j), x.Col(j)[first:])
	}
	return y
}

// repeated returns n columns, each of them x.
func repeated(x []float32, n int) *nmf.Matrix {
	return &nmf.Matrix{Rows: len(x), Cols: n, Data: slices.Repeat(x, n)}
}

func column(x []float32) *nmf.Matrix { return &nmf.Matrix{Rows: len(x), Cols: 1, Data: x} }
