// Package recipe holds the ways to learn a model of a mix. Each takes the mix's
// spectrogram and returns [Factors] in which every component has one stem.
//
//	Textbook    one NMF, and each component is a stem                     textbook.go
//	Supervised  an NMF of each example, whose templates then fit the mix  supervised.go
//	Blind       notes are sorted into instruments, then an NMF for each   blind.go
//	ByName      the namer finds voice, drums or bass, then an NMF for each named.go
//	ByExample   Blind, steered by examples; or from saved templates       example.go
//	ByScore     an NMF whose activations follow an aligned score          scored.go
//
// Their constants are in tuning.go.
package recipe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"separate/internal/matrix"
	"separate/nmf"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

// The limits of a model.
const (
	MaxRank = 512
	// AssumedRank stands in for a rank that the recipe has yet to choose.
	AssumedRank = 64
)

// Settings are what a recipe is told. The caller has checked their ranges.
type Settings struct {
	Stems int     // 0 is estimated, or follows from the guides
	Rank  int     // 0 is chosen
	Power float64 // WH ≈ |X|^Power
	// Fit holds the solver's settings for the fit that gives the factors. Zero
	// Iterations are the recipe's own.
	Fit nmf.Settings

	Pitches   []int // the textbook starts from a comb for each of these MIDI notes
	AnyWindow bool  // the recipe may choose another FFT size and hop

	Names    []string // some of the Instruments
	Examples []Example
	Score    *score.Score

	Progress func(Progress) // may be nil
}

// A Recipe learns the factors of a mix.
type Recipe func(context.Context, *stft.Spectrogram, Settings) (*Factors, error)

// An Example tells what one instrument sounds like.
type Example struct {
	Name   string       // of the stem
	Source sound.Source // a recording at any rate and level; nil with templates

	W     *matrix.Matrix // templates, a row per frequency
	Hz    []float64      // the frequency of each row of W, rising
	Fixed bool           // its templates do not adapt to the mix
}

// Progress is how far a stage of the work has come.
type Progress struct {
	Stage       string
	Done, Total int       // iterations or blocks; a fit may stop before Total
	Step        *nmf.Step // the solver's state, in a stage that is a fit
}

// GuideNames returns the names of the score's parts, or else those of the examples.
func (s Settings) GuideNames() []string {
	if s.Score != nil {
		return s.Score.Names()
	}
	return ExampleNames(s.Examples)
}

// withRest adds the name of a stem for what the guides do not explain.
func withRest(names []string) []string {
	name := "rest"
	for n := 2; IndexOfName(names, name) >= 0; n++ {
		name = fmt.Sprint("rest ", n)
	}
	return append(names, name)
}

// IndexOfName ignores letter case, as many file systems do.
func IndexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// Report tells the caller that done of total steps of a stage are done.
func (s Settings) Report(stage string, done, total int) {
	if s.Progress != nil {
		s.Progress(Progress{Stage: stage, Done: done, Total: total})
	}
}

// watch returns the solver's Progress for a stage.
func (s Settings) watch(stage string, iterations int) func(nmf.Step) {
	if s.Progress == nil {
		return nil
	}
	return func(step nmf.Step) {
		s.Progress(Progress{Stage: stage, Done: step.Iteration, Total: iterations, Step: &step})
	}
}
