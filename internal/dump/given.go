package dump

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"separate/internal/lookup"
	"separate/internal/mask"
	"separate/internal/recipe"
	"separate/internal/table"
	"separate/matrix"
)

// A Factor is a W or an H that the user gives.
type Factor struct {
	Values   *matrix.Matrix
	Hz       []float64    // the frequencies of W's rows, or of each lag's, if the table has them
	Labels   table.Labels // of Values, but for the components'
	Warnings []string
}

// ReadFactor reads W or H from a table or a NumPy file. A table with a row for
// each time, as activations.csv has, is turned to rank × frames. An error
// starts with the path.
func ReadFactor(path string) (Factor, error) {
	t, err := table.ReadFile(path, table.Layout{})
	if err != nil {
		return Factor{}, fileError(path, err)
	}
	f, err := factorOf(t, strings.EqualFold(t.Corner, frequencyLabel))
	return f, fileError(path, err)
}

// factorOf puts the components in the order of their numbers, and rows of
// frequencies or times in the order of those.
func factorOf(t *table.Table, byFrequency bool) (Factor, error) {
	f, byTime := Factor{Values: t.Values, Labels: t.Labels, Warnings: t.Warnings}, strings.EqualFold(t.Corner, timeLabel)
	for _, name := range t.Columns {
		if strings.EqualFold(name, frequencyLabel) || strings.EqualFold(name, timeLabel) {
			return f, fmt.Errorf("the column %q labels the rows: make it the first", name)
		}
	}
	if order := componentOrder(t.Columns); order != nil {
		f.Values = f.Values.PickCols(order)
	}
	if order := componentOrder(t.Rows); order != nil {
		f.Values = f.Values.PickRows(order)
	}
	if !byFrequency && !byTime {
		return f, nil
	}
	labels, err := t.RowNumbers()
	if err != nil {
		return f, fmt.Errorf("the first column must hold frequencies in Hz, or times in seconds: %w", err)
	}
	if len(labels) < 2 && !byTime {
		return f, nil // no spectrum has one row
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(labels)))
	if len(distinct) == len(labels) || byTime {
		f.Values, f.Labels.Rows = f.Values.PickRows(matrix.Rising(labels)), matrix.Pick(t.Rows, matrix.Rising(labels))
	} else if len(distinct) < 2 || !slices.Equal(labels, slices.Repeat(distinct, len(labels)/len(distinct))) {
		return f, errLagsOutOfOrder
	}
	if byTime {
		f.Values, f.Labels = f.Values.Transposed(), table.Labels{}
	} else {
		f.Hz = distinct
	}
	return f, nil
}

// componentOrder returns the places of component1, component2 and so on, or nil if there are other names.
func componentOrder(names []string) []int {
	var numbers []int
	for _, name := range names {
		digits, isComponent := strings.CutPrefix(strings.ToLower(name), componentLabel)
		if n, err := strconv.Atoi(digits); isComponent && err == nil {
			numbers = append(numbers, n)
		}
	}
	if numbers == nil || len(numbers) < len(names) {
		return nil
	}
	return matrix.Rising(numbers)
}

// ReadTemplates reads a table like templates.csv as an example without a name.
// If stem is not empty, it takes only the templates of that stem, which the
// run.json beside the table lists. An error starts with a path.
func ReadTemplates(path, stem string) (e recipe.Example, _ error) {
	t, err := table.ReadFile(path, table.Layout{Labels: table.Yes})
	if err != nil {
		return e, fileError(path, err)
	}
	f, err := factorOf(t, true)
	if err == nil && len(f.Hz) == 0 {
		err = fmt.Errorf("it has no column of frequencies: give the %s of an earlier run", TemplatesFile)
	}
	if err != nil {
		return e, fileError(path, err)
	}
	e.W, e.Hz = matrix.New(len(f.Hz), f.Values.Cols), f.Hz
	for c := range e.W.Cols {
		for row, w := range f.Values.Col(c) { // any lags are added up
			e.W.Col(c)[row%e.W.Rows] += w
		}
	}
	r, err := ReadRun(filepath.Join(filepath.Dir(path), RunFile))
	if err != nil || r.Model.Rank != e.W.Cols {
		if stem == "" {
			return e, nil
		}
		return e, fmt.Errorf("%s: there is no %s beside it that says which templates are in %q: take them all", path, RunFile, stem)
	}
	if r.Model.Power > 0 {
		mask.Raise(e.W.Data, 1/r.Model.Power)
	}
	if stem == "" {
		return e, nil
	}
	found, err := lookup.Find(r, stem)
	if err != nil {
		return e, fmt.Errorf("%s: %w", path, err)
	}
	e.W = e.W.PickCols(found.Components)
	return e, nil
}
