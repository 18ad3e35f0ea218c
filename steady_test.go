package separate_test

import (
	"slices"
	"strings"
	"testing"

	"separate"
	"separate/internal/kernel"
	"separate/sound"
)

func TestWhatShouldNotMatterDoesNot(t *testing.T) {
	if testing.Short() {
		t.Skip("it separates three minutes of music")
	}
	_, _, load := trio(t)
	var truth []*sound.Buffer
	for _, name := range trioNames {
		truth = append(truth, replayed(load("stems/"+name), 10, 0, 1))
	}
	music := mixOf(truth...)
	// meanError separates the music after something else and on an offset, and scores the music alone.
	meanError := func(before []float32, offset float32) (mean float64) {
		mix := sound.NewBuffer(music.Format(), slices.Concat(before, music.Samples))
		for i := range mix.Samples {
			mix.Samples[i] += offset
		}
		stems := mustRender(t, mustLearn(t, mix, separate.Options{Stems: 3}), mix)
		wantClose(t, "the sum", mixOf(stems...), mix, -100)
		for _, stem := range stems {
			stem.Samples = stem.Samples[len(before):]
			kernel.AddConst(stem.Samples, stem.Samples, -kernel.Sum(stem.Samples)/float32(len(stem.Samples)))
		}
		for _, stem := range truth {
			_, e := nearestStem(stems, stem)
			mean += e / 3
		}
		return mean
	}
	plain := meanError(nil, 0)
	for what, e := range map[string]float64{
		"a louder passage before it": meanError(timesGain(music, 10).Samples, 0),
		"a minute of silence":        meanError(make([]float32, 60*music.Format().Rate), 0),
		"a minute of itself":         meanError(slices.Repeat(music.Samples, 6), 0),
		"a DC offset":                meanError(nil, 0.2),
	} {
		if !(e < plain+1.5) {
			t.Errorf("with %s the error is %.1f dB, and without it %.1f", what, e, plain)
		}
	}
}

func TestOneInstrumentIsNotCopiedIntoEveryStem(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the networks many times")
	}
	_, _, load := trio(t)
	for _, name := range []string{"flute", "piano"} {
		mix := load("stems/" + name)
		m := mustLearn(t, mix, separate.Options{Stems: 3})
		stems := mustRender(t, m, mix)
		wantClose(t, "the first stem of the "+name, stems[0], mix, -60)
		if len(stems) != 3 || len(m.Warnings) != 1 || !strings.Contains(m.Warnings[0], "--rank 3") {
			t.Errorf("%d stems, with the warnings %q", len(stems), m.Warnings)
		}
	}
}
