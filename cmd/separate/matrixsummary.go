package main

import (
	"io"
	"slices"
	"strings"

	"separate/cmd/separate/internal/tablejob"
	"separate/internal/table"
	"separate/nmf"
)

// A matrixSummary is what separate matrix prints.
type matrixSummary struct {
	Input      string    `json:"input"`
	Rows       int       `json:"rows"`
	Columns    int       `json:"columns"`
	Header     bool      `json:"header"`
	Labels     bool      `json:"labels"`
	Rank       int       `json:"rank"`
	Divergence string    `json:"divergence"`
	Iterations int       `json:"iterations"`
	Stop       string    `json:"stop"`
	Loss       float64   `json:"loss"`
	Error      float64   `json:"relative_error"`
	Restarts   []float64 `json:"restarts"`
	Folder     string    `json:"folder"`
	Files      []string  `json:"files"`
	Warnings   []string  `json:"warnings,omitempty"`
}

func newMatrixSummary(path string, t *table.Table, s nmf.Settings, r *tablejob.Result) matrixSummary {
	return matrixSummary{
		Input: path, Rows: t.Values.Rows, Columns: t.Values.Cols, Header: t.Columns != nil, Labels: t.Rows != nil,
		Rank: r.W.Cols, Divergence: s.Divergence.String(), Iterations: r.Iterations, Stop: r.Stop.String(),
		Loss: r.Loss[r.Iterations], Error: r.Error, Restarts: r.Restarts,
		Folder: r.Folder, Files: r.Files, Warnings: slices.Concat(t.Warnings, r.Notes),
	}
}

func (s matrixSummary) print(w io.Writer) {
	has := map[bool]string{true: "with", false: "without"}
	say(w, "%s: %d × %d values, %s a header, %s row labels", s.Input, s.Rows, s.Columns, has[s.Header], has[s.Labels])
	say(w, "  rank %d, %s: loss %.6g at iteration %d (%s)", s.Rank, s.Divergence, s.Loss, s.Iterations, s.Stop)
	if n := len(s.Restarts); n > 1 {
		sorted := slices.Sorted(slices.Values(s.Restarts))
		say(w, "  best of %d starts, whose losses run from %.6g to %.6g, median %.6g",
			n, sorted[0], sorted[n-1], (sorted[n/2]+sorted[(n-1)/2])/2)
	}
	say(w, "  WH misses Y by %.3g%%", 100*s.Error)
	say(w, "%s: %s", s.Folder, strings.Join(s.Files, " "))
}
