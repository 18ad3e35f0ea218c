package table

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A Choice answers a question about a sheet, or leaves it to the reader.
type Choice int

// The choices.
const (
	Auto Choice = iota
	Yes
	No
)

// A Layout says which cells of a sheet are not values. The zero value finds out,
// and fails with a [Doubt] where the sheet does not tell.
type Layout struct {
	Header Choice // the first row, below any titles, names the columns
	Labels Choice // the first column names the rows
	Totals Choice // rows and columns that look like sums of the others are sums, and left out
}

// A plan says where the parts of a table are in a sheet.
type plan struct {
	header  Row   // no cells if there is none
	first   int   // the line of the first row of values
	width   int   // cells in a row
	label   int   // the column of row labels, or -1
	values  []int // the columns of values
	ignored []int // other columns of text
}

var errNoNumbers = errors.New("it holds no table of numbers; give CSV, TSV or .npy")

// plan finds the table in the top rows of the sheet.
func (s *Sheet) plan(layout Layout) (*plan, error) {
	var rows []Row
	cells := 0
	for row := range s.Rows() {
		rows = append(rows, row)
		if cells += len(row.Cells); len(rows) == sampleRows || len(rows) > 8 && cells > 1<<16 {
			break
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("the file is empty")
	}
	header, body := splitHeader(rows, layout.Header)
	if len(body) == 0 {
		return nil, errNoNumbers
	}
	p := &plan{header: header, first: body[0].Line, width: usualWidth(body), label: -1}
	p.alignHeader(body)
	p.sortColumns(body, layout.Labels)
	if len(p.values) == 0 {
		return nil, errNoNumbers
	}
	return p, nil
}

// usualWidth returns the commonest number of cells in a row with a number, the
// greater in a tie.
func usualWidth(rows []Row) int {
	votes, width := map[int]int{}, 0
	for _, row := range rows {
		n := len(row.Cells)
		if slices.ContainsFunc(row.Cells, isNumber) {
			votes[n]++
		}
		if votes[n] > votes[width] || votes[n] == votes[width] && n > width {
			width = n
		}
	}
	return width
}

// splitHeader returns the header, if there is one, and the rows of values.
// Titles are dropped, but never a row below the header.
func splitHeader(rows []Row, choice Choice) (header Row, body []Row) {
	width := usualWidth(rows)
	hasNumber := func(r Row) bool { return slices.ContainsFunc(r.Cells, isNumber) }
	full := slices.IndexFunc(rows, func(r Row) bool { return hasNumber(r) && len(r.Cells) >= width })
	if full < 0 {
		return Row{}, nil
	}
	// The header is the fullest row of text above the first full row with a number.
	at, most := -1, 0
	for i, row := range rows[:full] {
		filled := count(row.Cells, isFilled)
		if !hasNumber(row) && filled > most && len(row.Cells) >= max(width-1, min(width, 2)) {
			at, most = i, filled
		}
	}
	first := slices.IndexFunc(rows, hasNumber)
	switch {
	case at >= 0 && choice == No:
		return Row{}, rows[min(at, first):]
	case at >= 0 && (most >= width-1 || !namesColumns(rows[full])):
		return rows[at], rows[at+1:]
	case choice == Yes || choice == Auto && namesColumns(rows[full]):
		return rows[full], rows[full+1:]
	}
	return Row{}, rows[first:]
}

func isFilled(cell string) bool { return cell != "" }

// namesColumns reports whether a row with numbers in it is a header all the
// same: it starts with the name of an index, or counts from an empty corner.
func namesColumns(row Row) bool {
	return namesIndex(row.Cells[0]) || row.Cells[0] == "" && counts(row.Cells[1:])
}

// namesIndex reports whether a column of this name labels the rows even where
// it holds numbers.
func namesIndex(name string) bool {
	switch strings.ToLower(name) {
	case "hz", "seconds", "row", "component", "id", "index", "name", "label", "year", "unnamed: 0":
		return true
	}
	return false
}

// counts reports whether the cells are 0, 1, 2 and so on, or 1, 2, 3.
func counts(cells []string) bool {
	numbers := Numbers(0, len(cells)+1)
	return slices.Equal(cells, numbers[:len(cells)]) || slices.Equal(cells, numbers[1:])
}

// alignHeader puts each name above its column: NumPy starts its header with
// "#", and R gives the column of labels no cell.
func (p *plan) alignHeader(body []Row) {
	names := p.header.Cells
	if len(names) == 0 {
		return
	}
	if names[0] == "#" && len(names) > p.width {
		names = names[1:]
	}
	names[0] = strings.TrimPrefix(names[0], "# ")
	if first := column(body, 0); len(names) == p.width-1 && names[0] != "" && (isText(first) || counts(first)) {
		names = slices.Insert(names, 0, "")
	}
	p.header.Cells, p.width = names, max(p.width, len(names))
}

// amount matches a number with a unit, or what programs write for a missing
// one. A column of these is a mistake to point at, not text.
var amount = regexp.MustCompile(`(?i)^(\p{Sc}? ?[-\d.,]*\d ?[\pL\p{Sc}%°/]*|#?n/?a|nan|null|-?inf|#.*[!?])$`)

// sortColumns decides which columns are values, labels and other text.
func (p *plan) sortColumns(body []Row, labels Choice) {
	left := true // no column with something in it yet
	for j := range p.width {
		cells, name := column(body, j), p.header.Cell(j)
		filled := slices.ContainsFunc(cells, isFilled)
		if !filled && name == "" {
			continue
		}
		index := isText(cells) || namesIndex(name) || name == "" && len(p.header.Cells) > j
		prose := filled && !slices.ContainsFunc(cells, func(c string) bool { return isNumber(c) || amount.MatchString(c) })
		switch {
		case left && (labels == Yes || labels == Auto && index):
			p.label = j
		case !prose:
			p.values = append(p.values, j)
		case p.label < 0 && labels == Auto:
			p.label = j
		default:
			p.ignored = append(p.ignored, j)
		}
		left = false
	}
}

func column(rows []Row, j int) []string {
	cells := make([]string, len(rows))
	for i, row := range rows {
		cells[i] = row.Cell(j)
	}
	return cells
}

// isText reports whether most of the filled cells are not numbers.
func isText(cells []string) bool { return 2*count(cells, isNumber) < count(cells, isFilled) }
