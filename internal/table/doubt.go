package table

import (
	"fmt"
	"math"
	"regexp"

	"separate/nmf"
)

func (t *Table) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

var total = regexp.MustCompile(`(?i)^((grand )?totals?|sum):?$`)

// withoutTotal drops a last row that is both called a total and is one. byRow
// has a column for each row.
func (t *Table) withoutTotal(byRow *nmf.Matrix) *nmf.Matrix {
	last := byRow.Cols - 1
	if t.Rows == nil || last < 2 || !total.MatchString(t.Rows[last]) {
		return byRow
	}
	for i := range byRow.Rows {
		sum := 0.0
		for j := range last {
			sum += byRow.At(i, j)
		}
		if math.Abs(sum-byRow.At(i, last)) > 0.02*sum { // cells may be rounded
			return byRow
		}
	}
	t.warn("the last row, %s, is the sum of the others and is left out", quote(t.Rows[last]))
	t.Rows = t.Rows[:last]
	return byRow.Slice(0, last)
}

// doubtLabels warns of values that look like labels. In a table of points, of
// up to three columns, a first column in even steps is usual.
func (t *Table) doubtLabels(byRow *nmf.Matrix, layout Layout) {
	if t.Columns == nil && layout.Header == Auto && startsWithScale(byRow) {
		t.warn("the first row is read as values; if it names the columns, add --header yes")
	}
	if t.Rows == nil && layout.Labels == Auto && t.Values.Cols > 3 && startsWithScale(t.Values) {
		t.warn("the first column is read as values; if it names the rows, add --labels yes")
	}
}

func startsWithScale(m *nmf.Matrix) bool {
	return m.Cols > 1 && isScale(m.Col(0)) && !isScale(m.Col(1))
}

// isScale reports whether values go in even steps, as wavelengths or serial numbers do.
func isScale(x []float32) bool {
	if len(x) < 3 {
		return false
	}
	step := float64(x[len(x)-1]-x[0]) / float64(len(x)-1)
	for i, v := range x[1:] {
		if math.Abs(float64(v-x[i])-step) >= 0.1*math.Abs(step) {
			return false
		}
	}
	return true
}
