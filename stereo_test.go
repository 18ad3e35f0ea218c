package separate_test

import (
	"testing"

	"separate"
	"separate/sound"
)

// Every partial of the high tone lies on or near one of the low tone's.
func TestStereoFilterPartsWhatMasksCannot(t *testing.T) {
	low, high := pulsedTone(60_000, 300, 0.9), pulsedTone(60_000, 600, 1.4)
	examples := []separate.Example{{Name: "low", Source: panned(low, 1)}, {Name: "high", Source: panned(high, 1)}}
	tones := []*sound.Buffer{panned(low, 1, 0.2), panned(high, 0.3, 1)}
	mix := mixOf(tones...)
	plain := mustLearn(t, mix, separate.Options{Examples: examples, PlainMasks: true})
	masked, filtered := mustRender(t, plain, mix), mustRender(t, mustLearn(t, mix, separate.Options{Examples: examples}), mix)
	for s, tone := range tones {
		wantClose(t, plain.Names[s], filtered[s], tone, errorDB(masked[s], tone, tone)-5)
	}

	for name, m := range map[string]*separate.Model{
		"plain masks":        plain,
		"the textbook":       mustLearn(t, mix, separate.Options{Rank: 2}),
		"identical channels": mustLearn(t, mixOf(panned(low, 1, 1), panned(high, 1, 1)), separate.Options{Examples: examples}),
	} {
		if m.Stereo != nil {
			t.Errorf("there is a stereo filter with %s", name)
		}
	}
}
