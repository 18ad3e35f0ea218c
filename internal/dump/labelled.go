package dump

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"separate/internal/recipe"
	"separate/internal/table"
	"separate/matrix"
	"separate/record"
	"separate/stereo"
	"separate/stft"
)

// A layout is the labels of a stored matrix. They, and not the order in the file,
// say where a value belongs, since a spreadsheet may have sorted or moved it.
type layout struct {
	file, corner string
	columns      []string
	first, step  float64 // the label of the first row, and from one row to the next
	rows         int     // with different labels; 0 is as many as there are
	repeats      int     // how many times over those rows come
}

func byComponent(r *record.Run, file, corner string, first, step float64, rows, repeats int) layout {
	l := layout{file, corner, nil, first, step, rows, repeats}
	for c := range r.Model.Rank {
		l.columns = append(l.columns, componentLabel+strconv.Itoa(c+1))
	}
	return l
}

func templatesLayout(r *record.Run) layout {
	return byComponent(r, TemplatesFile, frequencyLabel, 0, float64(r.Input.Rate)/float64(r.Model.FFT), r.Model.FFT/2+1, max(r.Model.Lags, 1))
}

func activationsLayout(r *record.Run) layout {
	frames := stft.Settings{Hop: r.Model.Hop}.Frames(r.Input.Samples)
	return byComponent(r, ActivationsFile, timeLabel, r.Input.Start(), float64(r.Model.Hop)/float64(r.Input.Rate), frames, 1)
}

func gainsLayout(r *record.Run) layout {
	return byComponent(r, gainsFile, "channel", 1, 1, r.Input.Channels, 1)
}

// positionColumns name the parts of a stereo.Position.
var positionColumns = [len(stereo.Position{})]string{"side", "in-phase", "quadrature"}

func positionsLayout(r *record.Run) layout {
	l, stems := templatesLayout(r), 0
	l.file, l.columns, l.repeats = stereoFile, nil, 1
	for _, c := range r.Components {
		stems = min(max(stems, c.LearnedIn), recipe.MaxRank)
	}
	for stem := range stems {
		for _, part := range positionColumns {
			l.columns = append(l.columns, fmt.Sprint(stem+1, " ", part))
		}
	}
	return l
}

// table returns the file of values, whose rows label names.
func (l layout) table(values mat.Matrix, label func(row int) float64) File {
	return File{l.file, func(w io.Writer) error {
		rows, _ := values.Dims()
		labels := table.Labels{Corner: l.corner, Columns: l.columns}
		for row := range rows {
			labels.Rows = append(labels.Rows, strconv.FormatFloat(label(row), 'f', -1, 64))
		}
		return table.WriteCSV(w, labels, values)
	}}
}

// read returns the matrix in its own order. An error starts with the path.
func (l layout) read(dir string) (*matrix.Matrix, error) {
	path := filepath.Join(dir, l.file)
	sheet, err := readSheet(path)
	if err != nil {
		return nil, err
	}
	labels, byRow, err := l.cells(sheet)
	if err != nil {
		return nil, fileError(path, err)
	}
	order, err := l.order(labels)
	if err != nil {
		return nil, fileError(path, err)
	}
	if !slices.IsSorted(order) {
		byRow = byRow.PickCols(order)
	}
	return byRow.Transposed(), nil
}

// cells returns the rows' labels, and their values as columns, in the file's order.
func (l layout) cells(sheet *table.Sheet) (labels []float64, byRow *matrix.Matrix, _ error) {
	byRow = matrix.New(len(l.columns), 0)
	var places []int // of the label and of each column
	for row := range sheet.Rows() {
		if places == nil {
			if recipe.IndexOfName(row.Cells, l.corner) < 0 {
				continue // a title
			}
			for _, name := range slices.Concat([]string{l.corner}, l.columns) {
				at := recipe.IndexOfName(row.Cells, name)
				if at < 0 || recipe.IndexOfName(row.Cells[at+1:], name) >= 0 {
					return nil, nil, fmt.Errorf("its header must have the column %q, once: put it back", name)
				}
				places = append(places, at)
			}
			continue
		}
		for i, at := range places {
			v, err := sheet.Number(row.Cell(at))
			switch {
			case err != nil:
				return nil, nil, fmt.Errorf("row %d, column %d: %w", row.Line, at+1, err)
			case i == 0:
				labels = append(labels, v)
			default:
				byRow.Data = append(byRow.Data, float32(v))
			}
		}
		byRow.Cols++
	}
	if len(labels) == 0 {
		return nil, nil, fmt.Errorf("it has no rows below a header with the column %q: put that row back on top", l.corner)
	}
	return labels, byRow, nil
}

// order returns the row of the file that each row of the matrix is.
func (l layout) order(labels []float64) ([]int, error) {
	rows, order := cmp.Or(l.rows, len(labels)), matrix.Range(0, len(labels))
	if len(labels) != rows*l.repeats {
		return nil, fmt.Errorf("it has %d rows, and the model %d: put back those that were written", len(labels), rows*l.repeats)
	}
	if l.repeats == 1 {
		order = matrix.Rising(labels)
	}
	for row, at := range order {
		switch want := l.first + float64(row%rows)*l.step; {
		case math.Abs(labels[at]-want) < l.step/2:
		case l.repeats > 1:
			return nil, errLagsOutOfOrder
		default:
			return nil, fmt.Errorf("its column %q has %g where %.6g belongs: put back the labels that were written", l.corner, labels[at], want)
		}
	}
	return order, nil
}

var errLagsOutOfOrder = errors.New("its rows are out of order, and their frequencies do not say which lag each is: undo the sorting")
