package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"separate/matrix"
)

// A Doubt is a row or a column of numbers that may not be values.
type Doubt struct {
	Cause   string
	Setting string // the field of Layout that settles it, in lower case
}

func (d Doubt) Error() string { return d.Cause + "; remove it if so, or else use .npy" }

var (
	sumName   = regexp.MustCompile(`(?i)^(grand |row |column |sub-?)?(totals?|sums?|summe|gesamt|totale|mean|average):?$`)
	labelName = regexp.MustCompile(`(?i:(^|[\W_])(ids?|index|code|no|nr|year|date|#)\.?$)|\p{Ll}I[dD]$`)
)

// A side is the rows of a table or its columns, each as a column of values.
type side struct {
	values *matrix.Matrix
	names  []string // nil if there are none
	place  func(int) string
}

func (s side) name(i int) string { return Row{Cells: s.names}.Cell(i) }

// isSum reports whether line i is named as a total, or lies at an end and is the sum of the others.
func (s side) isSum(i int) bool {
	isSum := (i == 0 || i == s.values.Cols-1) && min(s.values.Rows, s.values.Cols) > 2 && slices.Max(s.values.Col(i)) > 0
	for k := 0; isSum && k < s.values.Rows; k++ {
		rest := -2 * s.values.At(k, i)
		for j := range s.values.Cols {
			rest += s.values.At(k, j)
		}
		isSum = math.Abs(rest) <= 0.002*s.values.At(k, i) // cells may be rounded
	}
	return isSum || sumName.MatchString(s.name(i))
}

// labels reports whether line i could be labels: numbers that all differ and,
// unlike their neighbours, are years, or go in steps, or are of another size or kind.
func (s side) labels(i int, mayBeX bool) bool {
	x := s.values.Col(i)
	if s.values.Cols < 2 || len(x) < 2 || len(slices.Compact(slices.Sorted(slices.Values(x)))) < len(x) {
		return false
	}
	next := s.values.Col(max(i-1, 1-i))
	counted := all(x, isWhole) || !mayBeX
	return all(x, isYear) && !all(next, isYear) || counted && steps(x) && !steps(next) ||
		all(x, isWhole) && len(x) > 2 && (slices.Min(x) > 10*slices.Max(next) || slices.IsSorted(x) && count(next, isWhole) == 0)
}

func isWhole(v float32) bool { return v == float32(int64(v)) }
func isYear(v float32) bool  { return isWhole(v) && v > 1800 && v < 2100 }

func all(x []float32, is func(float32) bool) bool { return count(x, is) == len(x) }

// steps reports whether values go one way for longer than chance has it, or in even steps.
func steps(x []float32) bool {
	const byChance = 5
	for i := 2; i < len(x); i++ {
		if a, b := x[i-1]-x[i-2], x[i]-x[i-1]; cmp.Compare(a, 0) != cmp.Compare(b, 0) || len(x) <= byChance && math.Abs(float64(b/a)-1) > 0.1 {
			return false
		}
	}
	return len(x) > 2
}

// doubt reports the first Doubt about labels that the layout leaves.
func doubt(rows, cols side, layout Layout) error {
	if layout.Header == Auto && cols.names == nil && (rows.labels(0, false) || len(rows.names) > 1 && rows.names[0] == "") {
		return Doubt{rows.place(0) + " could name the columns", "header"}
	}
	for j := 0; layout.Labels == Auto && rows.name(0) != firstComponent && j < cols.values.Cols; j++ {
		atEnd, points := j == 0 || j == cols.values.Cols-1 && j > 2, cols.values.Cols <= 3 // whose x often goes in steps
		if labelName.MatchString(cols.name(j)) || rows.names == nil && atEnd && cols.labels(j, points) {
			return Doubt{cols.place(j) + " could label the rows", "labels"}
		}
	}
	return nil
}

// firstComponent marks a factor that we wrote. Its other side has been settled as its table's.
const firstComponent = "component1"

// withoutSums returns the lines that are values.
func (s side) withoutSums(other side, totals Choice) (kept []int, _ error) {
	for i := range s.values.Cols {
		if totals == No || other.name(0) == firstComponent || s.values.Cols == 1 || !s.isSum(i) {
			kept = append(kept, i)
		} else if totals == Auto || kept == nil && i == s.values.Cols-1 {
			return nil, Doubt{s.place(i) + " could be a total of the others", "totals"}
		}
	}
	return kept, nil
}
