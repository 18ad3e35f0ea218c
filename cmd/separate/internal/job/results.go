package job

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"separate"
	"separate/audiofile"
	"separate/cmd/separate/internal/animate"
	"separate/cmd/separate/internal/figures"
	"separate/cmd/separate/internal/outdir"
	"separate/cmd/separate/internal/plot"
	"separate/cmd/separate/internal/report"
	"separate/internal/dump"
	"separate/internal/parallel"
	"separate/nmf"
	"separate/record"
	"separate/sound"
)

// The places in a folder of results.
const (
	ComponentsDir  = "components"
	MinusDir       = "minus"
	ResynthesisDir = "resynthesis"
	ReportFile     = "report.html"
	runName        = dump.Dir + "/" + dump.RunFile
	filmFile       = "learning.gif" // in dump.Dir
)

// results are a model on its way into a folder.
type results struct {
	folder     *outdir.Folder
	name       string // of the recording's file
	mix        sound.Source
	tags       sound.Tags // of the recording
	model      *separate.Model
	run        *record.Run
	analysis   *dump.Analysis // once the model is described; run is then its Run
	earlier    *results       // what a regrouping started from
	stored     bool           // the run was read from the folder
	encoding   audiofile.Output
	film       *animate.Audio // nil without an animation
	otherFiles []string       // the audio besides the stems, once it is written
	notes      []string
	progress   func(separate.Progress)
}

// write stages all that run.Output asks for, once the model is described.
func (r *results) write(ctx context.Context) error {
	if err := r.writeAudio(ctx); err != nil || r.run.Output.StemsOnly {
		return err
	}
	return r.writeAnalysis(ctx)
}

// commit puts the staged results in place of the folder's earlier ones.
func (r *results) commit(ctx context.Context, fingerprint string) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	notes, err := r.folder.Commit(fingerprint)
	if err != nil {
		return nil, err
	}
	return &Result{Folder: r.folder.Path(), Run: r.run, Notes: slices.Concat(r.model.Warnings, r.notes, notes)}, nil
}

// describe records the model in the run, and gives each stem a file.
func (r *results) describe() {
	m := r.model
	r.analysis = &dump.Analysis{Run: m.Record(*r.run), W: m.W, H: m.H, Gains: m.Gains, Stereo: m.Stereo, Notes: m.Notes(), Played: m.Played}
	keepShares(r.analysis.Run.Components, r.run.Components)
	keepColors(r.analysis.Run.Stems, r.run.Stems)
	r.run = &r.analysis.Run
	for stem, file := range r.folder.FileNames(r.model.Names, r.encoding.Ext()) {
		r.run.Stems[stem].File = file
	}
}

func (r *results) stemFiles() (names []string) {
	for _, s := range r.run.Stems {
		names = append(names, s.File)
	}
	return names
}

// writeAnalysis writes the dump, the pictures and the report, side by side.
func (r *results) writeAnalysis(ctx context.Context) error {
	r.progress(separate.Progress{Stage: "analysis", Total: 1})
	format, err := plot.ParseFormat(r.run.Output.PictureFormat)
	if err != nil {
		return err
	}
	overview, err := figures.NewOverview(ctx, r.mix, r.model, r.run)
	if err != nil {
		return err
	}
	lettered, numbered := overview.LetteredFor(format)
	if numbered != nil {
		r.notes = append(r.notes, "the pictures' font cannot show some names, so there "+strings.Join(numbered, ", "))
	}
	files, page := r.dataFiles(ctx), r.page()
	for _, p := range lettered.Pictures() {
		name := p.Name + "." + format.String()
		page.Pictures = append(page.Pictures, dump.Dir+"/"+name)
		files = append(files, dump.File{Name: name, Write: func(w io.Writer) error { return p.Figure.Write(w, format) }})
	}
	for i := range files {
		files[i].Name = dump.Dir + "/" + files[i].Name
	}
	files = slices.Insert(files, 0, dump.File{Name: ReportFile, Write: func(w io.Writer) error {
		return report.Write(ctx, w, overview, page)
	}})
	var written atomic.Int64
	for i, f := range files {
		files[i].Write = func(w io.Writer) error {
			err := f.Write(w)
			r.progress(separate.Progress{Stage: "analysis", Done: int(written.Add(1)), Total: len(files)})
			return err
		}
	}
	return writeFiles(ctx, r.folder, files)
}

func (r *results) dataFiles(ctx context.Context) (files []dump.File) {
	if r.film != nil {
		files = append(files, dump.File{Name: filmFile, Write: func(w io.Writer) error { return r.film.Write(ctx, w, r.model, r.run.Input.Start()) }})
	}
	if r.run.Output.NumPy {
		files = append(files, r.analysis.NumPyFiles(func(frames []int) (*nmf.Matrix, error) {
			y, err := r.model.Y(r.mix, frames)
			return y, cmp.Or(ctx.Err(), err)
		})...)
	}
	return append(files, r.analysis.Files()...)
}

func writeFiles(ctx context.Context, folder *outdir.Folder, files []dump.File) error {
	return parallel.For(len(files), func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return folder.Write(files[i].Name, files[i].Write)
	})
}
