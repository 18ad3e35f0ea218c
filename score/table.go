package score

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"separate/internal/pitch"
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
			key := strconv.Itoa(n.Pitch)
			if n.Drum {
				key = drumPrefix + " " + key
			}
			// With three decimals, 1.250 could be read as a thousand and more.
			out.Text(strconv.FormatFloat(n.Start, 'f', 4, 64), strconv.FormatFloat(n.End, 'f', 4, 64), key, p.Name)
			out.EndRow()
		}
	}
	return out.Flush()
}

// A tableReader turns the rows of a sheet into a score.
type tableReader struct {
	sheet *table.Sheet
	columns
	header []string // nil if there is none
	loose  bool     // the header is a single cell that was split
	begun  bool
	score  Score

	inSamples bool      // of the last note, as for a Part
	lengths   []float64 // of the notes whose times have no unit and might not be seconds
	tuned     []bool    // for each pitch far from a whole number, whether it is a note's frequency
}

func parseTable(data []byte) (*Score, error) {
	sheet, err := table.ParseSheet(data)
	if err != nil {
		return nil, err
	}
	r := tableReader{sheet: sheet}
	for row, isComment := range sheet.Lines() {
		if r.readHeader(row.Cells) || isComment || r.readUnits(row.Cells) {
			continue
		}
		if r.loose && r.score.Parts == nil && len(filled(row.Cells)) != len(r.header) { // it was a sentence
			r.header, r.begun = nil, false
		}
		if !r.begun && !r.beginWithoutHeader(row.Cells) {
			continue // a title
		}
		if err := r.add(row); err != nil {
			return nil, r.advised(fmt.Errorf("line %d: %w", row.Line, err))
		}
	}
	if !r.begun {
		return nil, errors.New("this is neither a MIDI file nor a note table with the columns start, end, pitch and part")
	}
	return &r.score, r.advised(r.doubt())
}

// advised adds to an error what a table without a header is taken for.
func (r *tableReader) advised(err error) error {
	if err == nil || r.header != nil {
		return err
	}
	return fmt.Errorf("%w. With no header that names them, columns 1 to 4 are read as start, end, pitch and part: "+
		"if they are others, add one such as start,hz,duration or start,end,pitch,velocity", err)
}

// readHeader reports whether a row is a header, and adopts it.
func (r *tableReader) readHeader(cells []string) bool {
	if r.begun && isTime(table.Row{Cells: cells}.Cell(r.columns[start].at)) {
		return false
	}
	loose := len(cells) == 1
	if loose { // a comment, or a header typed with another separator than the rows have
		separator := cmp.Or(anySeparator.FindString(cells[0]), " ")
		cells = strings.Split(strings.TrimLeft(cells[0], "#% "), separator)
	} else if cells[0] == "#" && r.sheet.Separator() == ' ' {
		cells = cells[1:]
	}
	c, isHeader := findColumns(cells)
	if isHeader = isHeader && (!loose || !r.begun); isHeader {
		r.columns, r.header, r.loose, r.begun = c, cells, loose, true
	}
	return isHeader
}

// readUnits reports whether a row is the units below a header, and adopts them.
func (r *tableReader) readUnits(cells []string) bool {
	if r.header == nil || r.score.Parts != nil || strings.ContainsAny(strings.Join(cells, ""), "0123456789") {
		return false
	}
	for kind := range r.columns {
		if c := &r.columns[kind]; c.at >= 0 && c.at < len(cells) {
			c.describe(cells[c.at])
		}
	}
	return true
}

var (
	anySeparator = regexp.MustCompile("[,;\t]")
	// asWritten matches a time as WriteTable writes it.
	asWritten = regexp.MustCompile(`\.\d{4}$`)
)

func isTime(cell string) bool {
	return strings.ContainsAny(cell, "0123456789") && strings.Trim(cell, "0123456789.,:eE+- ") == ""
}

// filled returns the places of the cells that are not empty.
func filled(cells []string) (places []int) {
	for i, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			places = append(places, i)
		}
	}
	return places
}

// beginWithoutHeader reports whether a row has two numbers among its first
// three cells, and so is no title but a note in the usual order of columns.
func (r *tableReader) beginWithoutHeader(cells []string) bool {
	places, numbers := append(filled(cells), -1), 0
	if len(places) < 4 {
		return false
	}
	for _, at := range places[:3] {
		if isTime(cells[at]) {
			numbers++
		}
	}
	r.columns = columns{start: {at: places[0]}, end: {at: places[1]}, duration: {at: -1}, pitches: {at: places[2]}, part: {at: places[3]}}
	r.begun = numbers >= 2
	return r.begun
}

// aligned returns a row with its cells under their headings, where tabs that
// only line the columns up have made empty cells between them.
func (r *tableReader) aligned(row table.Row) table.Row {
	if len(row.Cells) <= len(r.header) || r.header == nil {
		return row
	}
	from, to, cells := filled(row.Cells), filled(r.header), make([]string, len(r.header))
	if len(from) != len(to) {
		return row
	}
	for i := range from {
		cells[to[i]] = row.Cells[from[i]]
	}
	return table.Row{Cells: cells}
}

