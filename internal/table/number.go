package table

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

// Numbers with the one decimal mark, and perhaps the other mark, spaces or
// apostrophes between their thousands.
var (
	withPoint = regexp.MustCompile(`^[-+]?(([1-9]\d{0,2}([, '’]\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$`)
	withComma = regexp.MustCompile(`^[-+]?(([1-9]\d{0,2}([. '’]\d{3})+|\d+)(,\d+)?|,\d+)([eE][-+]?\d+)?$`)

	fromPoint = strings.NewReplacer(",", "", " ", "", "'", "", "’", "")
	fromComma = strings.NewReplacer(".", "", " ", "", "'", "", "’", "", ",", ".")
)

// Number returns the finite number in a cell of the sheet. Whether 1,234 and
// 1.234 have a decimal mark or a thousands mark follows from the sheet's other
// cells. The error is a phrase such as `"n/a" is not a number`.
func (s *Sheet) Number(cell string) (float64, error) { return s.number(cell, 64) }

func (s *Sheet) number(cell string, bits int) (float64, error) {
	if cell == "" {
		return 0, errors.New("the cell is empty")
	}
	text := cell
	if !isPlain(cell) || s.marks&comma != 0 || s.marks == 0 && s.separator == ';' {
		var err error
		if text, err = s.respell(cell); err != nil {
			return 0, err
		}
	}
	v, err := strconv.ParseFloat(text, bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s is too large", quote(cell))
	case err != nil:
		return 0, fmt.Errorf("%s is not a number", quote(cell))
	}
	return v, nil
}

// respell returns a cell's number as Go spells it, or "" if it has none.
func (s *Sheet) respell(cell string) (string, error) {
	text := fold(cell)
	mark := readings(text)
	if mark == point|comma && strings.ContainsAny(text, ".,") {
		switch {
		case s.marks == point || s.marks == comma:
			mark = s.marks
		case s.marks == 0 && s.separator == ';' && !strings.Contains(text, "."): // the separator of the countries with a decimal comma
			mark = comma
		default:
			return "", fmt.Errorf("%s may have a decimal mark or a thousands mark; save the table with commas between the cells, decimal points and no thousands marks", quote(cell))
		}
	}
	switch mark {
	case 0:
		return "", nil
	case comma:
		return fromComma.Replace(text), nil
	}
	return fromPoint.Replace(text), nil
}

// fold replaces full-width digits, no-break spaces and the typographic minus.
func fold(cell string) string {
	if strings.ContainsAny(cell, "⁰¹²³⁴⁵⁶⁷⁸⁹") { // 10² is not 102
		return cell
	}
	return strings.ReplaceAll(norm.NFKC.String(cell), "−", "-")
}

// readings returns the decimal marks under which text is a number.
func readings(text string) (m marks) {
	if withPoint.MatchString(text) {
		m |= point
	}
	if withComma.MatchString(text) {
		m |= comma
	}
	return m
}

// decimalMark returns the decimal mark that a cell proves, if any.
func decimalMark(cell string) marks {
	if isPlain(cell) {
		// The common case, without the patterns. A date such as 1.2.2024 proves nothing.
		whole, fraction, found := strings.Cut(cell, ".")
		if !found || strings.Contains(fraction, ".") {
			return 0
		}
		if len(fraction) != 3 || whole == "0" {
			return point
		}
	}
	if m := readings(fold(cell)); m != point|comma {
		return m
	}
	return 0
}

// isPlain reports whether a cell has only the characters of a number as
// programs write it.
func isPlain(cell string) bool {
	for i := range len(cell) {
		if c := cell[i]; (c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return false
		}
	}
	return true
}

func isNumber(cell string) bool { return readings(fold(cell)) != 0 }

// quote returns the start of a cell, fit for a one-line message.
func quote(cell string) string {
	const most = 40
	if start := fmt.Sprintf("%.*s", most, cell); len(start) < len(cell) {
		cell = start + "…"
	}
	return strconv.Quote(cell)
}
