package table

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// A Writer writes CSV cell by cell. Flush reports any error.
type Writer struct {
	out   *bufio.Writer
	inRow bool
}

// NewWriter returns a writer to w.
func NewWriter(w io.Writer) *Writer { return &Writer{out: bufio.NewWriterSize(w, 64<<10)} }

// nextCell returns room for the text of a cell, after its comma.
func (w *Writer) nextCell() []byte {
	if w.inRow {
		return append(w.out.AvailableBuffer(), ',')
	}
	return w.out.AvailableBuffer()
}

func (w *Writer) add(cell []byte) {
	_, _ = w.out.Write(cell)
	w.inRow = true
}

// Text adds cells of text. One that a spreadsheet would run as a formula gets
// an apostrophe in front, which [Sheet.Rows] takes off again.
func (w *Writer) Text(cells ...string) {
	for _, cell := range cells {
		if isFormula(cell) {
			cell = "'" + cell
		}
		if strings.ContainsAny(cell, ",;\t\"\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		w.add(append(w.nextCell(), cell...))
	}
}

// Float32 adds a cell with the fewest digits that read back as v.
func (w *Writer) Float32(v float32) {
	w.add(strconv.AppendFloat(w.nextCell(), float64(v), 'g', -1, 32))
}

// Float64 adds a cell with the fewest digits that read back as v.
func (w *Writer) Float64(v float64) { w.add(strconv.AppendFloat(w.nextCell(), v, 'g', -1, 64)) }

// EndRow ends the row.
func (w *Writer) EndRow() {
	_ = w.out.WriteByte('\n')
	w.inRow = false
}

// Flush writes what is left.
func (w *Writer) Flush() error { return w.out.Flush() }

// isFormula reports whether a cell, past any apostrophes and spaces, starts as
// a formula does and is not just a signed number.
func isFormula(cell string) bool {
	rest := strings.TrimLeft(cell, "' \t\r\n")
	if rest == "" || strings.IndexAny(rest, "=+-@") != 0 {
		return false
	}
	return !isPlain(cell) || !isNumber(cell)
}

func unguard(cell string) string {
	if rest, found := strings.CutPrefix(cell, "'"); found && isFormula(rest) {
		return rest
	}
	return cell
}

// WriteCSV writes a matrix, as float32, with one header row and one label
// column. Labels that are nil count from 1. To write a transpose without a
// copy, pass m.T().
func WriteCSV(w io.Writer, labels Labels, m mat.Matrix) error {
	rows, cols := m.Dims()
	if labels.Rows == nil {
		labels.Rows = Numbers(1, rows)
	}
	if labels.Columns == nil {
		labels.Columns = Numbers(1, cols)
	}
	out := NewWriter(w)
	out.Text(labels.Corner)
	out.Text(labels.Columns...)
	out.EndRow()
	for i := range rows {
		out.Text(labels.Rows[i])
		for j := range cols {
			out.Float32(float32(m.At(i, j)))
		}
		out.EndRow()
	}
	return out.Flush()
}
