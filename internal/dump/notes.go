package dump

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"separate/internal/table"
	"separate/score"
)

// The columns of the tables of notes and of beats.
var (
	noteColumns = []string{"start", "end", "pitch", "part", "velocity", "component"}
	beatColumns = []string{"seconds", "beat", "metre"}
)

// drumPrefix marks a percussion key in the column of pitches, as in any note table.
const drumPrefix = "drum "

// RoundTime returns the seconds that the tables of notes and beats give back.
func RoundTime(seconds float64) float64 { return Round(seconds, 1e4) }

// noteFiles returns the files of the notes and the beats, if those were looked for.
func (a *Analysis) noteFiles() []File {
	if a.Played == nil {
		return nil
	}
	byStem := make([][][]string, len(a.Run.Stems))
	var dropped, beats [][]string
	for _, n := range a.Played {
		key, name := strconv.Itoa(n.Pitch), a.Run.Components[n.Component].Stem
		if n.Drum {
			key = drumPrefix + key
		}
		row := []string{a.inFile(n.Start), a.inFile(n.End), key, name, strconv.Itoa(n.Velocity), strconv.Itoa(n.Component + 1)}
		if stem := a.Run.Stem(name); stem >= 0 {
			byStem[stem] = append(byStem[stem], row)
		} else {
			dropped = append(dropped, row)
		}
	}
	for _, b := range a.Notes.Beats {
		beats = append(beats, []string{a.inFile(b.Seconds), strconv.Itoa(b.Number), b.Metre.String()})
	}
	files := []File{textFile(notesFile, noteColumns, slices.Concat(byStem...)), {midiFile, a.Notes.WriteMIDI}}
	if dropped != nil {
		files = append(files, textFile(droppedFile, noteColumns, dropped))
	}
	if beats != nil {
		files = append(files, textFile(beatsFile, beatColumns, beats))
	}
	return files
}

// inFile returns a time of the mix as one of the input file. With three decimals, 1.250 could be read as a thousand and more.
func (a *Analysis) inFile(seconds float64) string {
	return strconv.FormatFloat(seconds+RoundTime(a.Run.Input.Start()), 'f', 4, 64)
}

// inMix undoes inFile.
func (a *Analysis) inMix(seconds float64) float64 {
	return RoundTime(seconds - RoundTime(a.Run.Input.Start()))
}

func textFile(name string, columns []string, rows [][]string) File {
	return File{name, func(w io.Writer) error {
		out := table.NewWriter(w)
		for _, row := range append([][]string{columns}, rows...) {
			out.Text(row...)
			out.EndRow()
		}
		return out.Flush()
	}}
}

// loadNotes reads what can be read of the notes and the beats. The stems do not depend on them.
func (a *Analysis) loadNotes(dir string) {
	a.Notes = &score.Score{}
	played, err := readRows(filepath.Join(dir, notesFile), noteColumns, a.parseNote)
	if err == nil {
		dropped, _ := readRows(filepath.Join(dir, droppedFile), noteColumns, a.parseNote)
		a.Played = append(append([]score.Played{}, played...), dropped...)
		score.SortPlayed(a.Played)
	} else if notes, err := score.ReadFile(filepath.Join(dir, notesFile)); err == nil {
		a.Notes = notes.Map(func(n score.Note) score.Note {
			n.Start, n.End = a.inMix(n.Start), a.inMix(n.End)
			return n
		})
	}
	a.Notes.Beats, _ = readRows(filepath.Join(dir, beatsFile), beatColumns, a.parseBeat)
}

// readRows returns all rows of a table that has these columns, or none.
func readRows[T any](path string, columns []string, parse func(*table.Sheet, table.Row) (T, bool)) (all []T, _ error) {
	sheet, err := readSheet(path)
	if err != nil {
		return nil, err
	}
	rows := slices.Collect(sheet.Rows())
	if len(rows) == 0 || !slices.Equal(rows[0].Cells, columns) {
		return nil, errOtherTable
	}
	for _, row := range rows[1:] {
		value, ok := parse(sheet, row)
		if !ok {
			return nil, errOtherTable
		}
		all = append(all, value)
	}
	return all, nil
}

var errOtherTable = errors.New("the table is not as it was written")

// parseTime reads a time that lies about within the mix.
func (a *Analysis) parseTime(sheet *table.Sheet, cell string) (float64, bool) {
	seconds, err := sheet.Number(cell)
	seconds = a.inMix(seconds)
	return seconds, err == nil && seconds >= -1 && seconds <= score.MaxSeconds
}

// parseWhole reads a whole number from least to most.
func parseWhole(cell string, least, most int) (int, bool) {
	n, err := strconv.Atoi(cell)
	return n, err == nil && n >= least && n <= most
}

func (a *Analysis) parseNote(sheet *table.Sheet, row table.Row) (n score.Played, _ bool) {
	var ok [5]bool
	var key string
	n.Start, ok[0] = a.parseTime(sheet, row.Cell(0))
	n.End, ok[1] = a.parseTime(sheet, row.Cell(1))
	key, n.Drum = strings.CutPrefix(row.Cell(2), drumPrefix)
	n.Pitch, ok[2] = parseWhole(key, 0, 127)
	n.Velocity, ok[3] = parseWhole(row.Cell(4), 0, 127)
	n.Component, ok[4] = parseWhole(row.Cell(5), 1, len(a.Run.Components))
	n.Component--
	return n, !slices.Contains(ok[:], false) && n.Start <= n.End
}

func (a *Analysis) parseBeat(sheet *table.Sheet, row table.Row) (score.Beat, bool) {
	seconds, isTime := a.parseTime(sheet, row.Cell(0))
	metre, err := score.ParseMetre(row.Cell(2))
	number, isNumber := parseWhole(row.Cell(1), 1, metre.Beats())
	return score.Beat{Seconds: seconds, Number: number, Metre: metre}, isTime && isNumber && err == nil
}
