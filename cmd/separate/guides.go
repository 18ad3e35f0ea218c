package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"separate/cmd/separate/internal/batch"
	"separate/cmd/separate/internal/job"
	"separate/internal/usage"
	"separate/matrix"
	"separate/score"
)

// guideFlags say what the user knows of the mix.
type guideFlags struct {
	examples []named
	scores   []string
	splits   []split
	opened   []*job.Example
}

// A named is NAME=VALUE.
type named struct{ name, value string }

func parseExample(text string) (named, error) {
	name, value, _ := strings.Cut(text, "=")
	if name = strings.TrimSpace(name); name == "" || value == "" {
		return named{}, errors.New("give the stem's name, = and a file, as in violin=violin.wav")
	}
	return named{name, fromHome(value)}, nil
}

// fromHome expands a leading ~, which zsh and PowerShell leave as it is after an equals sign.
func fromHome(path string) string {
	rest, found := strings.CutPrefix(filepath.ToSlash(path), "~/")
	if home, err := os.UserHomeDir(); found && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}

// A split divides a part of the score, or all of it, at a pitch.
type split struct {
	part  string
	pitch int
}

func parseSplit(text string) (split, error) {
	at := strings.LastIndex(text, "=")
	pitch, err := score.ParsePitch(text[at+1:])
	return split{text[:max(at, 0)], pitch}, err
}

func (g *guideFlags) define(set *pflag.FlagSet) {
	set.Var(list(&g.examples, parseExample), "example", "`NAME=FILE`: an instrument alone; @FROM-TO takes a part")
	set.Var(list(&g.scores, parsePath), "score", "`FILE`: MIDI, or a table of notes; repeat to add parts")
	set.Var(list(&g.splits, parseSplit), "split", "`[PART=]PITCH`: divide a score into left and right hand: C4")
}

func parsePath(text string) (string, error) {
	if text == "" {
		return "", errors.New("name a file")
	}
	return text, nil
}

func (g *guideFlags) check() error {
	if len(g.splits) > 0 && len(g.scores) == 0 {
		return usage.Errorf("--split divides the notes of a score: give one with --score")
	}
	for i, a := range g.examples {
		for _, b := range g.examples[:i] {
			if a.name != b.name && strings.EqualFold(a.name, b.name) {
				return usage.Errorf("the examples %q and %q differ only in letter case: spell them alike for one stem, or rename one", b.name, a.name)
			}
		}
	}
	return nil
}

func (g *guideFlags) readsStdin() bool {
	return slices.ContainsFunc(g.examples, func(e named) bool { return e.value == "-" })
}

// mostInFolder is how many of a folder's recordings make its example.
const mostInFolder = 24

// openExample opens the source of an example.
func (g *guideFlags) openExample(ctx context.Context, name string, source job.Source, c *console) error {
	e, err := job.OpenExample(ctx, name, source)
	if err != nil {
		return err
	}
	for _, warning := range e.Warnings {
		c.warn(e.Path, warning)
	}
	g.opened = append(g.opened, e)
	return nil
}

// openFolder opens the recordings of a folder, evenly spread if they are many, and passes over silent ones.
func (g *guideFlags) openFolder(ctx context.Context, name string, folder job.Source, c *console) error {
	inputs, _ := batch.Find([]string{folder.Path}, nil)
	before := len(g.opened)
	for _, in := range matrix.Pick(inputs, matrix.Spread(len(inputs), mostInFolder)) {
		if errors.Is(in.Err, batch.ErrOnlyResults) {
			return fmt.Errorf("%s: the folder holds results without their templates: name a stem's file, or a run without --stems-only", in.Path)
		}
		if in.Err != nil {
			return fmt.Errorf("%s: %w", in.Path, in.Err)
		}
		err := g.openExample(ctx, name, job.Source{Path: in.Path, Part: folder.Part}, c)
		if errors.Is(err, job.ErrSilent) {
			c.note("separate: warning: %v, so it is passed over", err)
		} else if err != nil {
			return err
		}
	}
	if len(g.opened) == before {
		return fmt.Errorf("%v: its recordings are silent: give some in which the instrument plays", folder)
	}
	return nil
}

// readGuides puts the score and the examples into the settings.
func (g *guideFlags) readGuides(ctx context.Context, s *job.Settings, fixed bool, c *console) error {
	for _, flag := range g.examples {
		source, open := job.ParseSource(flag.value), g.openExample
		if source.IsFolder() {
			open, s.Reads = g.openFolder, append(s.Reads, source.Path)
		}
		if err := open(ctx, flag.name, source, c); err != nil {
			return fmt.Errorf("--example %s: %w", flag.name, err)
		}
	}
	for _, e := range g.opened {
		s.Reads = append(s.Reads, e.Path)
	}
	// Beside saved templates, a recording is not held.
	saved := slices.ContainsFunc(g.opened, (*job.Example).Saved)
	for _, e := range g.opened {
		if fixed && e.Saved() == saved {
			e.Fix()
		}
	}
	if fixed && !saved && (len(g.scores) > 0 || len(s.Options.Names) > 0) {
		return usage.Errorf("--fix W with recordings is plain supervised NMF, which takes no score and no names: leave one out")
	}
	s.Examples = g.opened
	return g.readScore(s)
}

// readScore reads the parts of every score, as those of one piece.
func (g *guideFlags) readScore(s *job.Settings) (err error) {
	if len(g.scores) == 0 {
		return nil
	}
	notes := &score.Score{}
	for _, path := range g.scores {
		more, err := score.ReadFile(path)
		if err != nil {
			return err
		}
		notes = notes.With(more)
	}
	for _, split := range g.splits {
		if notes, err = notes.Split(split.part, split.pitch); err != nil {
			return usage.Errorf("%s: --split: %w", strings.Join(g.scores, ", "), err)
		}
	}
	s.Options.Score, s.Reads = notes, append(s.Reads, g.scores...)
	return nil
}

func (g *guideFlags) closeExamples() {
	for _, e := range g.opened {
		_ = e.Close() // only read from
	}
}
