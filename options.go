package separate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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
	// Tensor factorises channels × bins × frames, which gives each component a
	// gain in each channel. It belongs to the textbook recipe.
	Tensor bool

	Examples []Example
	Score    *score.Score

	// Progress, if not nil, is told of each step, from one goroutine at a time.
	Progress func(Progress)
}

// DefaultTolerance is a Fit.Tolerance that stops a fit when its loss has all
// but stopped falling.
const DefaultTolerance = 1e-4

// An Example tells what one instrument sounds like, by a recording of it or by
// templates learned before.
type Example struct {
	Name   string       // of the stem
	Source sound.Source // a recording at any rate and level; nil with templates

	W     *nmf.Matrix // templates, a row per frequency
	Hz    []float64   // the frequency of each row of W, rising
	Fixed bool        // the templates do not adapt to the mix
}

// Progress is how far a stage of the work has come.
type Progress struct {
	Stage       string
	Done, Total int       // iterations or blocks; a fit may stop before Total
	Step        *nmf.Step // the solver's state, in a stage that is a fit
}

// An OptionError says that the options are wrong, by themselves or for this mix.
type OptionError struct{ error }

// Unwrap returns the cause.
func (e OptionError) Unwrap() error { return e.error }

// Check reports what is wrong with the options whatever the mix. The error is
// an [OptionError].
func (o Options) Check() error {
	o, _ = o.withDefaults()
	if err := cmp.Or(o.checkRanges(), o.checkStart(), o.checkRecipe(), o.checkExamples()); err != nil {
		return OptionError{err}
	}
	return nil
}

// resolve returns the options checked, and complete for a mix.
func (o Options) resolve(mix sound.Source) (_ Options, warnings []string, err error) {
	if err := cmp.Or(o.Check(), checkSource(mix)); err != nil {
		return o, nil, err
	}
	o, warnings = o.withDefaults()
	o.STFT = o.STFT.WithDefaults(mix.Format().Rate)
	if o.Tensor {
		o.Fit.Channels = mix.Format().Channels
	}
	if err := o.STFT.Check(); err != nil {
		return o, nil, OptionError{err}
	}
	if err := cmp.Or(o.checkSize(mix), o.checkStartShape(mix)); err != nil {
		return o, nil, OptionError{err}
	}
	return o, warnings, nil
}

func (o Options) withDefaults() (_ Options, warnings []string) {
	o.Power = cmp.Or(o.Power, 1)
	switch {
	case o.guided():
	case o.Rank == 0 && o.Fit.W != nil:
		o.Rank = o.Fit.W.Cols
	case o.Rank == 0 && o.Fit.H != nil:
		o.Rank = o.Fit.H.Rows
	case o.Rank == 0 && o.Stems > 0 && o.textbookOnly() != "":
		o.Rank = o.Stems
		warnings = append(warnings, fmt.Sprintf(
			"with %s the recipe is the textbook's: each stem is one component, not a whole instrument", o.textbookOnly()))
	}
	if !o.guided() {
		o.Stems = cmp.Or(o.Stems, o.Rank)
	}
	o.Fit.Rank, o.Fit.Channels, o.Fit.Progress = o.Rank, 0, nil
	return o, warnings
}

func (o Options) guided() bool { return o.Score != nil || len(o.Examples) > 0 }

// textbook reports whether each component is to be a stem.
func (o Options) textbook() bool { return !o.guided() && o.Rank > 0 && o.Rank == o.Stems }

