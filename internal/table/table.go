package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"

	"separate/matrix"
	"separate/nmf"
)

// Labels name the rows and columns of a matrix.
type Labels struct {
	Corner  string   // the name of the column of row labels
	Rows    []string // nil if there are none
	Columns []string // nil if there are none
}

// Recognised reports whether the row labels, once written, are read back as
// labels and not as a column of values.
func (l Labels) Recognised() bool {
	return namesIndex(l.Corner) || isText(l.Rows[:min(len(l.Rows), sampleRows)])
}

// Numbers returns n labels that count up from first.
func Numbers(first, n int) []string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = strconv.Itoa(first + i)
	}
	return labels
}

// A Table is a matrix of finite, non-negative numbers, as the file has it.
type Table struct {
	Labels
	Values   *nmf.Matrix
	Warnings []string // what was left out

	sheet *Sheet // nil for a NumPy file
}

// RowNumbers reads the row labels as numbers, with the decimal mark that they and the values show.
func (t *Table) RowNumbers() (numbers []float64, err error) {
	if t.Rows == nil {
		return nil, nil
	}
	sheet := *t.sheet
	for _, label := range t.Rows {
		sheet.marks |= decimalMark(label)
	}
	numbers = make([]float64, len(t.Rows))
	for i := 0; i < len(numbers) && err == nil; i++ {
		numbers[i], err = sheet.Number(t.Rows[i])
	}
	return numbers, err
}

// ReadFile is Load and then Parse.
func ReadFile(path string, layout Layout) (*Table, error) {
	data, err := Load(path)
	if err != nil {
		return nil, err
	}
	return Parse(data, layout)
}

// Load returns the bytes of a file, or of standard input for "-", unless they
// are more than MaxBytes.
func Load(path string) (_ []byte, err error) {
	defer func() {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
	}()
	f := os.Stdin
	if path != "-" {
		if f, err = os.Open(path); err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }()
	}
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a folder; give a CSV, TSV or .npy file")
	case info.Size() > MaxBytes:
		return nil, errTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err = data.ReadFrom(io.LimitReader(f, MaxBytes+1)); data.Len() > MaxBytes {
		return nil, errTooLarge
	}
	return data.Bytes(), err
}

// Parse reads a table from text or from a NumPy file. The content decides
// which, and the layout matters only for text.
func Parse(data []byte, layout Layout) (*Table, error) {
	if bytes.HasPrefix(data, []byte(npyMagic)) {
		values, err := parseNPY(data)
		if err != nil {
			return nil, err
		}
		return &Table{Values: values}, nil
	}
	sheet, err := newSheet(data)
	if err != nil {
		return nil, err
	}
	return sheet.table(layout)
}

var errTooManyCells = fmt.Errorf("the table has more than the limit of %d cells; use a part of it", MaxCells)

func (s *Sheet) table(layout Layout) (*Table, error) {
	p, err := s.plan(layout)
	if err != nil {
		return nil, err
	}
	rows, err := s.readRows(p)
	if err != nil {
		return nil, err
	}
	cols := side{values: rows.values.Transposed(), place: func(j int) string { return p.columnName(p.values[j]) }}
	if p.header.Cells != nil {
		for _, j := range p.values {
			cols.names = append(cols.names, p.header.Cell(j))
		}
	}
	keptRows, errRows := rows.withoutSums(cols, layout.Totals)
	keptCols, errCols := cols.withoutSums(rows, layout.Totals)
	if err := cmp.Or(doubt(rows, cols, layout), errRows, errCols); err != nil {
		return nil, err
	}
	t := &Table{Labels: Labels{p.header.Cell(p.label), pick(rows.names, keptRows), pick(cols.names, keptCols)}, Values: cols.values}
	t.sheet = &Sheet{separator: s.separator, marks: s.marks} // without the text
	if len(keptRows)*len(keptCols) < len(t.Values.Data) {
		t.Values = t.Values.PickRows(keptRows).PickCols(keptCols)
	}
	for _, j := range p.ignored {
		t.Warnings = append(t.Warnings, p.columnName(j)+" holds text and is left out")
	}
	return t, nil
}

// readRows returns the values and labels below the header.
func (s *Sheet) readRows(p *plan) (rows side, err error) {
	s.findMarks(p.first, p.values)
	var lines []int
	m := &nmf.Matrix{Rows: len(p.values)} // the transpose, which grows at its end
	for row := range s.Rows() {
		if row.Line < p.first {
			continue
		}
		if len(m.Data)+m.Rows > MaxCells {
			return rows, errTooManyCells
		}
		if m.Data, err = s.appendValues(m.Data, row, p); err != nil {
			return rows, err
		}
		m.Cols++
		lines = append(lines, row.Line)
		if p.label >= 0 {
			rows.names = append(rows.names, strings.Clone(row.Cell(p.label))) // not a slice of the whole line
		}
	}
	return side{m, rows.names, func(i int) string { return fmt.Sprint("row ", lines[i]) }}, nil
}

func pick(names []string, places []int) []string {
	if names == nil {
		return nil
	}
	return matrix.Pick(names, places)
}

func (p *plan) columnName(j int) string {
	if name := p.header.Cell(j); name != "" {
		return fmt.Sprintf("column %d (%s)", j+1, quote(name))
	}
	return fmt.Sprintf("column %d", j+1)
}

// appendValues appends the values of a row. Errors count rows and columns as a
// spreadsheet does, header and labels included.
func (s *Sheet) appendValues(values []float32, row Row, p *plan) ([]float32, error) {
	if len(row.Cells) > p.width {
		return nil, fmt.Errorf("row %d has %d cells where the others have %d; look for a stray separator", row.Line, len(row.Cells), p.width)
	}
	for _, j := range p.values {
		v, err := s.number(row.Cell(j), 32)
		if err == nil && v < 0 {
			err = fmt.Errorf("%s is negative", quote(row.Cell(j)))
		}
		if err != nil && row.Line == p.first && p.header.Cells == nil && row.Cell(j) != "" && !amount.MatchString(row.Cell(j)) {
			return nil, Doubt{fmt.Sprintf("row %d, %s: %v, so that row could name the columns", row.Line, p.columnName(j), err), "header"}
		}
		if err != nil {
			return nil, fmt.Errorf("row %d, %s: %w; %s", row.Line, p.columnName(j), err, everyCell)
		}
		values = append(values, float32(math.Abs(v))) // -0 is 0
	}
	return values, nil
}

const everyCell = "every cell needs a number of 0 or more"
