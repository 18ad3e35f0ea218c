package tablejob

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"separate/cmd/separate/internal/animate"
	"separate/cmd/separate/internal/figures"
	"separate/cmd/separate/internal/plot"
	"separate/internal/dump"
	"separate/internal/table"
	"separate/nmf"
	"separate/record"
)

// An output is all that the files are made from.
type output struct {
	*Job
	settings         Settings
	fit              *nmf.Result
	matrices, points animate.View  // points is nil unless the rows can be drawn as such
	film             *animate.Film // nil unless asked for
}

func (o *output) files(ctx context.Context) (files []dump.File) {
	add := func(name string, write func(io.Writer) error) {
		files = append(files, dump.File{Name: name, Write: write})
	}
	draw := func(name string, f *plot.Figure) {
		format := o.settings.Pictures
		add(name+"."+format.String(), func(w io.Writer) error { return f.Write(w, format) })
	}
	array := func(name string, m *nmf.Matrix) {
		add(name, func(w io.Writer) error { return table.WriteNPY(w, m) })
	}
	add("W.csv", o.writeW)
	add("H.csv", o.writeH)
	add(dump.RunFile, o.writeRun)
	add("loss.csv", func(w io.Writer) error { return writeLosses(w, "iteration", 0, o.fit.Loss) })
	if len(o.fit.Restarts) > 1 {
		add("restarts.csv", func(w io.Writer) error { return writeLosses(w, "start", 1, o.fit.Restarts) })
	}
	if o.settings.NumPy {
		array("Y.npy", o.Values)
		array("W.npy", o.fit.W)
		array("H.npy", o.fit.H)
	}
	draw("factors", animate.Still(o.matrices, o.fit))
	if o.points != nil {
		draw("points", animate.Still(o.points, o.fit))
	}
	draw("loss", o.lossFigure())
	if o.film != nil {
		add("learning.gif", func(w io.Writer) error { return o.film.Write(ctx, w, o.fit) })
	}
	return files
}

// writeRun records how the folder was made, in the words of a recording's run.json.
func (o *output) writeRun(w io.Writer) error {
	s, fit := o.settings.Fit, o.fit
	run := record.Run{Command: o.settings.Command}
	run.HideFolders()
	return dump.WriteJSON(w, map[string]any{
		"version": o.settings.Version,
		"command": run.Command,
		"input":   map[string]any{"path": o.input.Name, "sha256": o.input.Hash, "rows": o.Values.Rows, "columns": o.Values.Cols},
		"model":   map[string]any{"rank": fit.W.Cols, "lags": max(s.Lags, 1)},
		"fit": record.Fit{
			Divergence: s.Divergence.String(), Iterations: s.Iterations, Tolerance: s.Tolerance,
			Seed: s.Seed, Sparsity: s.Sparsity, Smoothness: s.Smoothness,
			Stages: []record.Stage{{Name: "fit", Iterations: fit.Iterations, Loss: fit.Loss[fit.Iterations], Restarts: fit.Restarts}},
		},
	})
}

func (o *output) components() []string {
	names := table.Numbers(1, o.fit.W.Cols)
	for k := range names {
		names[k] = "component" + names[k]
	}
	return names
}

// writeW repeats the row labels for each lag. Their column keeps its name where
// the file then loads back as a start: "seconds" would make it a transposed H.
func (o *output) writeW(w io.Writer) error {
	labels := table.Labels{Corner: o.Corner, Rows: o.Rows, Columns: o.components()}
	if labels.Rows == nil {
		labels.Rows = table.Numbers(1, o.Values.Rows)
	}
	if o.Corner == "" || strings.EqualFold(o.Corner, "seconds") || !labels.Recognised() {
		labels.Corner = "row"
	}
	labels.Rows = slices.Repeat(labels.Rows, o.fit.W.Rows/o.Values.Rows)
	return table.WriteCSV(w, labels, o.fit.W)
}

func (o *output) writeH(w io.Writer) error {
	return table.WriteCSV(w, table.Labels{Corner: "component", Rows: o.components(), Columns: o.Columns}, o.fit.H)
}

// writeLosses numbers the losses from first.
func writeLosses(w io.Writer, corner string, first int, losses []float64) error {
	out := table.NewWriter(w)
	out.Text(corner, "loss")
	out.EndRow()
	for i, loss := range losses {
		out.Text(strconv.Itoa(first + i))
		out.Float64(loss)
		out.EndRow()
	}
	return out.Flush()
}

func (o *output) lossFigure() *plot.Figure {
	loss := o.fit.Loss
	f := plot.Single(fmt.Sprintf("The loss ends at %.6g", loss[len(loss)-1]), figures.LossChart(fmt.Sprintf("Loss (%v)", o.settings.Fit.Divergence), loss))
	f.Width, f.Height = 1200, 650
	return f
}
