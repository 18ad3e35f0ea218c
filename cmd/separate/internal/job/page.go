package job

import (
	"fmt"
	"slices"
	"strings"

	"separate"
	"separate/cmd/separate/internal/figures"
	"separate/cmd/separate/internal/outdir"
	"separate/cmd/separate/internal/report"
	"separate/internal/times"
	"separate/record"
)

// page returns what the report tells of the run, but for its pictures.
func (r *results) page() report.Run {
	run := r.run
	page := report.Run{Title: r.name, StemFiles: r.stemFiles(), Tracks: r.otherFiles, Warnings: slices.Concat(run.Warnings, r.notes)}
	for _, s := range run.Stems {
		page.StemHolds = append(page.StemHolds, s.Holds)
	}
	page.Command, page.Regroup, page.Folder, page.Transpose = run.Command, regroupFlags(run), outdir.BaseName(r.name), run.Output.Transpose
	add := func(name, format string, args ...any) {
		page.Settings = append(page.Settings, report.Setting{Name: name, Value: fmt.Sprintf(format, args...)})
	}
	in, m := run.Input, run.Model
	add("Mix", "%s to %s, %d Hz, %s", times.Format(in.Start()), times.Format(in.Start()+in.Seconds()), in.Rate, figures.Count(in.Channels, "channel"))
	add("Result", "%s", Headline(run))
	add("STFT", "%s window of %d samples, hop %d", m.Window, m.FFT, m.Hop)
	add("Divergence", "%s, on |X|^%g", run.Fit.Divergence, m.Power)
	for _, s := range run.Fit.Stages {
		add("Stage: "+s.Name, "%s, loss %.6g", figures.Count(s.Iterations, "iteration"), s.Loss)
	}
	add("Mask power", "%g", m.MaskPower)
	add("Stems", "%s", formatName(run.Output))
	add("Version", "%s", run.Version)
	return page
}

// formatName returns words such as "24-bit FLAC" or "MP3".
func formatName(out record.Output) string {
	if out.Bits == 0 {
		return strings.ToUpper(out.Format)
	}
	return fmt.Sprintf("%d-bit %s", out.Bits, strings.ToUpper(out.Format))
}

// Headline says in a line what a run made.
func Headline(run *record.Run) string {
	m := run.Model
	stems, how := figures.Count(len(run.Stems), "stem"), map[separate.Recipe]string{
		separate.Textbook: "textbook recipe", separate.Supervised: "supervised", separate.Informed: "score-informed",
		separate.Blind: "sorted blindly", separate.ByName: "by name", separate.ByExample: "by example", separate.ByScore: "by score",
	}[separate.Recipe(m.Recipe)]
	switch {
	case m.Regrouped:
		how = "regrouped"
	case m.Estimated:
		stems += " (estimated; -k sets the number)"
	}
	return fmt.Sprintf("%s from %s, %s", stems, figures.Count(m.Rank, "component"), how)
}
