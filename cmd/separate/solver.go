package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"separate"
	"separate/cmd/separate/internal/job"
	"separate/internal/dump"
	"separate/internal/usage"
	"separate/matrix"
	"separate/nmf"
	"separate/score"
)

const maxIterations = 1_000_000

// solverFlags are the flags of a fit, which every command that fits shares.
type solverFlags struct {
	fit          nmf.Settings
	wFile, hFile string
	pitches      []int // of --init combs
	anyCombs     bool  // that flag named no pitches, so a score may
	verbose      bool
	w, h         dump.Factor // as read from those files
}

// define defines all the flags of the fit but --rank.
func (s *solverFlags) define(f *pflag.FlagSet) {
	f.Var(parsedBy(&s.fit.Divergence, nmf.ParseDivergence, "kl"), "divergence", "`D`: kl, is, euclidean or ALPHA,BETA")
	s.defineSearch(f)
}

// defineSearch defines the flags that say how a given loss is lowered.
func (s *solverFlags) defineSearch(f *pflag.FlagSet) {
	s.fit.Tolerance = separate.DefaultTolerance
	f.Var(count(&s.fit.Iterations, maxIterations), "iterations", "at most `N` iterations")
	f.Var(number(&s.fit.Tolerance, 0, 1), "tolerance", "`X`: stop when the loss falls by less")
	f.Var(each(s.setInit), "init", "`START`: nndsvd, random, combs=C3-C6, W=FILE or H=FILE")
	f.Var(each(s.setFix), "fix", "`W|H`: hold given templates or activations fixed")
	f.Uint64Var(&s.fit.Seed, "seed", 0, "`N`: for a random start")
	f.Var(count(&s.fit.Restarts, nmf.MaxRestarts), "restarts", "keep the best of `N` starts")
	f.Var(number(&s.fit.Sparsity, 0, nmf.MaxPenalty), "sparsity", "`X`: favour activations near zero; try 0.1 to 10")
	f.Var(number(&s.fit.Smoothness, 0, nmf.MaxPenalty), "smoothness", "`X`: favour slow activations; try 0.1 to 10")
	f.Var(count(&s.fit.Lags, separate.MaxLags), "lags", "templates last `N` frames (deconvolution)")
	f.BoolVar(&s.fit.Accelerate, "accelerate", false, "extrapolate between updates: fewer iterations")
	f.BoolVarP(&s.verbose, "verbose", "v", false, "print the loss as it falls, and every component")
}

func (s *solverFlags) setInit(text string) error {
	switch word, file, _ := strings.Cut(text, "="); {
	case strings.EqualFold(text, "nndsvd"):
		s.fit.Init = nmf.NNDSVD
	case strings.EqualFold(text, "random"):
		s.fit.Init = nmf.Random
	case strings.EqualFold(word, "combs"):
		s.anyCombs = file == ""
		return s.addPitches(cmp.Or(file, "C2-C7"))
	case strings.EqualFold(word, "W") && file != "":
		return setOnce(&s.wFile, fromHome(file))
	case strings.EqualFold(word, "H") && file != "":
		return setOnce(&s.hFile, fromHome(file))
	default:
		return errors.New("give nndsvd, random, combs=PITCHES, W=FILE or H=FILE")
	}
	return nil
}

// addPitches reads a list of pitches and ranges, such as C4,E4,G4-C5.
func (s *solverFlags) addPitches(list string) error {
	for item := range strings.SplitSeq(list, ",") {
		first, last, _ := strings.Cut(item, "-")
		from, errFrom := score.ParsePitch(first)
		to, errTo := score.ParsePitch(cmp.Or(last, first))
		if err := cmp.Or(errFrom, errTo); err != nil {
			return err
		}
		s.pitches = append(s.pitches, matrix.Range(min(from, to), max(from, to)+1)...)
	}
	s.pitches = slices.Compact(slices.Sorted(slices.Values(s.pitches)))
	return nil
}

func (s *solverFlags) setFix(text string) error {
	for factor := range strings.SplitSeq(strings.ToUpper(text), ",") {
		switch factor {
		case "W":
			s.fit.FixW = true
		case "H":
			s.fit.FixH = true
		default:
			return errors.New("give W or H")
		}
	}
	return nil
}

// settings returns the solver's settings but for Rank and Progress, with the
// files of --init read. Iterations is 0 unless it was given.
func (s *solverFlags) settings(c *console) (fit nmf.Settings, err error) {
	fit = s.fit
	switch {
	case fit.FixW && s.wFile == "" && s.pitches == nil:
		return fit, usage.Errorf("--fix W has nothing to hold: give the templates with --init W=FILE")
	case fit.FixH && s.hFile == "":
		return fit, usage.Errorf("--fix H has nothing to hold: give the activations with --init H=FILE")
	case (fit.Restarts > 1 || fit.Init == nmf.Random) && s.wFile != "" && s.hFile != "":
		return fit, usage.Errorf("with both W and H given, nothing is left for --restarts or --init random to draw: give one factor, or leave those out")
	}
	if s.w, err = readStart("W", s.wFile, c); err == nil {
		s.h, err = readStart("H", s.hFile, c)
	}
	fit.W, fit.H = s.w.Values, s.h.Values
	return fit, err
}

// apply puts the settings into those of a recording's job.
func (s *solverFlags) apply(j *job.Settings, c *console) (err error) {
	j.Options.Fit, err = s.settings(c)
	j.Options.Pitches = s.pitches
	j.Options.AllIterations, j.StartHz, j.Reads = s.fit.Tolerance == 0, s.w.Hz, []string{s.wFile, s.hFile}
	return err
}

// readStart reads a factor, if a file was given for it.
func readStart(factor, path string, c *console) (dump.Factor, error) {
	if path == "" {
		return dump.Factor{}, nil
	}
	f, err := dump.ReadFactor(path)
	if err != nil {
		return f, fmt.Errorf("--init %s: %w", factor, err)
	}
	for _, warning := range f.Warnings {
		c.warn(path, warning)
	}
	return f, nil
}
