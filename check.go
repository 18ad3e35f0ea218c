package separate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"separate/internal/describe"
	"separate/internal/recipe"
	"separate/internal/usage"
	"separate/nmf"
	"separate/sound"
)

// The limits of a separation. Those of the FFT size are in package stft,
// and those of a recording in package sound.
const (
	MaxRank      = recipe.MaxRank // also the most stems of the textbook recipe
	MaxStems     = 64             // of the other recipes
	MaxExamples  = 256
	MaxLags      = 64
	MaxPower     = 2
	MaxMaskPower = 100
	MaxOverlap   = 512 // FFT size ÷ hop

	MaxTemplateSize   = 1 << 26 // values in W, times the channels for a tensor: 256 MiB
	MaxActivationSize = 1 << 28 // values in H: 1 GiB
)

// leastPower is the least Power and MaskPower.
const leastPower = 0.1

// leastStemPower is the least Power at which an NMF of each stem still tells a loud note from a soft one.
const leastStemPower = 0.5

func (r *request) check() error {
	return usage.Mark(cmp.Or(r.checkRanges(), r.checkNames(), r.checkRecipe(), checkExamples(r.Examples), r.checkScore(), checkCount(r.tempo, r.metre)))
}

func (r *request) checkScore() error {
	if r.Score == nil {
		return nil
	}
	return r.Score.Check()
}

// checkRanges refuses at once what the solver would refuse after the mix is read.
func (r *request) checkRanges() error {
	stems, fit, frame := MaxStems, r.Fit, r.STFT
	if r.recipe == Textbook {
		stems = MaxRank
	}
	if frame.Size == 0 { // it follows the rate, so any will do here
		frame.Size, frame.Hop = 16, min(frame.Hop, 4)
	}
	return cmp.Or(
		within("the rank", cmp.Or(r.Rank, 1), 1, MaxRank),
		within("the number of stems", cmp.Or(r.Stems, 1), 1, stems),
		within("the number of examples", len(r.Examples), 0, MaxExamples),
		within("the number of the examples' names", len(recipe.ExampleNames(r.Examples)), 0, MaxStems),
		within("the number of lags", cmp.Or(r.Fit.Lags, 1), 1, MaxLags),
		within("the power", r.Power, leastPower, MaxPower),
		within("the mask power", cmp.Or(r.maskPower, 1), leastPower, MaxMaskPower),
		frame.WithDefaults(0).Check(),
		within("the number of iterations", cmp.Or(fit.Iterations, 1), 1, math.MaxInt32),
		within("the tolerance", fit.Tolerance, 0, 1),
		within("the number of restarts", cmp.Or(fit.Restarts, 1), 1, nmf.MaxRestarts),
		within("the sparsity", fit.Sparsity, 0, nmf.MaxPenalty),
		within("the smoothness", fit.Smoothness, 0, nmf.MaxPenalty),
		within("the rank times the lags", r.Rank*max(fit.Lags, 1), 0, nmf.MaxRank),
	)
}

func (r *request) checkRecipe() error {
	examples, w, h := len(recipe.ExampleNames(r.Examples)), r.Fit.W, r.Fit.H
	given := len(r.Pitches)
	if w != nil {
		given = w.Cols
	}
	switch {
	case r.textbookOnly != "" && r.recipe != Textbook:
		return fmt.Errorf("a name, a score or an example makes its own start and templates, and cannot be combined with %s: leave one out", r.textbookOnly)
	case r.Informed && (r.Score == nil || len(r.Examples)+len(r.Instruments) > 0 || r.Rank > 0 || r.Stems > 0 && r.Stems != len(r.Score.Parts)):
		return errors.New("score-informed NMF takes its stems and its rank from a score alone: leave out names, examples and numbers")
	case r.Power < leastStemPower && !r.classic():
		return fmt.Errorf("a power of %v flattens the spectrogram too much to separate instruments: use at least %v, or a rank alone", r.Power, leastStemPower)
	case w != nil && len(r.Pitches) > 0:
		return errors.New("the fit can start from combs or from given templates, not from both: leave one out")
	case slices.ContainsFunc(r.Pitches, func(midi int) bool { return midi < 0 || midi > 127 }):
		return errors.New("the pitch of a comb must be a MIDI note from 0 to 127")
	case given > r.Rank:
		return fmt.Errorf("a rank of %d is below the %d templates that are given: raise it or leave it out", r.Rank, given)
	case h != nil && h.Rows != r.Rank:
		return fmt.Errorf("the given H has %d activations, but the rank is %d: they must be equal", h.Rows, r.Rank)
	case r.Rank > 0 && r.Rank < r.Stems:
		return fmt.Errorf("a rank of %d is too low for %d stems: each stem needs a component, so raise the rank or leave it out", r.Rank, r.Stems)
	case r.Stems > 0 && r.Stems < examples:
		return fmt.Errorf("%d examples need a stem each, but the number of stems is %d: raise it or leave it out", examples, r.Stems)
	case r.Rank > 0 && r.Rank < examples:
		return fmt.Errorf("a rank of %d is too low for %d examples: raise it or leave it out", r.Rank, examples)
	case r.recipe == Textbook && r.Rank == 0:
		return fmt.Errorf("with %s the number of stems is not estimated: give a rank", r.textbookOnly)
	case r.recipe == Textbook && r.Rank != r.Stems:
		return fmt.Errorf("with %s each component is a stem, so a rank of %d cannot make %d stems: give the rank alone, and regroup the result",
			r.textbookOnly, r.Rank, r.Stems)
	}
	return nil
}

