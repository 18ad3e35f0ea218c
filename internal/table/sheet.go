package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// A Row is a row of a sheet that has something in it.
type Row struct {
	Line  int      // of the file, from 1
	Cells []string // without the spaces around them, up to the last that is not empty
}

// Cell returns cell i, counted from 0, or "" outside the row.
func (r Row) Cell(i int) string {
	if i < 0 || i >= len(r.Cells) {
		return ""
	}
	return r.Cells[i]
}

// A Sheet is text in rows and columns.
type Sheet struct {
	text      string
	separator rune
	marks     marks // the decimal marks that some cell proves
}

// ParseSheet reads text whose cells are separated by commas, semicolons, tabs
// or spaces. The text is UTF-8, or UTF-16 with a byte order mark.
func ParseSheet(data []byte) (*Sheet, error) {
	s, err := newSheet(data)
	if err == nil {
		s.findMarks(0, nil)
	}
	return s, err
}

// findMarks learns the decimal marks from a line on, in some columns or, for nil, in all.
func (s *Sheet) findMarks(first int, columns []int) {
	if s.separator == ',' && !strings.Contains(s.text, `"`) {
		return // no cell has a comma
	}
	for row := range s.Rows() {
		for j, cell := range row.Cells {
			if _, found := slices.BinarySearch(columns, j); row.Line >= first && (found || columns == nil) {
				s.marks |= decimalMark(cell)
			}
		}
	}
}

// newSheet leaves the decimal marks to be found.
func newSheet(data []byte) (*Sheet, error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	if start := string(data[:min(4, len(data))]); start == "PK\x03\x04" || start == "\xd0\xcf\x11\xe0" {
		return nil, errors.New("this is a workbook or an archive; save the table in it as CSV")
	}
	data, _, err := transform.Bytes(encoding.BOMOverride(encoding.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	if bytes.Count(data[:min(len(data), 1024)], []byte{0}) >= 8 {
		return nil, errors.New("this is not a text file; save the table as CSV in UTF-8")
	}
	s := &Sheet{text: strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")}
	s.separator = findSeparator(s.text)
	return s, s.checkSize()
}

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB; use a part of it", MaxBytes>>20)

func (s *Sheet) checkSize() error {
	if s.separator != ' ' && strings.Count(s.text, string(s.separator)) > 2*MaxCells {
		return errTooManyCells
	}
	number := 0
	for line := range strings.Lines(s.text) {
		number++
		if strings.Count(line, string(s.separator)) > MaxColumns {
			return fmt.Errorf("line %d has more than the limit of %d columns; save the table as .npy", number, MaxColumns)
		}
	}
	return nil
}

// Separator returns the character between cells.
func (s *Sheet) Separator() rune { return s.separator }

// Rows yields the [Sheet.Lines] that are no comments.
func (s *Sheet) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		s.Lines()(func(row Row, isComment bool) bool { return isComment || yield(row) })
	}
}

// Lines yields the rows that are not empty, titles and header included, and
// whether each holds only a "# comment", a code fence or Excel's "sep=" hint.
// Text is in Unicode's composed form, without the apostrophe that keeps a
// spreadsheet from taking it for a formula.
func (s *Sheet) Lines() iter.Seq2[Row, bool] {
	return func(yield func(Row, bool) bool) {
		r := csv.NewReader(strings.NewReader(s.text))
		r.Comma, r.FieldsPerRecord, r.LazyQuotes = s.separator, -1, true
		r.TrimLeadingSpace = s.separator != '\t' // it would swallow empty cells between tabs
		for {
			cells, err := r.Read()
			if err != nil { // with these settings, only at the end
				return
			}
			line, _ := r.FieldPos(0)
			if cells = tidy(cells); len(cells) > 0 && !yield(Row{line, cells}, len(cells) == 1 && aside.MatchString(cells[0])) {
				return
			}
		}
	}
}

var aside = regexp.MustCompile("^(# |```|sep=.?$)")

func tidy(cells []string) []string {
	used := 0
	for i, cell := range cells {
		if !isPlain(cell) {
			cells[i] = unguard(norm.NFC.String(strings.TrimFunc(cell, isBlank)))
		}
		if cells[i] != "" {
			used = i + 1
		}
	}
	return cells[:used]
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == 0 }

// findSeparator returns the separator that splits most lines at the top of the
// text, and uncovers most numbers. Commas lose a tie since they may be decimal
// marks, and spaces count only where nothing else splits the lines.
func findSeparator(text string) rune {
	top := text[:min(len(text), 1<<18)]
	best, most := ',', 0
	for _, separator := range "\t;, " {
		if separator == ' ' && most > 0 {
			break
		}
		if score := (&Sheet{text: top, separator: separator}).score(); score > most {
			best, most = separator, score
		}
	}
	return best
}

// score counts the split rows and their numbers. It is 0 where the separator
// splits few rows, and none into numbers.
func (s *Sheet) score() int {
	rows, split, numbers := 0, 0, 0
	for row := range s.Rows() {
		if rows++; rows > sampleRows {
			break
		}
		if len(row.Cells) > 1 {
			split++
			numbers += count(row.Cells, isNumber)
		}
	}
	if numbers == 0 && 2*split <= rows {
		return 0
	}
	return split + numbers
}

// sampleRows is how many rows from the top decide how a sheet is laid out.
const sampleRows = 200

func count[T any](cells []T, is func(T) bool) int {
	n := 0
	for _, cell := range cells {
		if is(cell) {
			n++
		}
	}
	return n
}
