package separate_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"separate"
	"separate/nmf"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

func TestTextbookFindsThreeNotesFromLowToHigh(t *testing.T) {
	tones := threeTones(40_000)
	mix := mixOf(tones...)
	for name, o := range map[string]separate.Options{
		"rank alone": {Rank: 3},
		"power":      {Rank: 3, Stems: 3, Power: 2},
		"restarts":   {Stems: 3, Fit: nmf.Settings{Init: nmf.Random, Restarts: 3}},
		"lags":       {Rank: 3, Fit: nmf.Settings{Lags: 3}},
	} {
		t.Run(name, func(t *testing.T) {
			m := mustLearn(t, mix, o)
			if m.Recipe != separate.Textbook || m.MaskPower != 1 || !slices.Equal(m.Names, []string{"stem1", "stem2", "stem3"}) {
				t.Errorf("recipe %q, mask power %v, names %q", m.Recipe, m.MaskPower, m.Names)
			}
			for s, stem := range mustRender(t, m, mix) {
				wantClose(t, m.Names[s], stem, tones[s], -18)
			}
			for c, d := range m.Describe() {
				if want := []string{"A3", "C#5", "G5"}[c]; d.Note != want || d.Stem != c || math.Abs(d.Share-1.0/3) > 0.05 {
					t.Errorf("component %d is %+v, not a third of the energy at %s", c, d, want)
				}
			}
		})
	}
}

func TestSharesAtTheEndsOfTheRange(t *testing.T) {
	m := randomModel(threeTones(500)[0], stft.Settings{Size: 4096, Hop: 64}, 3, 1)
	m.Power = 0.1
	want := m.Describe()
	for i := range m.W.Data {
		m.W.Data[i] *= 1e-5
	}
	for i := range m.H.Data {
		m.H.Data[i] *= 1e12
	}
	for c, got := range m.Describe() {
		if !(got.Share > 0 && math.Abs(got.Share-want[c].Share) < 1e-3) {
			t.Errorf("component %d has a share of %v, not %v", c, got.Share, want[c].Share)
		}
	}
}

func TestGivenFactorsAreKeptInTheirOrder(t *testing.T) {
	tones := threeTones(20_000)
	mix := mixOf(tones...)
	first, order := mustLearn(t, mix, separate.Options{Rank: 3}), []int{2, 0, 1}
	for _, fit := range []nmf.Settings{{W: first.W.PickCols(order), FixW: true}, {H: first.H.PickRows(order), FixH: true}} {
		for s, stem := range mustRender(t, mustLearn(t, mix, separate.Options{Fit: fit}), mix) {
			wantClose(t, "a stem", stem, tones[order[s]], -18)
		}
	}
}

// The tones share a partial, which only masks for each channel can tell apart.
func TestTensorMasksEachChannel(t *testing.T) {
	left, right := panned(pulsedTone(30_000, 300, 1), 1, 0), panned(pulsedTone(30_000, 600, 1.6), 0, 1)
	mix := mixOf(left, right)
	m := mustLearn(t, mix, separate.Options{Rank: 2, Tensor: true})
	stems := mustRender(t, m, mix)
	wantClose(t, "the left stem", stems[0], left, -40)
	wantClose(t, "the right stem", stems[1], right, -40)
	resynthesis := mustRenderTrack(t, m, mix, separate.Track{Components: []int{1}, Resynthesis: true})
	alone := mustRenderTrack(t, mustLearn(t, right, separate.Options{Rank: 1}), right, separate.Track{Components: []int{0}, Resynthesis: true})
	wantClose(t, "the right resynthesis", resynthesis, alone, -40)
}

// A tiny hop makes more frames than are learned from at once.
func TestLongMixIsSeparatedToItsEnd(t *testing.T) {
	const length = 70_000
	late := pulsedTone(length, 1100, 2.3)
	clear(late[:length*9/10])
	tones := []*sound.Buffer{panned(pulsedTone(length, 220, 0.9), 1, 0.3), panned(late, 0.2, 1)}
	mix := mixOf(tones...)
	for _, o := range []separate.Options{{}, {Tensor: true, Fit: nmf.Settings{Lags: 2}}} {
		blocks := 0
		o.Rank, o.STFT, o.Fit.Iterations = 2, stft.Settings{Size: 128, Hop: 1}, 10
		o.Progress = func(p separate.Progress) {
			if p.Stage == "activations" {
				blocks++
			}
		}
		m := mustLearn(t, mix, o)
		if blocks < 2 {
			t.Errorf("the activations came in %d blocks", blocks)
		}
		for s, stem := range mustRender(t, m, mix) {
			wantClose(t, m.Names[s], stem, tones[s], -15)
		}
	}
}

func TestManyChannelsAtAHighRate(t *testing.T) {
	gains := make([]float32, 32)
	for c := range gains {
		gains[c] = float32(c-8) / 24
	}
	tones := mixOf(panned(pulsedTone(120_000, 20, 0.2), gains...), panned(pulsedTone(120_000, 90, 0.3), gains...))
	mix := sound.NewBuffer(sound.Format{Rate: 192_000, Channels: 32}, tones.Samples)
	m := mustLearn(t, mix, separate.Options{Rank: 3, Fit: nmf.Settings{Iterations: 5}})
	wantClose(t, "the sum of the stems", mixOf(mustRender(t, m, mix)...), mix, -100)
}

