package dump

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"separate"
	"separate/internal/mask"
	"separate/internal/matrix"
	"separate/internal/table"
)

// ReadTemplates reads a table like templates.csv as an example without a name.
// If stem is not empty, it takes only the templates of that stem, which the
// run.json beside the table lists. An error starts with a path.
func ReadTemplates(path, stem string) (separate.Example, error) {
	t, err := readTable(path, table.Layout{Labels: table.Yes})
	if err != nil {
		return separate.Example{}, err
	}
	e, err := exampleOf(t)
	if err != nil {
		return e, fileError(path, err)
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
	if stem != "" {
		m := r.model()
		index, err := m.StemNamed(stem)
		if err != nil {
			return e, fileError(path, err)
		}
		e.W = e.W.PickCols(m.Components(index))
	}
	return e, nil
}

// exampleOf takes the frequencies from the row labels. Where they start again,
// the rows are those of the next lag, and are added to the first.
func exampleOf(t *table.Table) (e separate.Example, err error) {
	if len(t.Rows) == 0 || strings.EqualFold(t.Corner, timeLabel) {
		return e, fmt.Errorf("it has no column of frequencies: give the %s of an earlier run", TemplatesFile)
	}
	bins := len(t.Rows)
	if again := slices.Index(t.Rows[1:], t.Rows[0]) + 1; again > 0 && bins%again == 0 {
		bins = again
	}
	for _, label := range t.Rows[:bins] {
		hz, err := strconv.ParseFloat(strings.Replace(label, ",", ".", 1), 64)
		if err != nil {
			return e, fmt.Errorf("the first column must hold frequencies in Hz, not %q", label)
		}
		e.Hz = append(e.Hz, hz)
	}
	e.W = matrix.New(bins, t.Values.Cols)
	for c := range e.W.Cols {
		for row, w := range t.Values.Col(c) {
			e.W.Col(c)[row%bins] += w
		}
	}
	return e, nil
}
