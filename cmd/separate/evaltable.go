package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"separate/cmd/separate/internal/eval"
)

const scoreHeadings = " SI-SDR    gain     SDR     SIR     SAR museval"

func scoreCells(s eval.Scores) string {
	var cells []string
	for _, score := range s.Columns() {
		cells = append(cells, fmt.Sprintf("%7s", score.Text(2, "-")))
	}
	return strings.Join(cells, " ")
}

func printPiece(w io.Writer, r *eval.Report) {
	var truths, stems []string
	for _, p := range r.Pairs {
		truths, stems = append(truths, p.Truth), append(stems, p.Stem)
	}
	truths, stems = withoutSharedFolder(truths), withoutSharedFolder(stems)
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	say(columns, "true stem\tstem\t%s", scoreHeadings)
	for i, p := range r.Pairs {
		say(columns, "%s\t%s\t%s", truths[i], stems[i], scoreCells(p.Scores))
	}
	say(columns, "mean (dB)\t\t%s", scoreCells(r.Mean))
	_ = columns.Flush() // as for say
	printUnscored(w, "as they are mixtures", r.Mixtures)
	printLeftOver(w, r)
}

func printSet(w io.Writer, r *eval.SetReport) {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	say(columns, "piece\t%s", scoreHeadings)
	for _, piece := range r.Pieces {
		say(columns, "%s\t%s", piece.Piece, scoreCells(piece.Mean))
	}
	say(columns, "\t")
	say(columns, "true stem\t%s", scoreHeadings)
	for _, stem := range r.Stems {
		say(columns, "%s\t%s", stem.Name, scoreCells(stem.Scores))
	}
	say(columns, "mean (dB)\t%s", scoreCells(r.Mean))
	_ = columns.Flush() // as for say
	for _, piece := range r.Pieces {
		printLeftOver(w, piece)
	}
	printUnscored(w, "for want of results", r.PiecesLeft)
}

func printLeftOver(w io.Writer, r *eval.Report) {
	printUnscored(w, "as they are silent", r.Silent)
	printUnscored(w, "for want of a stem", r.TruthsLeft)
	printUnscored(w, "for want of a true stem", r.StemsLeft)
}

func printUnscored(w io.Writer, why string, names []string) {
	if len(names) > 0 {
		say(w, "Not scored, %s: %s", why, strings.Join(names, ", "))
	}
}

func withoutSharedFolder(paths []string) (names []string) {
	if slices.ContainsFunc(paths, func(path string) bool { return filepath.Dir(path) != filepath.Dir(paths[0]) }) {
		return paths
	}
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}
