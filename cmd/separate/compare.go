package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"separate"
	"separate/cmd/separate/internal/batch"
	"separate/cmd/separate/internal/eval"
	"separate/cmd/separate/internal/job"
	"separate/internal/dump"
	"separate/internal/usage"
	"separate/metric"
	"separate/nmf"
)

// The most that one plot can show.
const (
	maxComparedRanks       = 32
	maxComparedDivergences = 8
)

type compareFlags struct {
	mixFlags
	solver      solverFlags
	truths      []string
	ranks       []int
	divergences []nmf.Divergence
}

func newCompareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare [flags] --rank LIST FILE",
		Short: "Tabulate and plot fits at several ranks or divergences",
		Long: `Fit a recording by the textbook recipe at each rank under each divergence, and
say how near WH comes to Y. The table and the plot go to DIR/NAME-compare/.`,
		Example: `  separate compare --rank 1-6 melody.wav
  separate compare --rank 4,8,16 --divergence kl,is --divergence 0.5,0.5 mix.wav
  separate compare --rank 10,20,40 --divergence kl,is --truth true-stems mix.wav`,
		Args: oneArgument("one recording"),
		RunE: f.run,
	}
	addGroup(cmd, "Everyday flags", func(set *pflag.FlagSet) {
		set.Var(each(f.addRanks), "rank", "`LIST`: of ranks, such as 2-4,8")
		set.Var(each(f.addDivergences), "divergence", "`LIST`: of kl, is, euclidean, or one ALPHA,BETA; repeat")
		set.StringArrayVarP(&f.truths, "truth", "t", nil, "`DIR` of true stems: add the gain of each fit")
		f.defineOut(set)
		f.definePassage(set)
		f.definePictures(set)
		defineJSON(set, &f.json)
	})
	addGroup(cmd, "The model", f.defineSpectrogram)
	addGroup(cmd, "The fit", f.solver.defineSearch)
	return cmd
}

func (f *compareFlags) addRanks(list string) error {
	ranks, err := job.ParseNumbers(list, separate.MaxRank)
	f.ranks = slices.Compact(slices.Sorted(slices.Values(append(f.ranks, ranks...))))
	if len(f.ranks) > maxComparedRanks {
		return fmt.Errorf("give at most %d ranks", maxComparedRanks)
	}
	return err
}

func (f *compareFlags) addDivergences(list string) error {
	names := []string{list}
	if !strings.ContainsAny(list, "0123456789") {
		names = strings.Split(list, ",")
	}
	for _, name := range names {
		d, err := nmf.ParseDivergence(name)
		if err != nil {
			return err
		}
		if !slices.Contains(f.divergences, d) {
			f.divergences = append(f.divergences, d)
		}
	}
	if len(f.divergences) > maxComparedDivergences {
		return fmt.Errorf("give at most %d divergences", maxComparedDivergences)
	}
	return nil
}

// settings returns the job's settings, checked at every rank.
func (f *compareFlags) settings(cmd *cobra.Command, c *console) (s *job.Settings, err error) {
	if len(f.ranks) == 0 {
		return nil, usage.Errorf("say which ranks to fit, as in --rank 2,4,8")
	}
	if len(f.divergences) == 0 {
		f.divergences = []nmf.Divergence{nmf.KL}
	}
	s = &f.job
	s.Output.PictureFormat, err = f.pictures.String(), f.solver.apply(s, c)
	for _, s.Options.Rank = range f.ranks {
		err = cmp.Or(err, s.Check())
	}
	return s, cmp.Or(f.check(cmd), err)
}

func (f *compareFlags) run(cmd *cobra.Command, args []string) error {
	path, c := args[0], newConsole(cmd, f.solver.verbose)
	settings, err := f.settings(cmd, c)
	if err != nil {
		return err
	}
	files := eval.Files{Warn: func(text string) { c.note("separate: warning: %s", text) }}
	defer files.Close()
	var truths []metric.Stem
	if f.truths != nil {
		if truths, err = files.TrueStems(cmd.Context(), batch.Expand(f.truths)); err != nil {
			return err
		}
	}
	j, err := job.OpenComparison(cmd.Context(), path, settings)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	j.Progress = func(p separate.Progress) { c.progress(path, p) }
	comparison, err := j.Compare(cmd.Context(), f.ranks, f.divergences, truths)
	c.clear()
	if err := errors.Join(err, j.Close()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, note := range comparison.Notes {
		c.warn(path, note)
	}
	if f.json {
		return dump.WriteJSON(cmd.OutOrStdout(), comparison)
	}
	return printComparison(cmd.OutOrStdout(), comparison)
}

func printComparison(w io.Writer, c *job.Comparison) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	heading := "divergence\trank\titerations\tloss\tSNR of WH\tlog distance\t"
	if c.Trials[0].Gain != nil {
		heading += "gain\t"
	}
	say(columns, "%s", heading)
	for _, t := range c.Trials {
		row := fmt.Sprintf("%v\t%d\t%d\t%.5g\t%.1f dB\t%.1f dB\t", t.Divergence, t.Rank, t.Iterations, t.Loss, t.SNR, t.LogDistance)
		if t.Gain != nil {
			row += fmt.Sprintf("%.1f dB\t", *t.Gain)
		}
		say(columns, "%s", row)
	}
	err := columns.Flush()
	say(w, "Table: %s", filepath.Join(c.Folder, c.Files[0]))
	say(w, "Plot: %s", filepath.Join(c.Folder, c.Files[1]))
	return err
}
