package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"separate"
	"separate/cmd/separate/internal/job"
	"separate/internal/mosaic"
	"separate/internal/usage"
)

type mosaicFlags struct {
	mixFlags
	source   string
	settings mosaic.Settings
}

func newMosaicCommand() *cobra.Command {
	f := mosaicFlags{settings: mosaic.Default()}
	cmd := &cobra.Command{
		Use:   "mosaic [flags] --source FILE FILE",
		Short: "Rebuild a recording from the frames of another",
		Long: `Rebuild a recording from the frames of another, after Driedger, Prätzlich and
Müller's "Let it Bee". The audio and a picture of H go to DIR/NAME-mosaic/.`,
		Example: `  separate mosaic --source bees.wav song.wav`,
		Args:    oneArgument("one recording"),
		RunE:    f.run,
	}
	addGroup(cmd, "Everyday flags", func(set *pflag.FlagSet) {
		set.Var(each(func(path string) error { return setOnce(&f.source, path) }), "source", "`FILE`: the sound to build with; @FROM-TO takes a part")
		f.defineOut(set)
		f.definePassage(set)
		f.definePictures(set)
	})
	addGroup(cmd, "The restrictions on H", func(set *pflag.FlagSet) {
		s := &f.settings
		set.Var(whole(&s.Polyphony, 1, 1000), "polyphony", "`N` source frames sound at a time")
		set.Var(whole(&s.Repetition, 0, 100), "repetition", "none sounds twice within `N` frames")
		set.Var(whole(&s.Continuity, 0, 100), "continuity", "reward runs of the source over `N` frames")
		set.Var(whole(&s.Iterations, 1, 1000), "iterations", "reach those limits in `N` steps")
	})
	return cmd
}

func (f *mosaicFlags) run(cmd *cobra.Command, args []string) (err error) {
	switch {
	case f.source == "":
		return usage.Errorf("say what to build with, as in --source bees.wav")
	case f.source == "-" && args[0] == "-":
		return usage.Errorf("standard input cannot be both the recording and the source: save one as a file")
	}
	if err := f.check(cmd); err != nil {
		return err
	}
	from := job.ParseSource(f.source)
	if from.IsFolder() {
		return usage.Errorf("--source: %s is a folder, and a mosaic is built from one recording: name a file", from.Path)
	}
	source, err := job.OpenExample(cmd.Context(), "source", from)
	if err != nil {
		return fmt.Errorf("--source: %w", err)
	}
	defer source.Close()
	c := newConsole(cmd, false)
	for _, warning := range source.Warnings {
		c.warn(source.Path, warning)
	}
	f.job.Reads = []string{source.Path}
	j, err := job.OpenMosaic(cmd.Context(), args[0], &f.job)
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	defer func() { err = errors.Join(err, j.Close()) }()
	j.Progress = func(p separate.Progress) { c.progress(args[0], p) }
	made, err := j.Mosaic(cmd.Context(), source, f.settings, f.pictures)
	c.clear()
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	for _, note := range made.Notes {
		c.warn(args[0], note)
	}
	say(cmd.OutOrStdout(), "The mosaic: %s", filepath.Join(made.Folder, made.Audio))
	say(cmd.OutOrStdout(), "Its activations: %s", filepath.Join(made.Folder, made.Picture))
	return nil
}
