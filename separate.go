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
// To follow a mix to its stems, read Learn, then textbook.go, then render.go.
package separate

import (
	"context"

	"separate/sound"
	"separate/stft"
)

// Learn finds the model of a mix. The options choose the recipe:
//
//   - with a score or examples, they say which components make each stem;
//   - with a rank alone, or as many stems as components, the textbook recipe
//     makes one stem of each component;
//   - otherwise the components are sorted into instruments blindly.
//
// Stems named by a guide come first. The others follow from low to high, by
// the mean pitch of their components, and are named stem1, stem2 and so on after their place.
func Learn(ctx context.Context, mix sound.Source, o Options) (*Model, error) {
	o, warnings, err := o.resolve(mix)
	if err != nil {
		return nil, err
	}
	peak, err := peakOf(ctx, mix)
	if err != nil {
		return nil, err
	}
	gain := safeGain(peak)
	spec, err := stft.New(amplified(mix, gain), o.STFT)
	if err != nil {
		return nil, err
	}

	var m *Model
	switch recipe := o.recipe(); {
	case peak == 0:
		m = modelOfSilence(spec, o)
	case recipe == ByScore:
		m, err = learnByScore(ctx, spec, o)
	case recipe == ByExample:
		m, err = learnByExample(ctx, spec, o)
	case recipe == Textbook:
		m, err = learnTextbook(ctx, spec, o)
	default:
		m, err = learnBlind(ctx, spec, o)
	}
	if err != nil {
		return nil, err
	}
	m.complete(spec, o, gain, warnings)
	if err := m.Check(); err != nil {
		return nil, err
	}
	return m, m.locate(ctx, spec, o)
}