func (r *tableReader) add(row table.Row) error {
	row = r.aligned(row)
	n, err := r.note(row)
	if err != nil {
		return err
	}
	name := "notes"
	if at := r.columns[part].at; at >= 0 {
		if name = cleanName(row.Cell(at)); name == "" {
			return errors.New("the note has no part; name one in every row")
		}
		const channels = 16
		if v, err := r.sheet.Number(name); err == nil && r.header == nil && (v > channels || v != math.Trunc(v)) {
			return fmt.Errorf("%.40q in column 4 may be a part or a velocity", name)
		}
	}
	i := r.score.Index(name)
	if i < 0 && !asWritten.MatchString(row.Cell(r.columns[start].at)) { // in a table of ours, each spelling is a stem
		i = slices.IndexFunc(r.score.Parts, func(p Part) bool { return samePart(p.Name, name) })
	}
	if i < 0 {
		i, r.score.Parts = len(r.score.Parts), append(r.score.Parts, Part{Name: name, inSamples: r.inSamples})
	}
	r.score.Parts[i].Notes = append(r.score.Parts[i].Notes, n)
	switch {
	case i >= MaxParts:
		return errTooManyParts
	case r.score.Len() > MaxNotes:
		return errTooManyNotes
	}
	return nil
}

// samePart reports whether two names differ only as typing does: in letter case, in width, or by a full stop.
func samePart(a, b string) bool {
	plain := func(name string) string { return strings.TrimSuffix(width.Fold.String(name), ".") }
	return strings.EqualFold(plain(a), plain(b))
}

const otherUnits = "if the times are not in seconds, name the columns start_ms and end_ms, or start_samples_44100 and end_samples_44100"

func (r *tableReader) note(row table.Row) (n Note, err error) {
	var times [2]float64
	for i, kind := range []int{start, r.finish()} {
		perSecond, isNominal, err := r.perSecond(kind)
		if err != nil {
			return n, err
		}
		cell := row.Cell(r.columns[kind].at)
		if times[i], err = r.seconds(cell); err != nil {
			return n, fmt.Errorf("%s: %w", headings[kind][0], err)
		}
		if !strings.Contains(cell, ":") {
			times[i], r.inSamples = times[i]/perSecond, isNominal
		}
	}
	if n.Start, n.End = times[0], times[1]; r.finish() == duration {
		n.End += n.Start
	}
	if r.columns[start].unit+r.columns[r.finish()].unit == unstated {
		if n.End > MaxSeconds {
			return n, fmt.Errorf("a note ends at %g s, past the limit of %d hours; %s", n.End, MaxSeconds/3600, otherUnits)
		}
		if cell := row.Cell(r.columns[start].at); !asWritten.MatchString(cell) && !strings.Contains(cell, ":") {
			r.lengths = append(r.lengths, n.End-n.Start)
		}
	}
	n.Pitch, n.Drum, err = r.pitch(row.Cell(r.columns[pitches].at))
	return n, cmp.Or(err, n.check())
}

const inHertz = "if the pitches are frequencies, name their column hz"

func (r *tableReader) pitch(cell string) (key int, drum bool, err error) {
	const lowest = 12 // C0, below every instrument
	if number, found := strings.CutPrefix(strings.ToLower(cell), drumPrefix); found {
		cell, drum = number, true
	}
	v, err := r.sheet.Number(strings.TrimSpace(cell)) // a spreadsheet may have made it 60,00
	switch asHertz := pitch.MIDI(v); {
	case err != nil:
		key, err = ParsePitch(cell)
		return key, drum, err
	case drum:
	case r.columns[pitches].unit == hertz:
		if v = asHertz; !(v >= -0.5 && v < 127.5) {
			return 0, false, fmt.Errorf("%.40q Hz is not a pitch; give one from 8 to 12,900 Hz", cell)
		}
	case v >= 127.5:
		return 0, false, fmt.Errorf("%.40q is not a pitch from 0 to 127; %s", cell, inHertz)
	case v < lowest && r.header == nil:
		return 0, false, fmt.Errorf("%.40q in column 3 is too low for a pitch", cell)
	case math.Abs(math.Remainder(v, 1)) > 0.1:
		r.tuned = append(r.tuned, math.Abs(math.Remainder(asHertz, 1)) < 0.05)
	}
	key, err = ParsePitch(strconv.FormatFloat(v, 'g', -1, 64))
	return key, drum, err
}

// doubt reports why the table's numbers may be in other units than they were read in.
func (r *tableReader) doubt() error {
	const longestUsual = 30 // seconds
	if slices.Sort(r.lengths); len(r.lengths) > 0 && r.lengths[len(r.lengths)/2] >= longestUsual {
		return fmt.Errorf("half of the notes last %g s or more; %s; if they are, start_s and end_s", r.lengths[len(r.lengths)/2], otherUnits)
	}
	if len(r.tuned) >= 3 && !slices.Contains(r.tuned, false) {
		return fmt.Errorf("the pitches are no whole MIDI note numbers, but are notes if read as Hz; %s, and else round them", inHertz)
	}
	return nil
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