func TestSilenceGivesSilentStems(t *testing.T) {
	silence, tone := panned(make([]float32, 3000), 1, 1), threeTones(3000)[0]
	piece := &score.Score{Parts: []score.Part{{Name: "flute", Notes: []score.Note{{End: 1, Pitch: 60}}}}}
	for names, o := range map[string]separate.Options{
		"stem1":       {},
		"stem1 stem2": {Stems: 2, Rank: 5},
		"viola rest":  {Examples: []separate.Example{{Name: "viola", Source: tone}}},
		"flute rest":  {Score: piece},
	} {
		m := mustLearn(t, silence, o)
		if got := strings.Join(m.Names, " "); got != names || len(m.Warnings) != 1 {
			t.Errorf("got stems %q, want %q; warnings %q", got, names, m.Warnings)
		}
		for _, stem := range mustRender(t, m, silence) {
			if !sameSamples(stem, silence) {
				t.Errorf("a stem of %q is not silent", names)
			}
		}
	}
}

// claimed is a recording that must be refused before it is read.
type claimed struct {
	format sound.Format
	length int64
}

func (c claimed) Format() sound.Format        { return c.format }
func (c claimed) Len() int64                  { return c.length }
func (claimed) ReadAt([]float32, int64) error { return errors.New("it was read") }

func TestWrongOptionsAreRefusedBeforeReading(t *testing.T) {
	hour := claimed{sound.Format{Rate: 44100, Channels: 2}, 3600 * 44100}
	examples := []separate.Example{{Name: "a", Source: hour}, {Name: "b", Source: hour}}
	saved := func(value float32, hz ...float64) []separate.Example {
		return []separate.Example{{Name: "a", W: &nmf.Matrix{Rows: 2, Cols: 1, Data: []float32{1, value}}, Hz: hz}}
	}
	for want, o := range map[string]separate.Options{
		"stems must be from 1 to 64, not -1":   {Stems: -1},
		"stems must be from 1 to 64, not 65":   {Stems: 65},
		"rank must be from 1 to 512":           {Rank: 513},
		"rank of 2 is too low for 3 stems":     {Stems: 3, Rank: 2},
		"the power must be":                    {Power: math.NaN()},
		"use at least 0.5":                     {Names: []string{"voice"}, Power: 0.1},
		"the mask power must be":               {MaskPower: -1},
		"FFT size must be":                     {STFT: stft.Settings{Size: 1 << 30}},
		"cannot be inverted":                   {STFT: stft.Settings{Hop: 4096}},
		"use at least 8":                       {STFT: stft.Settings{Hop: 1}},
		"activation values":                    {STFT: stft.Settings{Hop: 8}},
		"lower the FFT size":                   {Rank: 512, STFT: stft.Settings{Size: 1 << 17}, Fit: nmf.Settings{Lags: 4}},
		"the rank times the lags":              {Rank: 512, Fit: nmf.Settings{Lags: 64}},
		"the tolerance must be":                {Fit: nmf.Settings{Tolerance: -1}},
		"with lags each component is a stem":   {Stems: 2, Rank: 6, Fit: nmf.Settings{Lags: 4}},
		"with a tensor the number of stems":    {Tensor: true},
		"cannot be combined with restarts":     {Examples: examples, Fit: nmf.Settings{Restarts: 2}},
		"2 examples need a stem each":          {Examples: examples, Stems: 1},
		"has no name":                          {Examples: []separate.Example{{Source: hour}}},
		"either a recording or templates":      {Examples: []separate.Example{{Name: "a"}}},
		"finite and not negative":              {Examples: saved(-1, 0, 1)},
		"frequencies must rise":                {Examples: saved(1, 5, 5)},
		"a rank of 1 is below the 2 templates": {Rank: 1, Fit: nmf.Settings{W: nmf.NewMatrix(2049, 2)}},
		"W has 513 rows where 2049 are needed": {Fit: nmf.Settings{W: nmf.NewMatrix(513, 2)}},
		"H has 10 frames":                      {Fit: nmf.Settings{H: nmf.NewMatrix(2, 10)}},
	} {
		_, err := separate.Learn(t.Context(), hour, o)
		if !errors.As(err, new(separate.OptionError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an OptionError with %q", err, want)
		}
	}
}

func TestWrongRecordingsAreRefused(t *testing.T) {
	spoiled := func(value float64) sound.Source {
		b := panned(make([]float32, 1_000_000), 1, 1)
		b.Samples[2*12_000+1], b.Samples[len(b.Samples)-1] = float32(value), float32(value)
		return b
	}
	for want, mix := range map[string]sound.Source{
		"holds no samples":               claimed{sound.Format{Rate: 8000, Channels: 1}, 0},
		"channels must be from 1 to 64":  claimed{sound.Format{Rate: 8000, Channels: 65}, 1},
		"sample rate must be":            claimed{sound.Format{Rate: 1e9, Channels: 1}, 1},
		"the limit is 24":                claimed{sound.Format{Rate: 8000, Channels: 1}, 1 << 40},
		"it was read":                    claimed{sound.Format{Rate: 8000, Channels: 1}, 100},
		"at 1.500 s in channel 2 is NaN": spoiled(math.NaN()),
		"is -Inf":                        spoiled(math.Inf(-1)),
		"is 3e+38":                       spoiled(3e38),
	} {
		if _, err := separate.Learn(t.Context(), mix, separate.Options{Rank: 2}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancellation(t *testing.T) {
	mix := mixOf(threeTones(8000)...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := separate.Learn(ctx, mix, separate.Options{Rank: 2, Progress: func(separate.Progress) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("Learn returned %v", err)
	}
	err = mustLearn(t, mix, separate.Options{Rank: 1}).Render(ctx, mix, []sound.Writer{sound.NewBuffer(mix.Format(), nil)})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("Render returned %v", err)
	}
}
