package separate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"separate/internal/recipe"
	"separate/internal/usage"
	"separate/nmf"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

// Options say how to separate a mix. The zero value separates it blindly into
// as many stems as it seems to hold.
type Options struct {
	Stems int // 0 is estimated, or follows from the guides
	Rank  int // components; 0 is chosen. Alone, it is also the number of stems

	STFT      stft.Settings // zeros follow the sample rate
	Power     float64       // Y = |X|^Power; 0 is 1
	MaskPower float64       // 0 is the recipe's own: 1 in the textbook's

	// PlainMasks masks both channels of a stereo mix alike, and leaves out the
	// filter that follows where each stem sits.
	PlainMasks bool

	// Fit holds the solver's settings, but for Rank, Channels and Progress,
	// which Learn sets. Zero Iterations are the recipe's own. Lags, restarts
	// and a random or given start belong to the textbook recipe.
	Fit nmf.Settings
	// Pitches starts the textbook recipe from a harmonic comb for each of these MIDI
	// notes, in place of Fit.W. With either, a higher Rank adds free templates.
	Pitches []int
	// ScoreCombs makes the textbook's score-informed NMF of Score, from a comb for each of its pitches.
	ScoreCombs bool
	// AllIterations lets no fit stop early. Otherwise a Fit.Tolerance of 0 is
	// DefaultTolerance, as in the command.
	AllIterations bool
	// Tensor factorises channels × bins × frames, which gives each component a
	// gain in each channel. It belongs to the textbook recipe.
	Tensor bool

	// Names asks for stems by name: voice, drums, bass, guitar, keys, strings, winds, kick, snare or
	// cymbals, or a synonym such as vocals or piano. The stems bear these names in lower case, and come
	// first. A last stem holds what no name or guide accounts for. It is rest, or other if that is among the names.
	Names    []string
	Examples []Example
	Score    *score.Score

	// SkipNotes saves the time of finding notes, beats and key. The textbook's recipes read theirs off H in any case.
	SkipNotes bool
	// Tempo, in beats a minute, and Metre settle what is otherwise found, if they are not zero.
	Tempo float64
	Metre score.Metre

	// Progress, if not nil, is told of each step, from one goroutine at a time.
	Progress func(Progress)
}

// DefaultTolerance stops a fit when its loss has all but stopped falling.
const DefaultTolerance = 1e-4

// An Example tells what one instrument sounds like. It is either a recording or templates that were learned before.
type Example struct {
	Name   string       // of the stem
	Source sound.Source // a recording at any rate and level; nil with templates

	W     *nmf.Matrix // templates, a row per frequency
	Hz    []float64   // the frequency of each row of W, rising
	Fixed bool        // its templates do not adapt to the mix
}

// Progress is how far the work has come.
type Progress struct {
	Stage       string
	Done, Total int       // iterations or blocks of the stage; a fit may stop before Total
	Share       float64   // of all the work of Learn, from 0 to 1; it never falls
	Step        *nmf.Step // the solver's state, in a stage that is a fit
}

// An OptionError says that the options are wrong, by themselves or for this mix.
type OptionError struct{ error }

// Unwrap returns the cause.
func (e OptionError) Unwrap() error { return e.error }

// asOptionError returns an error that is the caller's to mend as an OptionError, and any other as it is.
func asOptionError(err error) error {
	if errors.As(err, &usage.Error{}) {
		return OptionError{err}
	}
	return err
}

// A Recipe is a way to learn a model.
type Recipe string

// The recipes. ByScore may have had examples too, and ByName both.
const (
	Textbook   Recipe = "textbook"
	Supervised Recipe = "supervised"
	Informed   Recipe = "informed"
	Blind      Recipe = "blind"
	ByName     Recipe = "name"
	ByExample  Recipe = "example"
	ByScore    Recipe = "score"
)

// Recipe returns the recipe that the options choose:
//
//   - with ScoreCombs, it is the textbook's score-informed NMF;
//   - with names, those instruments are taken out first;
//   - with examples that are all recordings, and are fixed or have lags, it is the textbook's supervised NMF;
//   - with a score or other examples, they say which components make each stem;
//   - with a rank alone, or as many stems as components, the textbook recipe
//     makes one stem of each component;
//   - otherwise the components are sorted into instruments blindly.
func (o Options) Recipe() Recipe {
	switch {
	case o.ScoreCombs:
		return Informed
	case len(o.instruments()) > 0:
		return ByName
	case o.Score != nil:
		return ByScore
	case o.supervised():
		return Supervised
	case len(o.Examples) > 0:
		return ByExample
	case o.Rank > 0 && cmp.Or(o.Stems, o.Rank) == o.Rank, o.textbookOnly() != "":
		return Textbook
	}
	return Blind
}

func (o Options) supervised() bool {
	return len(o.Examples) > 0 && !slices.ContainsFunc(o.Examples, func(e Example) bool { return e.W != nil }) &&
		(o.Fit.Lags > 1 || slices.ContainsFunc(o.Examples, func(e Example) bool { return e.Fixed }))
}

// instruments returns the names as their stems will have them, with each instrument once. One
// that is also a part of the score or an example is left to that guide.
func (o Options) instruments() (names []string) {
	taken := o.guides().GuideNames()
	for _, name := range o.lowerNames() {
		same := func(other string) bool { return recipe.SameInstrument(name, other) }
		if !recipe.IsRest(name) && !slices.ContainsFunc(taken, same) {
			names, taken = append(names, name), append(taken, name)
		}
	}
	return names
}

func (o Options) lowerNames() (names []string) {
	for _, name := range o.Names {
		names = append(names, strings.ToLower(strings.TrimSpace(name)))
	}
	return names
}

// guides returns a request that holds only the score and the examples.
func (o Options) guides() recipe.Request {
	r := recipe.Request{Score: o.Score}
	for _, e := range o.Examples {
		r.Examples = append(r.Examples, recipe.Example(e))
	}
	return r
}

// textbookOnly names an option that only the textbook recipe has, if one is set.
// The other recipes make their own start, of templates that last one frame.
func (o Options) textbookOnly() string {
	switch {
	case o.Fit.W != nil || o.Fit.H != nil || len(o.Pitches) > 0:
		return "a given start"
	case o.Fit.Lags > 1 && (!o.supervised() || o.Score != nil || len(o.Names) > 0):
		return "lags"
	case o.Tensor:
		return "a tensor"
	case o.Fit.Restarts > 1:
		return "restarts"
	case o.Fit.Init == nmf.Random:
		return "a random start"
	}
	return ""
}

// Check reports what is wrong with the options whatever the mix. The error is
// an [OptionError].
func (o Options) Check() error { return asOptionError(o.request().check()) }