func (r *request) checkNames() error {
	var sounds []describe.Sound
	for _, name := range r.Instruments {
		sound, err := recipe.Instrument(name)
		if err != nil {
			return err
		}
		sounds = append(sounds, sound)
	}
	kit := slices.DeleteFunc(sounds, func(s describe.Sound) bool { return s.Instrument() != describe.Drums })
	switch least := len(r.Instruments) + max(len(r.GuideNames()), 1); {
	case len(kit) == 4:
		return errors.New("kick, snare and cymbals leave nothing for the drums, as toms count as snares: leave one out")
	case r.Rest != "" && r.named() == 0:
		return fmt.Errorf("%q is what the other names leave: name an instrument too, as in voice,%[1]s", r.Rest)
	case r.Rest != "" && r.Stems != r.named()+1:
		return fmt.Errorf("with %q there are %d stems, not %d: leave the number out", r.Rest, r.named()+1, r.Stems)
	case r.recipe == ByName && r.Stems < least:
		return fmt.Errorf("the names and what they leave need %d stems, but the number of stems is %d: raise it or leave it out", least, r.Stems)
	}
	return nil
}

func checkExamples(examples []recipe.Example) error {
	for _, e := range examples {
		if e.Name == "" {
			return errors.New("an example has no name: give it that of its stem")
		}
		if err := checkExample(e); err != nil {
			return fmt.Errorf("example %q: %w", e.Name, err)
		}
	}
	return nil
}

func checkExample(e recipe.Example) error {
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

func checkSource(s sound.Source) error {
	f := s.Format()
	if err := cmp.Or(
		within("the number of channels", f.Channels, 1, sound.MaxChannels),
		within("the sample rate", f.Rate, 1, sound.MaxRate),
	); err != nil {
		return err
	}
	switch hours := sound.Seconds(s) / 3600; {
	case s.Len() == 0:
		return errors.New("the recording holds no samples")
	case hours > sound.MaxHours:
		return fmt.Errorf("the recording lasts %.1f hours and the limit is %d: separate it a passage at a time", hours, sound.MaxHours)
	}
	return nil
}

// checkSize checks the products of settings that are each within their limits,
// and any given factors against the mix.
func (r *request) checkSize(mix sound.Source) error {
	frame := r.STFT.WithDefaults(mix.Format().Rate)
	if err := frame.Check(); err != nil {
		return err
	}
	rank := int64(cmp.Or(r.Rank, recipe.AssumedRank))
	frames := int64(frame.Frames(mix.Len()))
	templateRows := frame.Bins() * max(r.Fit.Lags, 1)
	rows := int64(templateRows) * int64(max(r.Fit.Channels, 1))
	switch w, h := r.Fit.W, r.Fit.H; {
	case frame.Size > MaxOverlap*frame.Hop:
		return fmt.Errorf("a hop of %d is too small for an FFT of %d samples: use at least %d",
			frame.Hop, frame.Size, (frame.Size+MaxOverlap-1)/MaxOverlap)
	case rank*frames > MaxActivationSize:
		return fmt.Errorf("%d components over %d frames exceed the limit of %d activation values: raise the hop, lower the rank or take a passage",
			rank, frames, MaxActivationSize)
	case rank*rows > MaxTemplateSize:
		return fmt.Errorf("%d templates of %d values exceed the limit of %d in all: lower the FFT size, the rank or the lags",
			rank, rows, MaxTemplateSize)
	case w != nil && w.Rows != templateRows:
		return fmt.Errorf("the given W has %d rows where %d are needed: use the FFT size and the lags that it was learned with", w.Rows, templateRows)
	case h != nil && (h.Cols == 0 || max(int64(h.Cols)-frames, frames-int64(h.Cols)) > 1):
		return fmt.Errorf("the given H has %d frames and the mix %d: use the recording and the hop that it was learned with", h.Cols, frames)
	}
	return nil
}

// within refuses a value outside a range, and NaN.
func within[T int | float64](what string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", what, least, most, value)
}

func nonNegative(values []float32) bool {
	return !slices.ContainsFunc(values, func(v float32) bool { return !(v >= 0 && v <= math.MaxFloat32) })
}
