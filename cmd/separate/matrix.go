package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"separate"
	"separate/cmd/separate/internal/tablejob"
	"separate/internal/dump"
	"separate/internal/table"
	"separate/internal/usage"
	"separate/nmf"
)

// matrixFlags are the flags of separate matrix.
type matrixFlags struct {
	settings tablejob.Settings
	solver   solverFlags
	layout   table.Layout
	rank     int
	dump     dumpFormat
	json     bool
}

func newMatrixCommand() *cobra.Command {
	var m matrixFlags
	cmd := &cobra.Command{
		Use:   "matrix --rank R FILE",
		Short: "Factorise any non-negative table",
		Long: `Factorise a table Y of non-negative numbers (CSV, TSV or NumPy .npy) as
Y ≈ WH. Writes W.csv (rows × R), H.csv (R × columns), loss.csv and pictures.`,
		Example: `  separate matrix --rank 3 table.csv
  separate matrix --rank 2 --divergence euclidean --animate points.csv
  separate matrix --init H=separated/table/H.csv --fix H more-rows.csv`,
		Args: oneArgument("one table"),
		RunE: func(cmd *cobra.Command, args []string) error { return m.run(cmd, args[0]) },
	}
	addGroup(cmd, "Flags", func(f *pflag.FlagSet) {
		f.Var(count(&m.rank, nmf.MaxRank), "rank", "`R`: the number of components")
		f.StringVarP(&m.settings.Root, "out", "o", "separated", "write to `DIR`/<FILE's name>/")
		f.BoolVar(&m.settings.Animate, "animate", false, "also write a GIF of the iterations")
		f.Var(choice(&m.dump, dumpCSV, dumpNPY), "dump", "`FORMAT`: npy adds Y, W and H for NumPy")
		f.Var(pictureFormat(&m.settings.Pictures), "pictures", "`FORMAT`: png, svg or pdf")
		defineJSON(f, &m.json)
	})
	addGroup(cmd, "The table", func(f *pflag.FlagSet) {
		f.Var(parsedBy(&m.layout.Header, parseChoice, "auto"), "header", "`yes|no`: the first row names the columns")
		f.Var(parsedBy(&m.layout.Labels, parseChoice, "auto"), "labels", "`yes|no`: the first column names the rows")
		f.Var(parsedBy(&m.layout.Totals, parseChoice, "auto"), "totals", "`yes|no`: leave out rows and columns that look like totals")
	})
	addGroup(cmd, "The fit", m.solver.define)
	return cmd
}

// settledBy says what to do about each kind of table.Doubt.
var settledBy = map[string]string{
	"header": "add --header yes if it does, or --header no to fit it",
	"labels": "if it does, make it the only such column and the first, and add --labels yes; --labels no fits it",
	"totals": "add --totals yes to leave totals out, or --totals no to fit them",
}

func parseChoice(text string) (table.Choice, error) {
	c, ok := map[string]table.Choice{"auto": table.Auto, "yes": table.Yes, "no": table.No}[strings.ToLower(text)]
	if !ok {
		return c, errors.New("give yes, no or auto")
	}
	return c, nil
}

// jobSettings returns the settings but for Progress.
func (m *matrixFlags) jobSettings(c *console) (s tablejob.Settings, err error) {
	s = m.settings
	if s.Fit, err = m.solver.settings(c); err != nil {
		return s, err
	}
	if m.solver.pitches != nil {
		return s, usage.Errorf("a table has no pitches to make combs for: give a start with --init W=FILE")
	}
	if m.rank == 0 && s.Fit.W == nil && s.Fit.H == nil {
		return s, usage.Errorf("give the number of components with --rank")
	}
	s.Fit.Rank, s.NumPy = m.rank, m.dump == dumpNPY
	s.WRows, s.HColumns = m.solver.w.Labels.Rows, m.solver.h.Labels.Columns
	s.Reads = slices.DeleteFunc([]string{m.solver.wFile, m.solver.hFile}, func(path string) bool { return path == "" })
	return s, nil
}

func (m *matrixFlags) run(cmd *cobra.Command, path string) error {
	c := newConsole(cmd, m.solver.verbose)
	s, err := m.jobSettings(c)
	if err != nil {
		return err
	}
	s.Version, s.Command = version(), slices.Concat([]string{cmd.Root().Name()}, commandLine(cmd), []string{path})
	if strings.HasPrefix(path, "-") && path != "-" {
		s.Command[len(s.Command)-1] = "./" + path
	}
	job, err := tablejob.Open(path, m.layout)
	if d, ok := errors.AsType[table.Doubt](err); ok {
		return fmt.Errorf("%s: %s: %s", path, d.Cause, settledBy[d.Setting])
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	s.Fit.Progress = func(step nmf.Step) {
		stage := "fit"
		if s.Fit.Restarts > 1 {
			stage = fmt.Sprint("start ", step.Restart+1)
		}
		c.progress(path, separate.Progress{Stage: stage, Done: step.Iteration, Total: step.Iterations, Step: &step})
	}
	result, err := job.Run(cmd.Context(), s)
	c.clear()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	summary := newMatrixSummary(path, job.Table, s.Fit, result)
	for _, warning := range summary.Warnings {
		c.warn(path, warning)
	}
	if m.json {
		return dump.WriteJSON(cmd.OutOrStdout(), summary)
	}
	summary.print(cmd.OutOrStdout())
	return nil
}
