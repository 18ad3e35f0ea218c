package separate

import (
	"cmp"
	"context"

	"separate/internal/level"
	"separate/internal/recipe"
	"separate/internal/usage"
	"separate/sound"
	"separate/stft"
)

// A Plan is how one mix will be separated: a list of steps, and one STFT. Each step takes its
// stems out of what the steps before it have left.
type Plan struct {
	steps      *recipe.Plan
	request    *request
	plainMasks bool
	notes      bool // they are looked for

	mix    sound.Source
	silent bool
	gain   float64
	offset []float32
}

// NewPlan checks the options against a mix, measures its level, and listens to the examples for noise.
// Options that cannot go together give an [OptionError].
func NewPlan(ctx context.Context, mix sound.Source, o Options) (*Plan, error) {
	r := o.request()
	if o.Tensor {
		r.Fit.Channels = mix.Format().Channels
	}
	if err := cmp.Or(r.check(), checkSource(mix)); err != nil {
		return nil, asOptionError(err)
	}
	if err := r.checkSize(mix); err != nil {
		return nil, asOptionError(usage.Mark(err))
	}

	peak, err := level.Peak(ctx, mix)
	if err != nil {
		return nil, err
	}
	p := &Plan{request: r, plainMasks: o.PlainMasks, mix: mix, silent: peak == 0, gain: level.SafeGain(peak)}
	p.notes = !o.SkipNotes || r.classic()
	safe := level.Amplified(mix, p.gain)
	if !r.classic() {
		if p.offset, err = level.Offset(ctx, safe); err != nil {
			return nil, err
		}
	}
	spec, err := stft.New(level.Centred(safe, p.offset), r.STFT)
	if err != nil {
		return nil, err
	}
	if p.steps, err = recipe.NewPlan(ctx, spec, r.Request); err != nil {
		return nil, asOptionError(err)
	}
	return p, nil
}

// Steps returns the names of the steps, in order. There is textbook, supervised or informed alone, or else
// some of noise, names, families, score, templates, examples and blind.
func (p *Plan) Steps() []string { return p.steps.Steps() }

// STFT returns the transform that the model will explain.
func (p *Plan) STFT() stft.Settings { return p.steps.STFT() }

// Stems returns the number of stems, or 0 if it will be estimated. A score may add one for sound that it has no notes for.
func (p *Plan) Stems() int { return p.steps.Stems }

// Rank returns the number of components, or 0 if the fits will choose it.
func (p *Plan) Rank() int { return p.request.Rank }

// Cost returns about the seconds that the steps would take on four minutes of stereo, with two cores.
func (p *Plan) Cost() float64 {
	const notesCost = 0.7
	if p.notes && !p.request.classic() {
		return p.steps.Cost() + notesCost
	}
	return p.steps.Cost()
}

func (p *Plan) factors(ctx context.Context, progress func(Progress)) (*recipe.Factors, error) {
	switch {
	case p.silent:
		return p.steps.Silence(), nil
	case progress == nil:
		return p.steps.Run(ctx, nil)
	}
	return p.steps.Run(ctx, func(now recipe.Progress) {
		now.Share *= p.steps.Cost() / p.Cost()
		progress(Progress(now))
	})
}
