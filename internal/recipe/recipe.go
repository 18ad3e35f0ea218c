// Package recipe learns the model of a mix. A [Request] becomes a [Plan], which is a list of steps
// and one STFT (plan.go). [Plan.Run] takes the steps in turn (run.go). Each takes its stems out of
// what the steps before it have left, and returns [Factors] in which every component has one stem.
//
//	denoising   a floor for each noise, beside an NMF of what stands above it   denoise.go
//	naming      the namer finds voice, bass and drums, then an NMF for each     naming.go
//	gathering   sorted instruments are gathered into families, such as strings  families.go
//	scoring     an NMF whose activations follow an aligned score                scored.go
//	matching    saved templates start the solver                                dictionary.go
//	sorting     notes are sorted into instruments, blindly or by examples       blind.go
//	textbook    one NMF, and each component is a stem                           textbook.go
//	supervised  an NMF of each example, whose templates then fit the mix        supervised.go
//	informed    one NMF, with the zeros of a score in W and H                   informed.go
//
// No step calls another. Their constants are in tuning.go.
package recipe

import (
	"fmt"
	"slices"
	"strings"

	"separate/matrix"
	"separate/nmf"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

// The limits of a model.
const (
	MaxRank = 512
	// AssumedRank stands in for a rank that the steps have yet to choose.
	AssumedRank = 64
)

// A Request is what the user has asked for. The caller has checked its ranges.
type Request struct {
	Stems int           // in all; 0 is estimated, or follows from the guides
	Rank  int           // in all; 0 is chosen
	STFT  stft.Settings // zeros are chosen
	Power float64       // WH ≈ |X|^Power
	// Fit holds the solver's settings for the fits that give the factors. Zero Iterations are the step's own.
	Fit nmf.Settings

	Textbook, Supervised, Informed bool  // one of the textbook's recipes, which use no network
	Pitches                        []int // the textbook starts from a comb for each of these MIDI notes

	Instruments []string // names that [Instrument] knows, as their stems are to be called
	Rest        string   // what the stem for all else is to be called; "rest" if empty
	Examples    []Example
	Score       *score.Score
}

// An Example tells what one instrument sounds like.
type Example struct {
	Name   string       // of the stem
	Source sound.Source // a recording at any rate and level; nil with templates

	W     *matrix.Matrix // templates, a row per frequency
	Hz    []float64      // the frequency of each row of W, rising
	Fixed bool           // its templates do not adapt to the mix
}

func (e Example) saved() bool { return e.W != nil }

// GuideNames returns the names of the score's parts, and then those of the other examples.
func (r Request) GuideNames() (names []string) {
	if r.Score != nil {
		names = r.Score.Names()
	}
	for _, name := range ExampleNames(r.Examples) {
		if r.Score == nil || r.Score.Index(name) < 0 {
			names = append(names, name)
		}
	}
	return names
}

// ExampleNames returns the names of the examples, each once, in their order.
func ExampleNames(examples []Example) (names []string) {
	for _, e := range examples {
		if !slices.Contains(names, e.Name) {
			names = append(names, e.Name)
		}
	}
	return names
}

// examplesOf returns the examples of one name.
func examplesOf(examples []Example, name string) []Example {
	return slices.DeleteFunc(slices.Clone(examples), func(e Example) bool { return e.Name != name })
}

// freeName returns a name, with a number after it if it is taken.
func freeName(taken []string, name string) string {
	free := name
	for n := 2; IndexOfName(taken, free) >= 0; n++ {
		free = fmt.Sprint(name, " ", n)
	}
	return free
}

// IndexOfName ignores letter case, as many file systems do.
func IndexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
