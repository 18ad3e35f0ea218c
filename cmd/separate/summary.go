package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"separate"
	"separate/cmd/separate/internal/batch"
	"separate/cmd/separate/internal/job"
	"separate/internal/describe"
	"separate/internal/dump"
	"separate/record"
)

// A summary is what --json prints.
type summary struct {
	Done    int     `json:"done"`
	Skipped int     `json:"skipped"`
	Failed  int     `json:"failed"`
	Results []entry `json:"results"`
}

// An entry is the outcome of one input, with the fields of its run.json if it was done.
type entry struct {
	File     string   `json:"file"`
	Status   string   `json:"status"`
	Error    string   `json:"error,omitempty"`
	Folder   string   `json:"folder,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	*record.Run
}

func summarise(outcomes []batch.Outcome) summary {
	s := summary{Results: []entry{}}
	for _, o := range outcomes {
		e := entry{File: o.Path}
		switch {
		case o.Err != nil:
			s.Failed++
			e.Status, e.Error = "failed", o.Err.Error()
		case o.Result.Skipped:
			s.Skipped++
			e.Status, e.Folder = "skipped", o.Result.Folder
		default:
			s.Done++
			e.Status, e.Folder, e.Warnings, e.Run = "done", o.Result.Folder, o.Result.Notes, o.Result.Run
		}
		s.Results = append(s.Results, e)
	}
	return s
}

func printTally(w io.Writer, s summary) {
	say(w, "%d done, %d skipped, %d failed", s.Done, s.Skipped, s.Failed)
	for _, e := range s.Results {
		if e.Error != "" {
			say(w, "  failed: %s", e.File)
		}
	}
}

// tell prints a result's warnings and, unless JSON is to follow, its summary.
func (c *console) tell(cmd *cobra.Command, path string, r *job.Result, json, detailed bool) {
	for _, note := range r.Notes {
		c.warn(path, note)
	}
	if !json {
		c.aside(func() { printResult(cmd.OutOrStdout(), path, r, detailed, c.verbose) })
	}
}

func printResult(w io.Writer, path string, r *job.Result, detailed, verbose bool) {
	if r.Skipped {
		say(w, "%s: skipped, as it is done in %s", path, r.Folder)
		return
	}
	say(w, "%s: %s", path, job.Headline(r.Run))
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, s := range r.Run.Stems {
		level := fmt.Sprintf("%6.1f dB", s.LevelDB)
		if s.LevelDB == job.SilenceDB {
			level = "   silent"
		}
		what := s.Holds
		if s.Instrument != "" {
			what = fmt.Sprintf("%s: %s", s.Instrument, what)
		}
		say(columns, "  %s\t%s\t%5.1f%%\t%s", filepath.Join(r.Folder, s.File), level, 100*s.Share, what)
	}
	_ = columns.Flush() // as for say
	if signature := r.Run.Signature(); signature != "" {
		say(w, "  %s", signature)
	}
	if detailed {
		printComponents(w, r.Run, verbose)
		printRestarts(w, r.Run.Fit.Stages)
		printPlaces(w, r)
	}
}

// The list of components is wrapped at lineWidth, and above mostListed left to --verbose.
const (
	lineWidth  = 79
	mostListed = 12
)

// printComponents lists each stem's components, and the dropped ones.
func printComponents(w io.Writer, run *record.Run, verbose bool) {
	if run.Model.Recipe == string(separate.Textbook) && !run.Model.Regrouped {
		return // each is a stem
	}
	if len(run.Components) > mostListed && !verbose {
		return
	}
	say(w, "Components (number, note, share of the energy):")
	for _, stem := range append(slices.Clone(run.Stems), record.Stem{}) {
		line := "  " + stem.Name + ":"
		if stem.Name == "" {
			line = "  (dropped):"
		}
		listed := false
		for _, c := range run.Components {
			if c.Stem != stem.Name {
				continue
			}
			item := fmt.Sprintf(" %d %s %.1f%%,", c.Number, describe.Sound(c.Sound).OrNote(c.Note), 100*c.Share)
			if listed && len(line)+len(item) > lineWidth {
				say(w, "%s", line)
				line = "   "
			}
			line, listed = line+item, true
		}
		if listed {
			say(w, "%s", strings.TrimSuffix(line, ","))
		}
	}
}

func printRestarts(w io.Writer, stages []record.Stage) {
	for _, s := range stages {
		if len(s.Restarts) > 1 {
			say(w, "Best of %d starts, whose losses ran from %.6g to %.6g", len(s.Restarts), slices.Min(s.Restarts), slices.Max(s.Restarts))
		}
	}
}

// printPlaces says where the other results are.
func printPlaces(w io.Writer, r *job.Result) {
	out := r.Run.Output
	for _, place := range []struct {
		written    bool
		what, name string
	}{
		{len(out.Components) > 0, "Components' audio", job.ComponentsDir},
		{len(out.Minus) > 0, "The mix minus " + strings.Join(out.Minus, ", minus "), job.MinusDir},
		{out.Resynthesis, "Resynthesis from WH", job.ResynthesisDir},
		{!out.StemsOnly, "Tables and pictures", dump.Dir},
		{!out.StemsOnly, "Listen and look", job.ReportFile},
	} {
		if place.written {
			say(w, "%s: %s", place.what, filepath.Join(r.Folder, place.name))
		}
	}
	if r.Run.Model.Recipe == string(separate.ByName) && len(out.Minus) == 0 {
		say(w, "To play along, add --minus %s: it writes the mix without that stem", r.Run.Stems[0].Name)
	}
}
