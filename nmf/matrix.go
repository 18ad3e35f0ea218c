package nmf

import (
	"gonum.org/v1/gonum/mat"

	"separate/internal/kernel"
	"separate/matrix"
)

// Matrix is a mat.Matrix of float32 values, stored column by column.
type Matrix = matrix.Matrix

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) *Matrix { return matrix.New(rows, cols) }

// From returns a as a *Matrix: a itself if it is one, and otherwise a copy.
func From(a mat.Matrix) *Matrix { return matrix.From(a) }

func block(m *Matrix) kernel.Block { return kernel.Columns(m.Data, m.Rows) }
