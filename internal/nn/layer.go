// Package nn runs the layers that the networks are made of. tools/train/learn defines and trains the same steps.
package nn

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"

	"separate/internal/kernel"
	"separate/matrix"
)

// A Layer maps each column x to Weights·x + Bias.
type Layer struct {
	Weights *matrix.Matrix // outputs × inputs
	Bias    []float32
}

// A Reader takes layers from a file of weights, one after another.
type Reader []byte

func (r *Reader) word() uint16 {
	word := binary.LittleEndian.Uint16(*r)
	*r = (*r)[2:]
	return word
}

// Layer reads the two sizes, and then the weights and the biases in half precision.
func (r *Reader) Layer() Layer {
	outputs, inputs := int(r.word()), int(r.word())
	values := make([]float32, outputs*(inputs+1))
	for i := range values {
		values[i] = float16.Frombits(r.word()).Float32()
	}
	return Layer{&matrix.Matrix{Rows: outputs, Cols: inputs, Data: values[:outputs*inputs]}, values[outputs*inputs:]}
}

// Apply returns the layer's outputs for each column of x.
func (l Layer) Apply(x *matrix.Matrix) *matrix.Matrix {
	return l.ApplyInto(matrix.New(l.Weights.Rows, x.Cols), x)
}

// ApplyInto sets y to those outputs, and returns it.
func (l Layer) ApplyInto(y, x *matrix.Matrix) *matrix.Matrix {
	matrix.ProductInto(y, l.Weights, x)
	for j := range y.Cols {
		kernel.Axpy(1, l.Bias, y.Col(j))
	}
	return y
}

// Rectify zeroes the negative values, in place.
func Rectify(x []float32) { kernel.MaxConst(x, x, 0) }

// Standardise gives each column a mean of 0 and a variance of 1.
func Standardise(x *matrix.Matrix) {
	for j := range x.Cols {
		column := x.Col(j)
		kernel.AddConst(column, column, -kernel.Sum(column)/float32(x.Rows))
		kernel.Scale(column, column, float32(1/math.Sqrt(kernel.Dot64(column, column)/float64(x.Rows)+1e-5)))
	}
}
