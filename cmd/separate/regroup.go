package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"separate"
	"separate/cmd/separate/internal/batch"
	"separate/cmd/separate/internal/job"
	"separate/internal/dump"
)

type regroupFlags struct {
	verbose bool
	job.Regrouping
	audio audioFlags
	json  bool
}

func newRegroupCommand() *cobra.Command {
	var f regroupFlags
	cmd := &cobra.Command{
		Use:   "regroup [flags] DIR",
		Short: "Move components between stems, without a new fit",
		Long: `Move components between the stems in a folder of results, without a new fit.

A LIST is numbers of components, ranges, and names of stems: 1,2,5-9,stem3.
What the summary prints beside a stem, such as guitar or kick, is a name too.
With times, as in 12@0:31-0:33, an item moves only within that passage.
Components that no list names stay where they are. An empty stem disappears.`,
		Example: `  separate regroup separated/mix --stem stem1=7,12-14     move or split
  separate regroup separated/mix --stem bass=stem1        rename
  separate regroup separated/mix --stem keys=stem2,stem3  merge
  separate regroup separated/mix --stem keys=12@31-33     move a stray note
  separate regroup separated/mix --minus bass             to play along with
  separate regroup separated/mix --components=7           hear one component`,
		Args: func(cmd *cobra.Command, args []string) error {
			return cmp.Or(checkComponentsList(f.Components, args), oneArgument("one folder of results, such as separated/mix")(cmd, args))
		},
		RunE: f.run,
	}
	addGroup(cmd, "Flags", func(set *pflag.FlagSet) {
		set.Var(list(&f.Stems, parseAssignment), "stem", "`NAME=LIST`: put these into the stem NAME; repeat")
		set.Var(list(&f.Stems, parseDrop), "drop", "leave a `LIST` out of every stem")
		f.audio.defineMinus(set)
		f.audio.defineFormat(set)
		defineComponents(set, &f.Components)
		defineResynthesis(set, &f.Resynthesis)
		defineBeat(set, &f.Tempo, &f.Metre)
		set.Var(once(&f.Mix), "mix", "`FILE`: the recording, if it has moved")
		defineJSON(set, &f.json)
		set.BoolVarP(&f.verbose, "verbose", "v", false, "list every component")
	})
	return cmd
}

// parseAssignment splits at the last =, as a part of a score may have one in its name.
func parseAssignment(text string) (job.Assignment, error) {
	at := strings.LastIndex(text, "=")
	a := job.Assignment{Stem: strings.TrimSpace(text[:max(at, 0)]), List: text[at+1:]}
	if a.Stem == "" || a.List == "" {
		return a, errors.New("give the stem's name, = and a list, as in bass=1,2,5-9")
	}
	return a, nil
}

func parseDrop(text string) (job.Assignment, error) { return job.Assignment{List: text}, nil }

func (f *regroupFlags) run(cmd *cobra.Command, args []string) error {
	dir, c := args[0], newConsole(cmd, f.verbose)
	defer c.clear()
	f.Version, f.Progress = version(), func(p separate.Progress) { c.progress(dir, p) }
	f.Minus, f.Bits = f.audio.minus, f.audio.bits
	if cmd.Flags().Changed("format") {
		f.Format = f.audio.format
	}
	if cmd.Flags().Changed("transpose") {
		f.Transpose = &f.audio.semitones
	}
	result, err := job.Regroup(cmd.Context(), dir, f.Regrouping)
	if err != nil {
		return err
	}
	c.tell(cmd, dir, result, f.json, true)
	if !f.json {
		return nil
	}
	c.clear()
	return dump.WriteJSON(cmd.OutOrStdout(), summarise([]batch.Outcome{{Path: dir, Result: result}}))
}