// textbookOnly names an option that only the textbook recipe has, if one is set.
// The other recipes make their own start, of templates that last one frame.
func (o Options) textbookOnly() string {
	switch {
	case o.Fit.W != nil || o.Fit.H != nil:
		return "a given start"
	case o.Fit.Lags > 1:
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

func (o Options) checkRecipe() error {
	option := o.textbookOnly()
	switch {
	case o.Rank > 0 && o.Rank < o.Stems:
		return fmt.Errorf("a rank of %d is too low for %d stems: each stem needs a component, so raise the rank or leave it out", o.Rank, o.Stems)
	case o.Stems > 0 && o.Stems < len(o.exampleNames()):
		return fmt.Errorf("%d examples need a stem each, but the number of stems is %d: raise it or leave it out", len(o.exampleNames()), o.Stems)
	case o.Rank > 0 && o.Rank < len(o.exampleNames()):
		return fmt.Errorf("a rank of %d is too low for %d examples: raise it or leave it out", o.Rank, len(o.exampleNames()))
	case option == "" || o.textbook():
		return nil
	case o.guided():
		return fmt.Errorf("a score or an example makes its own start and templates, and cannot be combined with %s: leave one out", option)
	case o.Rank == 0:
		return fmt.Errorf("with %s the number of stems is not estimated: give a rank", option)
	}
	return fmt.Errorf("with %s each component is a stem, so a rank of %d cannot make %d stems: give the rank alone, and regroup the result",
		option, o.Rank, o.Stems)
}

// checkStart checks the given factors against the rank.
func (o Options) checkStart() error {
	switch w, h := o.Fit.W, o.Fit.H; {
	case o.guided():
	case w != nil && w.Cols != o.Rank:
		return fmt.Errorf("the given W has %d templates, but the rank is %d: leave the rank out", w.Cols, o.Rank)
	case h != nil && h.Rows != o.Rank:
		return fmt.Errorf("the given H has %d activations, but the rank is %d: they must be equal", h.Rows, o.Rank)
	}
	return nil
}

// checkStartShape checks the given factors against the mix's spectrogram.
func (o Options) checkStartShape(mix sound.Source) error {
	rows, frames := max(o.Fit.Lags, 1)*o.STFT.Bins(), o.STFT.Frames(mix.Len())
	switch w, h := o.Fit.W, o.Fit.H; {
	case w != nil && w.Rows != rows:
		return fmt.Errorf("the given W has %d rows where %d are needed: use the FFT size and the lags that it was learned with", w.Rows, rows)
	case h != nil && h.Cols != frames:
		return fmt.Errorf("the given H has %d frames and the mix %d: use the recording and the hop that it was learned with", h.Cols, frames)
	}
	return nil
}

func (o Options) checkExamples() error {
	for _, e := range o.Examples {
		if e.Name == "" {
			return errors.New("an example has no name: give it that of its stem")
		}
		if err := e.check(); err != nil {
			return fmt.Errorf("example %q: %w", e.Name, err)
		}
	}
	return nil
}

func (e Example) check() error {
	switch {
	case (e.Source == nil) == (e.W == nil):
		return errors.New("give either a recording or templates")
	case e.Source != nil:
		return checkSource(e.Source)
	case e.W.Cols < 1 || e.W.Cols > MaxRank:
		return fmt.Errorf("it must have from 1 to %d templates, not %d", MaxRank, e.W.Cols)
	case len(e.Hz) != e.W.Rows || len(e.Hz) < 2:
		return fmt.Errorf("its templates have %d rows and %d frequencies: they need one for each row, and at least two", e.W.Rows, len(e.Hz))
	case !nonNegative(e.W.Data):
		return errors.New("its templates must be finite and not negative")
	}
	for i, hz := range e.Hz[1:] {
		if !(hz > e.Hz[i]) {
			return fmt.Errorf("its frequencies must rise, but %g Hz follows %g Hz", hz, e.Hz[i])
		}
	}
	return nil
}

// exampleNames returns the names of the examples, each once, in their order.
func (o Options) exampleNames() []string {
	var names []string
	for _, e := range o.Examples {
		if !slices.Contains(names, e.Name) {
			names = append(names, e.Name)
		}
	}
	return names
}

// report tells the caller that done of total steps of a stage are done.
func (o Options) report(stage string, done, total int) {
	if o.Progress != nil {
		o.Progress(Progress{Stage: stage, Done: done, Total: total})
	}
}

// watch returns the solver's Progress for a stage.
func (o Options) watch(stage string, iterations int) func(nmf.Step) {
	if o.Progress == nil {
		return nil
	}
	return func(s nmf.Step) {
		o.Progress(Progress{Stage: stage, Done: s.Iteration, Total: iterations, Step: &s})
	}
}
