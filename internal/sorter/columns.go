package sorter

import (
	"slices"

	"separate/internal/nn"
	"separate/matrix"
)

// rectify zeroes the negative elements, in place.
func rectify(x *matrix.Matrix) *matrix.Matrix {
	nn.Rectify(x.Data)
	return x
}

// normal returns x with a mean of 0 and a variance of 1 in each column.
func normal(x *matrix.Matrix) *matrix.Matrix {
	y := x.Clone()
	nn.Standardise(y)
	return y
}

// rows returns n rows of x, from the row first on.
func rows(x *matrix.Matrix, first, n int) *matrix.Matrix {
	y := matrix.New(n, x.Cols)
	for j := range x.Cols {
		copy(y.Col(j), x.Col(j)[first:])
	}
	return y
}

// repeated returns n columns, each of them x.
func repeated(x []float32, n int) *matrix.Matrix {
	return &matrix.Matrix{Rows: len(x), Cols: n, Data: slices.Repeat(x, n)}
}

func column(x []float32) *matrix.Matrix { return &matrix.Matrix{Rows: len(x), Cols: 1, Data: x} }
