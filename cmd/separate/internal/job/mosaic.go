package job

import (
	"context"
	"fmt"
	"io"
	"slices"

	"separate"
	"separate/audiofile"
	"separate/cmd/separate/internal/outdir"
	"separate/cmd/separate/internal/plot"
	"separate/internal/kernel"
	"separate/internal/mosaic"
	"separate/internal/usage"
	"separate/sound"
)

// A Mosaic is what [Job.Mosaic] has written.
type Mosaic struct {
	Folder, Audio, Picture string
	Notes                  []string
}

// OpenMosaic is Open for Mosaic, with a folder apart from that of the stems.
func OpenMosaic(ctx context.Context, path string, s *Settings) (*Job, error) {
	return open(ctx, path, s, outdir.ByFile, "-mosaic")
}

// Mosaic rebuilds the recording from the frames of a source, and writes the audio and a picture of H.
func (j *Job) Mosaic(ctx context.Context, source *Example, s mosaic.Settings, format plot.Format) (*Mosaic, error) {
	if source.Saved() {
		return nil, usage.Errorf("a mosaic needs the source's sound, and %s holds only templates: give a recording", source.Path)
	}
	guide, err := source.guideFor(j.file)
	if err != nil {
		return nil, fmt.Errorf("the source: %w", err)
	}
	var encoding audiofile.Output
	if err := encoding.Check(j.mix.Format()); err != nil {
		return nil, err
	}
	s.Progress = func(done, total int) { j.Progress(separate.Progress{Stage: "fit", Done: done, Total: total}) }
	m, err := mosaic.New(ctx, guide.Source, j.mix, s)
	if err != nil {
		return nil, err
	}
	made := &Mosaic{Folder: j.folder.Path(), Audio: "mosaic" + encoding.Ext(), Picture: "activations." + format.String()}
	_, err = audiofile.WriteAll(encoding, j.mix, []string{made.Audio}, j.folder.Create, func(w []sound.Writer) error { return m.Render(ctx, w[0]) })
	if err != nil {
		return nil, err
	}
	figure := mosaicFigure(m, float64(j.from)/float64(m.Target.Rate()))
	if err := j.folder.Write(made.Picture, func(w io.Writer) error { return figure.Write(w, format) }); err != nil {
		return nil, err
	}
	s.Progress = nil
	notes, err := j.folder.Commit(fmt.Sprint(s, source.hash, source.span, j.settings.fingerprint()))
	made.Notes = slices.Concat(j.file.Warnings, notes)
	return made, err
}

// mosaicFigure draws H, which it scales to a peak of 1. The target starts at the given second.
func mosaicFigure(m *mosaic.Mosaic, start float64) *plot.Figure {
	kernel.Scale(m.H.Data, m.H.Data, 1/max(kernel.Largest(m.H.Data), 1e-30))
	f := plot.Single("Activations of the mosaic", &plot.Chart{
		X: plot.Axis{Label: "Time in the recording (s)"}, Y: plot.Axis{Label: "Time in the source (s)"},
		Layers: []plot.Layer{plot.Heat{
			Data: m.H, X: plot.Span{Min: start, Max: start + m.Target.Seconds(m.H.Cols)}, Y: plot.Span{Max: m.Source.Seconds(m.H.Rows)},
			Decibels: 20, Levels: plot.Span{Min: -50}, Bar: "Gain (dB below the highest)",
		}},
	})
	f.Subtitle, f.Height = "Each rising stroke is a stretch of the source, played in its own order.", 900
	return f
}
