package score

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"separate/internal/table"
	"separate/internal/times"
)

// drumPrefix marks a percussion key in the pitch column: "drum 36".
const drumPrefix = "drum"

// WriteTable writes the score as a note table that [Read] reads back, part
// after part, with times to a tenth of a millisecond.
func (s *Score) WriteTable(w io.Writer) error {
	out := table.NewWriter(w)
	out.Text("start", "end", "pitch", "part")
	out.EndRow()
	for _, p := range s.Parts {
		for _, n := range p.Notes {
			pitch := strconv.Itoa(n.Pitch)
			if n.Drum {
				pitch = drumPrefix + " " + pitch
			}
			// With three decimals, 1.250 could be read as a thousand and more.
			out.Text(strconv.FormatFloat(n.Start, 'f', 4, 64), strconv.FormatFloat(n.End, 'f', 4, 64), pitch, p.Name)
			out.EndRow()
		}
	}
	return out.Flush()
}

// columns holds the place of each column of a note table, or -1.
type columns struct{ start, end, duration, pitch, part int }

// headings are the names of each column, the most telling first.
var headings = struct{ start, end, duration, pitch, part []string }{
	start:    []string{"start", "onset", "begin", "from", "on", "time"},
	end:      []string{"end", "offset", "stop", "to", "off"},
	duration: []string{"duration", "dur", "length"},
	pitch:    []string{"pitch", "midi", "note", "key"},
	part:     []string{"part", "instrument", "stem", "track", "voice", "staff", "hand", "label", "channel"},
}

// findColumns reads a row as a header, and reports whether it is one. A heading
// counts by its first word, or its last: "Start (s)", "end_time", "note_on".
func findColumns(row table.Row) (c columns, isHeader bool) {
	first, last := map[string]int{}, map[string]int{}
	for i := len(row.Cells) - 1; i >= 0; i-- {
		words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(row.Cells[i])), func(r rune) bool { return !unicode.IsLetter(r) })
		if len(words) > 0 {
			first[strings.TrimSuffix(words[0], "time")], last[words[len(words)-1]] = i, i
		}
	}
	taken := map[int]bool{}
	find := func(names []string) int {
		for _, name := range names {
			for _, places := range []map[string]int{first, last} {
				if i, found := places[name]; found && !taken[i] {
					taken[i] = true
					return i
				}
			}
		}
		return -1
	}
	c.end, c.duration = find(headings.end), find(headings.duration)
	c.start, c.pitch, c.part = find(headings.start), find(headings.pitch), find(headings.part)
	return c, c.start >= 0 && c.pitch >= 0 && max(c.end, c.duration) >= 0
}

// A tableReader turns the rows of a sheet into a score.
type tableReader struct {
	sheet *table.Sheet
	columns
	score Score
	notes int
}

func parseTable(data []byte) (*Score, error) {
	sheet, err := table.ParseSheet(data)
	if err != nil {
		return nil, err
	}
	r, begun := tableReader{sheet: sheet}, false
	for row := range sheet.Rows() {
		if _, err := r.seconds(row.Cell(max(r.start, 0))); err != nil || !begun {
			if c, isHeader := findColumns(row); isHeader {
				r.columns, begun = c, true
				continue
			}
		}
		if !begun && !r.beginWithoutHeader(row) {
			continue // a title
		}
		if r.notes == 0 && !strings.ContainsFunc(strings.Join(row.Cells, ""), unicode.IsDigit) {
			continue // units below the header
		}
		begun = true
		if err := r.add(row); err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
	if !begun {
		return nil, errors.New("this is neither a MIDI file nor a note table with the columns start, end, pitch and part")
	}
	return &r.score, nil
}

// beginWithoutHeader reports whether a row starts with two times and so is a
// note in the usual order of columns, which it then adopts.
func (r *tableReader) beginWithoutHeader(row table.Row) bool {
	for i := range 2 {
		if cell := row.Cell(i); cell == "" || strings.Trim(cell, "0123456789.,:eE+-") != "" {
			return false
		}
	}
	r.columns = columns{start: 0, end: 1, duration: -1, pitch: 2, part: -1}
	if len(row.Cells) > 3 {
		r.part = 3
	}
	return len(row.Cells) > 2
}

func (r *tableReader) add(row table.Row) error {
	n, err := r.note(row)
	if err != nil {
		return err
	}
	name := "notes"
	if r.part >= 0 {
		if name = cleanName(row.Cell(r.part)); name == "" {
			return errors.New("the note has no part; name one in every row")
		}
	}
	i := r.score.Index(name)
	if i < 0 {
		i, r.score.Parts = len(r.score.Parts), append(r.score.Parts, Part{Name: name})
	}
	r.score.Parts[i].Notes = append(r.score.Parts[i].Notes, n)
	switch r.notes++; {
	case i >= MaxParts:
		return errTooManyParts
	case r.notes > MaxNotes:
		return errTooManyNotes
	}
	return nil
}

func (r *tableReader) note(row table.Row) (n Note, err error) {
	if n.Start, err = r.seconds(row.Cell(r.start)); err != nil {
		return n, fmt.Errorf("start: %w; give it in seconds", err)
	}
	name, column, from := "end", r.end, 0.0
	if column < 0 {
		name, column, from = "duration", r.duration, n.Start
	}
	if n.End, err = r.seconds(row.Cell(column)); err != nil {
		return n, fmt.Errorf("%s: %w; give it in seconds", name, err)
	}
	n.End += from

	cell, drum := strings.CutPrefix(strings.ToLower(row.Cell(r.pitch)), drumPrefix)
	if !drum {
		cell = row.Cell(r.pitch)
	}
	if v, err := r.sheet.Number(cell); err == nil { // a spreadsheet may have made it 60,00
		cell = strconv.FormatFloat(v, 'g', -1, 64)
	}
	n.Drum = drum
	n.Pitch, err = ParsePitch(cell)
	return n, cmp.Or(err, n.check())
}

// seconds reads a time such as 83.5, 1:23.5 or 0:01:23.5.
func (r *tableReader) seconds(cell string) (float64, error) {
	if !strings.Contains(cell, ":") {
		return r.sheet.Number(cell)
	}
	seconds, err := times.Parse(strings.Replace(cell, ",", ".", 1))
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a time: %w", cell, err)
	}
	return seconds, nil
}
