package main

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"separate/metric"
)

// An evalReport is what separate eval prints.
type evalReport struct {
	PairedBy string     `json:"paired_by"`
	Pairs    []evalPair `json:"pairs"`
	Mean     evalScores `json:"mean"`

	Silent     []string `json:"silent_truths,omitempty"`
	TruthsLeft []string `json:"unpaired_truths,omitempty"`
	StemsLeft  []string `json:"unpaired_stems,omitempty"`
}

type evalPair struct {
	Truth string `json:"truth"`
	Stem  string `json:"stem"`
	evalScores
}

// evalScores are in dB, and nil where they were not computed.
type evalScores struct {
	SISDR *float64 `json:"si_sdr"`
	Gain  *float64 `json:"si_sdr_gain"`
	SDR   *float64 `json:"sdr"`
	SIR   *float64 `json:"sir"`
	SAR   *float64 `json:"sar"`
}

func newEvalScores(s metric.Scores) evalScores {
	known := func(db float64) *float64 {
		if math.IsNaN(db) {
			return nil
		}
		return new(math.Round(1e4*db) / 1e4)
	}
	return evalScores{known(s.SISDR), known(s.Gain), known(s.SDR), known(s.SIR), known(s.SAR)}
}

func (s evalScores) cells() (cells []string) {
	for _, db := range []*float64{s.SISDR, s.Gain, s.SDR, s.SIR, s.SAR} {
		if db == nil {
			cells = append(cells, "-")
		} else {
			cells = append(cells, fmt.Sprintf("%.2f", *db))
		}
	}
	return cells
}

func (r *evalReport) print(w io.Writer) {
	var truths, stems []string
	for _, p := range r.Pairs {
		truths, stems = append(truths, p.Truth), append(stems, p.Stem)
	}
	truths, stems = nameColumn("true stem", truths, "mean (dB)"), nameColumn("stem", stems, "")
	line := func(i int, cells []string) {
		say(w, "%s  %s %7s %7s %7s %7s %7s", truths[i], stems[i], cells[0], cells[1], cells[2], cells[3], cells[4])
	}
	line(0, []string{"SI-SDR", "gain", "SDR", "SIR", "SAR"})
	for i, p := range r.Pairs {
		line(i+1, p.cells())
	}
	line(len(r.Pairs)+1, r.Mean.cells())
	for i, left := range [][]string{r.Silent, r.TruthsLeft, r.StemsLeft} {
		if len(left) > 0 {
			say(w, "Not scored, %s: %s", [...]string{"as they are silent", "for want of a stem", "for want of a true stem"}[i], strings.Join(left, ", "))
		}
	}
}

// nameColumn returns a column of one width, without the folder if all paths share it.
func nameColumn(head string, paths []string, foot string) []string {
	shared := !slices.ContainsFunc(paths, func(path string) bool { return filepath.Dir(path) != filepath.Dir(paths[0]) })
	cells := []string{head}
	for _, path := range paths {
		if shared {
			path = filepath.Base(path)
		}
		cells = append(cells, printable(path))
	}
	cells = append(cells, foot)
	width := 0
	for _, cell := range cells {
		width = max(width, utf8.RuneCountInString(cell))
	}
	for i, cell := range cells {
		cells[i] = fmt.Sprintf("%-*s", width, cell)
	}
	return cells
}
