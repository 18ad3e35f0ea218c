package tablejob

import (
	"fmt"
	"strings"

	"separate/internal/table"
)

// lineUp puts the rows of a given W, and the columns of a given H, in the table's order.
func (j *Job) lineUp(s *Settings) error {
	rows := j.Rows
	if rows == nil {
		rows = table.Numbers(1, j.Values.Rows)
	}
	order, err := orderOf(s.WRows, rows, "W has the row")
	if order != nil {
		s.Fit.W = s.Fit.W.PickRows(order)
	}
	if err != nil {
		return err
	}
	if order, err = orderOf(s.HColumns, j.Columns, "H has the column"); order != nil {
		s.Fit.H = s.Fit.H.PickCols(order)
	}
	return err
}

// orderOf returns where each wanted name is among the given ones, or nil where
// places count: if names repeat or are missing, and none says otherwise.
func orderOf(given, wanted []string, what string) (order []int, err error) {
	places := map[string]int{}
	for i, name := range given {
		places[strings.ToLower(name)] = i
	}
	if len(given) != len(wanted) || len(places) < len(given) {
		return nil, nil
	}
	for i, name := range wanted {
		at, found := places[strings.ToLower(name)]
		if delete(places, strings.ToLower(name)); found {
			order = append(order, at)
		}
		if found && at != i && err == nil {
			err = fmt.Errorf("the given %s %q in another place than the table, and other names besides: give both the same names", what, name)
		}
	}
	if len(order) < len(wanted) {
		return nil, err
	}
	return order, nil
}
