// Package separate splits a recording into stems by non-negative matrix
// factorisation.
//
//	mix → STFT → Y = |X| → Y ≈ WH → components into stems → masks → inverse STFT → stems
//	      └──────────────────── Learn ────────────────────┘ └─────── Model.Render ──────┘
//
// A column of W is a template, the spectrum of one note or drum. A row of H is
// its activation, how loud it is in each frame. Together they are a component,
// and a stem is the components of one instrument. [Learn] finds that [Model].
// [Model.Render] gives each stem its share of every bin of the mix, so that the
// stems add up to the mix. In stereo, the shares also follow where each stem sits.
//
// To follow a mix to its stems, read Learn, then internal/recipe/plan.go and the
// steps that it lists, then render.go.
package separate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/recipe"
	"separate/matrix"
	"separate/sound"
	"separate/stereo"
)

// Learn finds the model of a mix: it makes a [Plan] and runs it.
//
// Stems named by a guide come first. The others follow from low to high, by
// the mean pitch of their components, and are named stem1, stem2 and so on after their place.
func Learn(ctx context.Context, mix sound.Source, o Options) (*Model, error) {
	p, err := NewPlan(ctx, mix, o)
	if err != nil {
		return nil, err
	}
	return p.Learn(ctx, o.Progress)
}

// Learn takes the plan's steps, and makes a model of their factors. progress may be nil.
func (p *Plan) Learn(ctx context.Context, progress func(Progress)) (*Model, error) {
	f, err := p.factors(ctx, progress)
	if err != nil {
		return nil, asOptionError(err)
	}
	r := p.request
	m := &Model{
		STFT: p.STFT(), Rate: p.mix.Format().Rate, Gain: p.gain, Offset: p.offset, Power: r.Power,
		W: f.W, H: f.H, Lags: max(f.Lags, 1), Gains: f.Gains,
		Stem: f.Stem, Sounds: soundsAs[Sound](f.Sounds), Names: f.Names, MaskPower: cmp.Or(r.maskPower, f.MaskPower),
		Recipe: r.recipe, Combs: slices.Clone(r.Pitches), Estimated: p.Stems() == 0,
		Score: f.Score, Warnings: slices.Concat(r.warnings, f.Warnings), input: inputOf(p.mix),
	}
	for _, stage := range f.Loss {
		m.Loss = append(m.Loss, Stage(stage))
	}
	m.Names = append(m.Names, make([]string, max(slices.Max(m.Stem)+1-len(m.Names), 0))...)
	m.normalise()
	if r.Fit.W == nil && r.Fit.H == nil && len(r.Pitches) == 0 { // a given start keeps its order, so that the user finds each component again
		m.sort()
	}
	nameStems(m.Names)
	if err := m.Check(); err != nil {
		return nil, err
	}
	if p.notes {
		if err := m.transcribe(ctx, p.mix, r.tempo, r.metre); err != nil {
			return nil, err
		}
		if progress != nil {
			progress(Progress{Stage: "transcription", Done: 1, Total: 1, Share: 1})
		}
	}
	if p.mix.Format().Channels == 2 && slices.Max(m.Stem) > 0 && !r.classic() && !p.plainMasks {
		m.Stereo, err = m.positions(ctx, p.mix)
	}
	return m, err
}

// normalise moves into H the level of any template that does not sum to 1, as
// one that was given may not.
func (m *Model) normalise() {
	for c := range m.Rank() {
		template := m.W.Col(c)
		if sum := kernel.Sum(template); sum > 1e-30 && max(sum-1, 1-sum) > 1e-5 {
			kernel.Scale(template, template, 1/sum)
			for t := range m.Frames() {
				m.H.Col(t)[c] *= sum
			}
		}
	}
}

// sort puts the named stems first and the others from low to high, and the
// components stem by stem, from low to high.
func (m *Model) sort() {
	components := m.described().Components()
	heights := describe.Heights(components, len(m.Names))
	for stem, name := range m.Names {
		if name != "" {
			heights[stem] = math.Inf(-1)
		}
	}
	stems := matrix.Rising(heights)
	m.Names = matrix.Pick(m.Names, stems)
	for c, stem := range m.Stem {
		m.Stem[c] = slices.Index(stems, stem)
	}

	order := matrix.Range(0, m.Rank())
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(m.Stem[a], m.Stem[b]), cmp.Compare(components[a].Pitch, components[b].Pitch))
	})
	m.W, m.H, m.Stem = m.W.PickCols(order), m.H.PickRows(order), matrix.Pick(m.Stem, order)
	if m.Sounds != nil {
		m.Sounds = matrix.Pick(m.Sounds, order)
	}
	if m.Gains != nil {
		m.Gains = m.Gains.PickCols(order)
	}
}

// nameStems names each stem without a name after its place, or after the next
// number that is free.
func nameStems(names []string) {
	for stem := range names {
		for number := stem + 1; names[stem] == ""; number++ {
			if name := fmt.Sprint("stem", number); recipe.IndexOfName(names, name) < 0 {
				names[stem] = name
			}
		}
	}
}

// positions finds where the stems sit in a mix of two channels, from frames spread over all of it.
func (m *Model) positions(ctx context.Context, mix sound.Source) ([]stereo.Position, error) {
	spec, err := m.Spectrogram(mix)
	if err != nil {
		return nil, err
	}
	const mostValues = 12 << 20 // 50 MB, or 20 seconds' worth of frames for three stems at 44.1 kHz
	stems := slices.Max(m.Stem) + 1
	frames := matrix.Spread(spec.Frames(), max(mostValues/(spec.Bins()*(4+stems)), 8))
	x, err := spec.Spectra(frames)
	if err != nil {
		return nil, err
	}
	return stereo.Locate(ctx, stereo.Sample{Left: x[0], Right: x[1], Masks: m.Masks(frames)[:stems], BinHz: spec.Hz(1)})
}
