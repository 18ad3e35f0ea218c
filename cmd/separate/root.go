package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"

	"separate"
	"separate/cmd/separate/internal/batch"
	"separate/cmd/separate/internal/job"
	"separate/internal/dump"
	"separate/internal/usage"
)

func newRootCommand() *cobra.Command {
	var flags separateFlags
	cmd := &cobra.Command{
		Use:   "separate [flags] FILE...",
		Short: "Split recordings into stems by non-negative matrix factorisation",
		Long: `Split recordings into stems by non-negative matrix factorisation (NMF).
In -k, --stems and --minus, small trained networks decide who owns what, and
NMF makes the stems. --rank alone is pure NMF, as textbooks have it.

FILE is a recording, a folder of recordings, or - for standard input. The names
are voice, bass, guitar, keys, strings, winds, drums, kick, snare and cymbals.`,
		Example: `  separate --stems voice song.mp3       voice.wav, and rest.wav to sing along
  separate --minus guitar --format mp3 song.mp3     the song without its guitar
  separate -k 3 mix.wav                 three instruments, into separated/mix/
  separate --rank 3 mix.wav             the textbook recipe: one component each
  separate --score piece.mid mix.wav    a stem for each part of the score
  separate --example violin=violin.wav --example piano=@0:12-0:20 mix.wav`,
		Version:       version(),
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          flags.run,
	}
	flags.define(cmd)
	cmd.Flags().Bool("version", false, "print the version")
	_ = cmd.Flags().SetAnnotation("version", groupKey, []string{"Output"})
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("flagGroups", flagGroups)
	cmd.SetUsageTemplate(usageTemplate)
	cmd.SetFlagErrorFunc(flagError)
	cmd.AddCommand(newServeCommand(), newRegroupCommand(), newEvalCommand(), newCompareCommand(), newMosaicCommand(), newMatrixCommand())
	return cmd
}

func (f *separateFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.check(cmd, args); err != nil {
		return err
	}
	ctx, c := cmd.Context(), newConsole(cmd, f.solver.verbose)
	defer c.clear()
	defer f.closeExamples()
	settings, err := f.settings(cmd, c)
	if err != nil {
		return err
	}
	// The loss takes time, and is left out where nothing would show it.
	settings.Options.Fit.SkipLoss = settings.Output.StemsOnly && !f.json && !f.solver.verbose && settings.Options.Fit.Restarts < 2
	inputs, notes := batch.Find(args, settings.Reads)
	for _, note := range notes {
		c.note("separate: warning: %s", note)
	}
	outcomes := f.separate(ctx, cmd, c, settings, inputs)
	c.clear()
	if len(outcomes) == 1 && isUsage(outcomes[0].Err) {
		return usage.Errorf("%s: %w", outcomes[0].Path, outcomes[0].Err)
	}
	if f.json {
		err = dump.WriteJSON(cmd.OutOrStdout(), summarise(outcomes))
	} else if len(outcomes) > 1 {
		printTally(cmd.OutOrStdout(), summarise(outcomes))
	}
	if slices.ContainsFunc(outcomes, func(o batch.Outcome) bool { return o.Err != nil }) {
		return cmp.Or(ctx.Err(), errReported)
	}
	return err
}

// separate runs the batch, and tells of each input as it ends.
func (f *separateFlags) separate(ctx context.Context, cmd *cobra.Command, c *console, s *job.Settings, inputs []batch.Input) []batch.Outcome {
	alone := len(inputs) == 1
	var done atomic.Int64
	return batch.Batch{
		Settings: s,
		Progress: func(path string, p separate.Progress) {
			if alone || c.verbose {
				c.progress(path, p)
			} else {
				c.show("recordings", int(done.Load()), len(inputs))
			}
		},
		Done: func(o batch.Outcome) {
			done.Add(1)
			switch {
			case errors.Is(o.Err, context.Canceled), alone && isUsage(o.Err):
			case o.Err != nil:
				c.note("separate: %s: %v", o.Path, o.Err)
			default:
				c.tell(cmd, o.Path, o.Result, f.json, alone)
			}
		},
	}.Run(ctx, inputs)
}
