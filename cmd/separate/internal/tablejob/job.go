// Package tablejob takes one table to one folder of results: its factors, their
// loss and their pictures, all or none of them.
package tablejob

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"separate/cmd/separate/internal/animate"
	"separate/cmd/separate/internal/outdir"
	"separate/cmd/separate/internal/plot"
	"separate/internal/manifest"
	"separate/internal/parallel"
	"separate/internal/table"
	"separate/nmf"
)

// Settings say what to make of a table.
type Settings struct {
	Root            string // the folder in which the table gets its own
	Fit             nmf.Settings
	WRows, HColumns []string // the labels in the files of the starts; nil if they have none
	Reads           []string // the files of the starts, which the run must not replace
	NumPy           bool     // write Y, W and H as NumPy files too
	Pictures        plot.Format
	Animate         bool
	Version         string
	Command         []string // repeats the run
}

// A Job is a table that has been read.
type Job struct {
	*table.Table
	input manifest.Input
}

// Open reads the table at path, or on standard input for "-". Its errors do not
// repeat the path.
func Open(path string, layout table.Layout) (*Job, error) {
	data, err := table.Load(path)
	if err != nil {
		return nil, err
	}
	t, err := table.Parse(data, layout)
	if err != nil {
		return nil, err
	}
	if slices.Max(t.Values.Data) == 0 {
		return nil, errors.New("every value is 0, or below 1e-45, so there is nothing to factorise")
	}
	input, err := manifest.Identify(path, bytes.NewReader(data))
	return &Job{t, input}, err
}

// A Result is a fit whose files are written.
type Result struct {
	*nmf.Result
	Error  float64  // ‖Y − WH‖ / ‖Y‖, in the Frobenius norm
	Folder string   // the path
	Files  []string // in it
	Notes  []string // for the user, about the folder
}

// Run factorises the table and writes the results.
func (j *Job) Run(ctx context.Context, s Settings) (result *Result, err error) {
	if err := j.lineUp(&s); err != nil {
		return nil, err
	}
	folder, err := outdir.Claim(ctx, s.Root, j.input, outdir.ByFile)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	folder.Protect(s.Reads...)

	format := s.Pictures
	if s.Animate {
		format = plot.PNG // a film is lettered as that is
	}
	shown, notes := lettered(j.Table, format)
	out := &output{Job: j, settings: s, matrices: animate.Matrices(shown)}
	if s.Fit.Lags <= 1 {
		out.points = animate.Points(shown)
	}
	if s.Animate {
		out.film = animate.NewFilm(cmp.Or(out.points, out.matrices))
		s.Fit.Progress = filming(out.film, s.Fit.Progress)
	}
	if out.fit, err = nmf.Fit(ctx, j.Values, s.Fit); err != nil {
		return nil, err
	}
	result = &Result{Result: out.fit, Error: relativeError(j.Values, out.fit.Approximation()), Folder: folder.Path()}
	files := out.files(ctx)
	for _, f := range files {
		result.Files = append(result.Files, f.Name)
	}
	err = parallel.For(len(files), func(i int) error { return folder.Write(files[i].Name, files[i].Write) })
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	result.Notes, err = folder.Commit("matrix")
	result.Notes = append(notes, result.Notes...)
	return result, err
}

// lettered returns the table without the labels that pictures of a format cannot show, and a note if it has such.
func lettered(t *table.Table, format plot.Format) (_ *table.Table, notes []string) {
	shown := *t
	shown.Corner = format.Or(t.Corner, "")
	for _, labels := range []*[]string{&shown.Rows, &shown.Columns} {
		if !format.Shows(strings.Join(*labels, " ")) {
			*labels, notes = nil, []string{"the pictures' font cannot show some labels, so they have numbers there"}
		}
	}
	return &shown, notes
}

// filming returns a Progress that records each step, and passes it on.
func filming(film *animate.Film, progress func(nmf.Step)) func(nmf.Step) {
	return func(s nmf.Step) {
		film.Record("", s)
		if progress != nil {
			progress(s)
		}
	}
}

func relativeError(y, wh *nmf.Matrix) float64 {
	var residual, total float64
	for i, v := range y.Data {
		d := float64(v) - float64(wh.Data[i])
		residual, total = residual+d*d, total+float64(v)*float64(v)
	}
	return math.Sqrt(residual / total)
}
