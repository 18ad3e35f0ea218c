package table

import (
	"io"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"separate/internal/parallel"
)

// A Writer writes CSV cell by cell. It holds the text until Flush.
type Writer struct {
	out   io.Writer
	text  []byte
	cells int // in the current row
}

// NewWriter returns a writer to w.
func NewWriter(w io.Writer) *Writer { return &Writer{out: w} }

func (w *Writer) startCell() {
	if w.cells > 0 {
		w.text = append(w.text, ',')
	}
	w.cells++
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
		w.startCell()
		w.text = append(w.text, cell...)
	}
}

// Float32 adds a cell with the fewest digits that read back as v.
func (w *Writer) Float32(v float32) {
	w.startCell()
	w.text = strconv.AppendFloat(w.text, float64(v), 'g', -1, 32)
}

// Float64 adds a cell with the fewest digits that read back as v.
func (w *Writer) Float64(v float64) {
	w.startCell()
	w.text = strconv.AppendFloat(w.text, v, 'g', -1, 64)
}

// EndRow ends the row.
func (w *Writer) EndRow() {
	w.text, w.cells = append(w.text, '\n'), 0
}

// Flush writes the text so far.
func (w *Writer) Flush() error {
	_, err := w.out.Write(w.text)
	w.text = w.text[:0]
	return err
}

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
	// Finding the digits takes the time, so blocks of rows are spelled on all cores.
	blocks, height := make([]Writer, 8), max(blockCells/(cols+1), 1)
	for top := 0; top < rows; top += len(blocks) * height {
		parallel.Each(len(blocks), func(b int) {
			block := Writer{text: blocks[b].text[:0]} // a copy, off the others' cache lines
			for i := top + b*height; i < min(top+(b+1)*height, rows); i++ {
				block.Text(labels.Rows[i])
				for j := range cols {
					block.Float32(float32(m.At(i, j)))
				}
				block.EndRow()
			}
			blocks[b] = block
		})
		for _, block := range blocks {
			out.text = append(out.text, block.text...)
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	return out.Flush()
}

// blockCells is about the number of cells that one core spells at a time.
const blockCells = 1 << 13
