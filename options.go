package separate

import (
	"cmp"
	"slices"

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
	// AllIterations lets no fit stop early. Otherwise a Fit.Tolerance of 0 is
	// DefaultTolerance, as in the command.
	AllIterations bool
	// Tensor factorises channels × bins × frames, which gives each component a
	// gain in each channel. It belongs to the textbook recipe.
	Tensor bool

	// Names asks for stems by name: any of voice, drums and bass, in any letter case.
	// They come first, and a last stem, rest, holds what no name or guide accounts for.
	Names    []string
	Examples []Example
	Score    *score.Score

	// Progress, if not nil, is told of each step, from one goroutine at a time.
	Progress func(Progress)
}

// DefaultTolerance stops a fit when its loss has all but stopped falling.
const DefaultTolerance = 1e-4

// An Example tells what one instrument sounds like. It has the Name of its stem,
// and either a Source, which is a recording at any rate and level, or templates
// learned before: W, with the frequency of each row in Hz. Fixed says that its
// templates must not adapt to the mix.
type Example = recipe.Example

// Progress is how far a Stage of the work has come: Done of Total iterations or
// blocks. In a stage that is a fit, Step is the solver's state.
type Progress = recipe.Progress

// An OptionError says that the options are wrong, by themselves or for this mix.
type OptionError = usage.Error

// A Recipe is a way to learn a model.
type Recipe string

// The recipes. ByScore may have had examples too, and ByName both.
const (
	Textbook   Recipe = "textbook"
	Supervised Recipe = "supervised"
	Blind      Recipe = "blind"
	ByName     Recipe = "name"
	ByExample  Recipe = "example"
	ByScore    Recipe = "score"
)

// Recipe returns the recipe that the options choose:
//
//   - with names, those instruments are taken out first;
//   - with examples that are all recordings, and are fixed or have lags, it is the textbook's supervised NMF;
//   - with a score or other examples, they say which components make each stem;
//   - with a rank alone, or as many stems as components, the textbook recipe
//     makes one stem of each component;
//   - otherwise the components are sorted into instruments blindly.
func (o Options) Recipe() Recipe {
	switch {
	case len(o.unguidedNames()) > 0:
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

// unguidedNames returns the names as their stems will have them, each once. An
// instrument that is also a part of the score or an example is left to that guide.
func (o Options) unguidedNames() (names []string) {
	var guided []string
	for _, name := range (recipe.Settings{Score: o.Score, Examples: o.Examples}).GuideNames() {
		guided = append(guided, recipe.Instrument(name))
	}
	for _, name := range o.Names {
		if name = recipe.Instrument(name); !slices.Contains(names, name) && !slices.Contains(guided, name) {
			names = append(names, name)
		}
	}
	return names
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
func (o Options) Check() error { return o.plan().check() }

// A plan is the options with the recipe chosen and the defaults filled in.
type plan struct {
	recipe Recipe
	recipe.Settings
	stft         stft.Settings
	maskPower    float64
	tensor       bool
	textbookOnly string
	warnings     []string
}

func (o Options) plan() *plan {
	p := &plan{
		recipe: o.Recipe(), stft: o.STFT, maskPower: o.MaskPower, tensor: o.Tensor, textbookOnly: o.textbookOnly(),
		Settings: recipe.Settings{
			Stems: o.Stems, Rank: o.Rank, Power: cmp.Or(o.Power, 1), Fit: o.Fit,
			Pitches: o.Pitches, AnyWindow: o.STFT.Size == 0 && o.STFT.Hop == 0 && len(o.Names) == 0,
			Names: o.unguidedNames(), Examples: o.Examples, Score: o.Score, Progress: o.Progress,
		},
	}
	p.Fit.Rank, p.Fit.Channels, p.Fit.Progress = 0, 0, nil
	if p.Fit.Tolerance = cmp.Or(o.Fit.Tolerance, DefaultTolerance); o.AllIterations {
		p.Fit.Tolerance = 0
	}
	if len(o.Names) > 0 {
		p.Stems = cmp.Or(p.Stems, len(p.Names)+len(p.GuideNames())+1)
	}
	if p.recipe != Textbook {
		return p
	}
	switch {
	case p.Rank != 0:
	case p.Fit.W != nil:
		p.Rank = p.Fit.W.Cols
	case len(p.Pitches) > 0:
		p.Rank = len(p.Pitches)
	case p.Fit.H != nil:
		p.Rank = p.Fit.H.Rows
	default:
		p.Rank = p.Stems
		p.warnings = []string{"with " + p.textbookOnly + " the recipe is the textbook's: each stem is one component, not a whole instrument"}
	}
	p.Stems = cmp.Or(p.Stems, p.Rank)
	return p
}

// fitTo completes the plan for a mix, and checks both.
func (p *plan) fitTo(mix sound.Source) error {
	if err := cmp.Or(p.check(), checkSource(mix)); err != nil {
		return err
	}
	if p.stft = p.stft.WithDefaults(mix.Format().Rate); p.tensor {
		p.Fit.Channels = mix.Format().Channels
	}
	if err := p.stft.Check(); err != nil {
		return usage.Mark(err)
	}
	return usage.Mark(p.checkSize(mix))
}

// classic reports whether the recipe stays as the textbook has it: with no offset taken out, and no stereo filter.
func (p *plan) classic() bool { return p.recipe == Textbook || p.recipe == Supervised }
