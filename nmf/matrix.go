package nmf

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Matrix is a float32 matrix stored column by column, so that a column of the
// data, a template and a run of columns are each one slice. It is a mat.Matrix.
type Matrix struct {
	Rows, Cols int
	Data       []float32 // element (i, j) is Data[j*Rows+i]
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) *Matrix {
	return &Matrix{rows, cols, make([]float32, rows*cols)}
}

// Dims implements mat.Matrix.
func (m *Matrix) Dims() (rows, cols int) { return m.Rows, m.Cols }

// At implements mat.Matrix.
func (m *Matrix) At(i, j int) float64 { return float64(m.Col(j)[i]) }

// T implements mat.Matrix.
func (m *Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Col returns column j, sharing its storage.
func (m *Matrix) Col(j int) []float32 { return m.Data[j*m.Rows : (j+1)*m.Rows] }

// Slice returns the columns from up to to, sharing their storage.
func (m *Matrix) Slice(from, to int) *Matrix {
	return &Matrix{m.Rows, to - from, m.Data[from*m.Rows : to*m.Rows]}
}

// Clone returns a copy.
func (m *Matrix) Clone() *Matrix { return &Matrix{m.Rows, m.Cols, slices.Clone(m.Data)} }
