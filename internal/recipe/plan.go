package recipe

import (
	"cmp"
	"context"
	"slices"

	"separate/internal/usage"
	"separate/stft"
)

// A Plan is how one mix will be learned.
type Plan struct {
	Stems int // that are sure to come

	request Request
	mix     *stft.Spectrogram
	steps   []step
	names   []string // of the first stems, in the order in which the steps make them
}

// A step takes some stems out of a mix.
type step interface {
	// outline says what the step is called, what it goes through and which stems it names.
	outline() outline
	// learn returns the factors of the step's stems. Unless its task is the last, they hold what it leaves.
	learn(ctx context.Context, mix *stft.Spectrogram, t task) (*Factors, error)
}

type outline struct {
	name   string
	stages []stage
	stems  []string
}

// NewPlan listens to the examples, chooses the steps and the STFT, and refuses what cannot go together.
// The mix may come with any STFT of the request's window.
func NewPlan(ctx context.Context, mix *stft.Spectrogram, r Request) (*Plan, error) {
	noises, err := r.noises(ctx, mix)
	if err != nil {
		return nil, err
	}
	p := &Plan{request: r, mix: mix, Stems: r.stems(len(noises))}
	p.steps = r.steps(noises, p.Stems)
	for _, s := range p.steps {
		p.names = append(p.names, s.outline().stems...)
	}
	if err := p.check(len(noises)); err != nil {
		return nil, err
	}
	if len(p.names) > 0 && p.Stems == len(p.names)+1 {
		p.names = append(p.names, p.restName())
	}
	if r.STFT.Size == 0 && r.STFT.Hop == 0 && len(p.steps) == 1 {
		err = p.chooseWindow(ctx)
	}
	return p, err
}

// steps returns what is done, in order, to make so many stems. Zero stems are estimated.
func (r Request) steps(noises []noise, stems int) (steps []step) {
	switch {
	case r.Textbook:
		return []step{textbook{r.Pitches, r.Rank}}
	case r.Supervised:
		return []step{supervised{r.Examples}}
	case r.Informed:
		return []step{informed{r.Score}}
	}

	if len(noises) > 0 {
		steps = append(steps, denoising{noises})
	}
	byCells, families := instrumentsOf(r.Instruments)
	if len(byCells) > 0 {
		steps = append(steps, naming{byCells})
	}
	if len(families) > 0 {
		steps = append(steps, gathering{families})
	}

	left, examples := stems-len(noises)-len(r.Instruments), without(r.Examples, noises)
	switch {
	case r.Score != nil:
		steps = append(steps, scoring{r.Score, examples, r.Stems == 0})
	case left == 1 && len(steps) > 0:
		// What is left is the last stem.
	case slices.ContainsFunc(examples, Example.saved):
		steps = append(steps, matching{examples})
		if left > len(ExampleNames(examples))+1 {
			steps = append(steps, sorting{})
		}
	default:
		steps = append(steps, sorting{examples})
	}
	return steps
}

// stems returns the number of stems, or 0 if it is to be estimated. A single guide gets a stem for the
// rest, since there would be nothing to separate, and so does noise.
func (r Request) stems(noises int) int {
	guides := len(r.GuideNames())
	if r.Stems > 0 || guides == 0 || r.Informed {
		return cmp.Or(r.Stems, guides)
	}
	return max(guides, noises+1, 2)
}

// restName returns the name of a last stem that no step names.
func (p *Plan) restName() string {
	for _, name := range p.request.GuideNames() {
		if IndexOfName(p.names, name) < 0 { // an example that gets all that is left
			return name
		}
	}
	return freeName(p.names, cmp.Or(p.request.Rest, "rest"))
}

// check refuses numbers of stems and ranks that the steps cannot make.
func (p *Plan) check(noises int) error {
	r, named := p.request, len(p.names)
	var beyond []string // the score
	if r.Score != nil {
		beyond = r.GuideNames()[len(r.Score.Parts):]
		beyond = slices.DeleteFunc(beyond, func(name string) bool { return slices.Contains(p.names, name) })
	}
	saved := slices.ContainsFunc(r.Examples, Example.saved)
	switch least := max(len(r.Instruments)+len(r.GuideNames()), len(r.Instruments)+noises+1); {
	case len(beyond) > 0:
		return usage.Errorf("example %q is no part of the score: name it after one of %q", beyond[0], r.Score.Names())
	case r.Score != nil && p.Stems != named && p.Stems != named+1:
		return usage.Errorf("the score has %d parts, so there are %d stems, or %d with one for the rest, not %d", len(r.Score.Parts), named, named+1, p.Stems)
	case noises > 0 && p.Stems < least:
		return usage.Errorf("the noise and what it leaves need %d stems, not %d: raise the number or leave it out", least, p.Stems)
	case r.Supervised && p.Stems > named+1:
		return usage.Errorf("supervised NMF makes a stem of each example and one of the rest, so not %d: leave the number out", p.Stems)
	case r.Rank > 0 && r.Rank < p.Stems:
		return usage.Errorf("a rank of %d is too low for %d stems: raise it or leave it out", r.Rank, p.Stems)
	case r.Rank > 0 && saved && r.Score == nil:
		return usage.Errorf("saved templates set the rank themselves: leave it out")
	}
	return nil
}

// chooseWindow lets a step that is alone choose the length of the window. Among several, the usual one serves all.
func (p *Plan) chooseWindow(ctx context.Context) (err error) {
	switch s := p.steps[0].(type) {
	case denoising:
		p.mix, s.noises, err = clearestWindow(ctx, p.mix, s.noises)
		p.steps[0] = s
	case scoring:
		if size := 2 * p.STFT().Size; p.Stems == len(s.score.Parts) && isSustained(s.score) && size <= stft.MaxSize {
			p.mix, err = stft.New(p.mix.Source(), stft.Settings{Size: size, Window: p.STFT().Window})
		}
	}
	return err
}

// STFT returns the settings of the transform that the factors will model.
func (p *Plan) STFT() stft.Settings { return p.mix.Settings() }

// Steps returns the names of the steps, in order.
func (p *Plan) Steps() (names []string) {
	for _, s := range p.steps {
		names = append(names, s.outline().name)
	}
	return names
}
