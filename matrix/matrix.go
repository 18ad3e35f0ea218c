// Package matrix holds the float32 matrix that the other packages pass around, with its
// products, and the lists of indices that pick its rows and columns.
package matrix

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"separate/internal/kernel"
)

// Matrix is a float32 matrix stored column by column, so that a column of the
// data, a template and a run of columns are each one slice. It is a mat.Matrix.
type Matrix struct {
	Rows, Cols int
	Data       []float32 // element (i, j) is Data[j*Rows+i]
}

// New returns a matrix of zeros.
func New(rows, cols int) *Matrix {
	return &Matrix{rows, cols, make([]float32, rows*cols)}
}

// Filled returns a matrix of one value.
func Filled(rows, cols int, value float32) *Matrix {
	m := New(rows, cols)
	kernel.Fill(m.Data, value)
	return m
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

// From returns a as a *Matrix: a itself if it is one, and otherwise a copy.
func From(a mat.Matrix) *Matrix {
	if m, ok := a.(*Matrix); ok {
		return m
	}
	m := New(a.Dims())
	for i := range m.Rows {
		for j := range m.Cols {
			m.Data[j*m.Rows+i] = float32(a.At(i, j))
		}
	}
	return m
}

// Dense returns a copy as a gonum matrix.
func (m *Matrix) Dense() *mat.Dense {
	if len(m.Data) == 0 {
		return &mat.Dense{}
	}
	return mat.DenseCopyOf(m)
}

// Transposed returns the transpose, as a copy.
func (m *Matrix) Transposed() *Matrix {
	t := New(m.Cols, m.Rows)
	if len(m.Data) > 0 {
		kernel.Copy(t.block(), m.block().T(), t.Rows, t.Cols)
	}
	return t
}

// PickCols returns a copy of the given columns, in the given order.
func (m *Matrix) PickCols(cols []int) *Matrix {
	p := New(m.Rows, len(cols))
	for to, from := range cols {
		copy(p.Col(to), m.Col(from))
	}
	return p
}

// PickRows returns a copy of the given rows, in the given order.
func (m *Matrix) PickRows(rows []int) *Matrix {
	p := New(len(rows), m.Cols)
	for j := range m.Cols {
		dst, src := p.Col(j), m.Col(j)
		for to, from := range rows {
			dst[to] = src[from]
		}
	}
	return p
}

func (m *Matrix) block() kernel.Block { return kernel.Columns(m.Data, m.Rows) }

// ColSums returns the sum of each column.
func (m *Matrix) ColSums() []float32 {
	sums := make([]float32, m.Cols)
	for j := range sums {
		sums[j] = kernel.Sum(m.Col(j))
	}
	return sums
}

// RowSums returns the sum of each row.
func (m *Matrix) RowSums() []float32 {
	exact := make([]float64, m.Rows)
	for j := range m.Cols {
		for i, x := range m.Col(j) {
			exact[i] += float64(x)
		}
	}
	sums := make([]float32, m.Rows)
	for i, x := range exact {
		sums[i] = float32(x)
	}
	return sums
}

// ScaleCols multiplies column j by by[j].
func (m *Matrix) ScaleCols(by []float32) {
	for j, s := range by {
		kernel.Scale(m.Col(j), m.Col(j), s)
	}
}

// ScaleRows multiplies row i by by[i].
func (m *Matrix) ScaleRows(by []float32) {
	for j := range m.Cols {
		kernel.Mul(m.Col(j), m.Col(j), by)
	}
}

// Normalise scales each column to sum to 1, and returns the sums that they had.
// A column of zeros stays, and counts as summing to 1.
func (m *Matrix) Normalise() []float32 {
	sums := m.ColSums()
	for j, sum := range sums {
		if sum < 0x1p-126 {
			sums[j] = 1
		}
		kernel.Scale(m.Col(j), m.Col(j), 1/sums[j])
	}
	return sums
}

// Beside returns matrices of equal height side by side. It panics with mat.ErrShape if they differ.
func Beside(parts ...*Matrix) *Matrix {
	joined := &Matrix{Rows: parts[0].Rows}
	for _, p := range parts {
		if p.Rows != joined.Rows {
			panic(mat.ErrShape)
		}
		joined.Cols, joined.Data = joined.Cols+p.Cols, append(joined.Data, p.Data...)
	}
	return joined
}

// Below returns matrices of equal width, one below the other. It panics with mat.ErrShape if they differ.
func Below(parts ...*Matrix) *Matrix {
	rows := 0
	for _, p := range parts {
		if p.Cols != parts[0].Cols {
			panic(mat.ErrShape)
		}
		rows += p.Rows
	}
	joined := New(rows, parts[0].Cols)
	for j := range joined.Cols {
		column := joined.Col(j)
		for _, p := range parts {
			column = column[copy(column, p.Col(j)):]
		}
	}
	return joined
}

// SumToOne scales a template, unless it is all zero, and returns what it summed to.
func SumToOne(template []float32) float64 {
	sum := kernel.Sum64(template)
	if sum > 0 {
		for b, v := range template {
			template[b] = float32(float64(v) / sum)
		}
	}
	return sum
}
