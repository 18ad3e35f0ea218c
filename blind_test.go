package separate_test

import (
	"math"
	"slices"
	"testing"

	"separate"
	"separate/internal/pitch"
	"separate/nmf"
	"separate/sound"
)

var trioNames = []string{"drums", "flute", "piano"}

// nearestStem returns the stem with the least error against a true one, and that error in dB.
func nearestStem(stems []*sound.Buffer, truth *sound.Buffer) (int, float64) {
	var errs []float64
	for _, s := range stems {
		errs = append(errs, errorDB(s, truth, truth))
	}
	return slices.Index(errs, slices.Min(errs)), slices.Min(errs)
}

func TestBlindStemsAreInstruments(t *testing.T) {
	mix, _, load := trio(t)
	stems := mustRender(t, mustLearn(t, mix, separate.Options{Stems: 3}), mix)
	for _, name := range trioNames {
		if _, e := nearestStem(stems, load("stems/"+name)); !(e < -6) {
			t.Errorf("the best stem for the %s has an error of %.1f dB", name, e)
		}
	}
}

func TestTheNumberOfStemsIsEstimated(t *testing.T) {
	_, _, load := trio(t)
	for i, mix := range []*sound.Buffer{load("stems/flute"), mixOf(load("stems/flute"), load("stems/drums"))} {
		if m := mustLearn(t, mix, separate.Options{}); len(m.Names) != i+1 || !m.Estimated {
			t.Errorf("%d stems for %d instruments, estimated: %v", len(m.Names), i+1, m.Estimated)
		}
	}
}

func TestEveryStemGetsComponentsAndSound(t *testing.T) {
	mix, _, _ := trio(t)
	mix.Samples = mix.Samples[:len(mix.Samples)/4]
	silence := timesGain(mix, 0)
	for _, o := range []separate.Options{{Stems: 1}, {Stems: 5}, {Stems: 3, Rank: 4}, {Stems: 2, Rank: 150}} {
		m := mustLearn(t, mix, o)
		if len(m.Names) != o.Stems || o.Rank > 0 && m.Rank() != o.Rank {
			t.Fatalf("%d stems of %d components, for %d of %d", len(m.Names), m.Rank(), o.Stems, o.Rank)
		}
		for stem, s := range mustRender(t, m, mix) {
			if level := errorDB(s, silence, mix); len(m.Components(stem)) == 0 || !(level > -40) {
				t.Errorf("stem %d of %d has %d components, at %.0f dB", stem, o.Stems, len(m.Components(stem)), level)
			}
		}
	}
}

// tune plays the pitches over and over between two times: plucked, or else held with vibrato.
func tune(seconds, from, to, noteSeconds float64, plucked bool, pitches ...float64) *sound.Buffer {
	samples, phase := make([]float32, int(seconds*toneRate)), 0.0
	for n := int(from * toneRate); n < int(to*toneRate); n++ {
		t := float64(n) / toneRate
		note, part := math.Modf(t / noteSeconds)
		midi, level := pitches[int(note)%len(pitches)], min(1, 20*(1-part))
		if plucked {
			level *= 2 * math.Exp(-3*part)
		} else {
			midi, level = midi+0.2*math.Sin(35*t), level*min(1, 8*part)
		}
		phase += 2 * math.Pi * pitch.Hz(midi) / toneRate
		for h := 1.0; h <= 5; h++ {
			samples[n] += float32(0.1 * level * math.Sin(h*phase) / h)
		}
	}
	return panned(samples, 1)
}

func TestAnInstrumentThatEntersLateHasItsOwnStem(t *testing.T) {
	bass, lead := tune(100, 0, 100, 0.5, true, 40, 47, 45, 43), tune(100, 88, 100, 0.7, false, 71, 74, 76, 72, 69)
	mix := mixOf(bass, lead)
	stems := mustRender(t, mustLearn(t, mix, separate.Options{Stems: 2}), mix)
	wantClose(t, "the bass", stems[0], bass, -10)
	wantClose(t, "the lead", stems[1], lead, -6)
}

func TestExamplesNameAndSteerTheStems(t *testing.T) {
	mix, _, load := trio(t)
	var o separate.Options
	for _, name := range trioNames { // the examples are mono, and play other notes
		o.Examples = append(o.Examples, separate.Example{Name: name, Source: timesGain(load("examples/"+name), 1e-3)})
	}
	all := o.Examples
	for _, c := range []struct {
		examples []separate.Example
		stems    int
		names    []string
	}{{all, 0, trioNames}, {all[1:2], 0, []string{"flute", "rest"}}, {all[1:2], 3, []string{"flute", "stem2", "stem3"}}} {
		m := mustLearn(t, mix, separate.Options{Examples: c.examples, Stems: c.stems})
		if !slices.Equal(m.Names, c.names) {
			t.Fatalf("got the stems %v, want %v", m.Names, c.names)
		}
		for stem, s := range mustRender(t, m, mix)[:len(c.examples)] {
			wantClose(t, m.Names[stem], s, load("stems/"+m.Names[stem]), -6)
		}
	}
}

func TestAnExampleMayHaveAnotherRate(t *testing.T) {
	bass, lead := tune(6, 0, 6, 0.5, true, 40, 47, 45), tune(6, 0, 6, 0.7, false, 71, 74, 76)
	// Played at 1.5 times the rate, it is a fifth higher and shorter.
	example := sound.NewBuffer(sound.Format{Rate: toneRate * 3 / 2, Channels: 1}, tune(6, 0, 6, 1, false, 65, 62, 68).Samples)
	mix := mixOf(bass, lead)
	m := mustLearn(t, mix, separate.Options{Examples: []separate.Example{{Name: "lead", Source: example}}})
	wantClose(t, "the lead", mustRender(t, m, mix)[0], lead, -10)
}

// savedTemplates learns a template for each of a recording's notes.
func savedTemplates(t *testing.T, name string, recording *sound.Buffer, notes int, fixed bool) separate.Example {
	m := mustLearn(t, recording, separate.Options{Rank: notes})
	e := separate.Example{Name: name, W: m.W, Fixed: fixed}
	for bin := range m.Bins() {
		e.Hz = append(e.Hz, m.Hz(bin))
	}
	return e
}

func TestSavedTemplatesCarryOverToOtherNotes(t *testing.T) {
	bass, lead := tune(6, 0, 6, 0.5, true, 40, 47, 45), tune(6, 0, 6, 0.7, false, 71, 74, 76)
	mix := mixOf(bass, lead)
	m := mustLearn(t, mix, separate.Options{Examples: []separate.Example{
		savedTemplates(t, "lead", tune(4, 0, 4, 1, false, 72, 77), 2, false),
		savedTemplates(t, "bass", tune(4, 0, 4, 1, true, 42, 48), 2, false),
	}})
	stems := mustRender(t, m, mix)
	wantClose(t, "the lead", stems[0], lead, -10)
	wantClose(t, "the bass", stems[1], bass, -10)
}

func TestFixedTemplatesStayAndTheRestIsSplitBlindly(t *testing.T) {
	bass, lead := tune(8, 0, 8, 0.5, true, 40, 47, 45), tune(8, 0, 8, 0.7, false, 71, 74, 76)
	chime := tune(8, 0, 8, 0.9, true, 61)
	mix, saved := mixOf(bass, lead, chime), savedTemplates(t, "chime", chime, 1, true)
	m := mustLearn(t, mix, separate.Options{Stems: 3, Examples: []separate.Example{saved}, Fit: nmf.Settings{Iterations: 20}})
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }
	if own := m.Components(0); len(own) != 1 || !slices.EqualFunc(m.Template(own[0]), saved.W.Col(0), near) {
		t.Errorf("the fixed template changed, or has company: %v", own)
	}
	for stem, s := range mustRender(t, m, mix) {
		wantClose(t, m.Names[stem], s, []*sound.Buffer{chime, bass, lead}[stem], -6)
	}
}

func TestASingleExampleTakesOnlyItsInstrumentOut(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the networks many times")
	}
	mix, _, load := trio(t)
	for _, name := range trioNames {
		m := mustLearn(t, mix, separate.Options{Examples: []separate.Example{{Name: name, Source: load("examples/" + name)}}})
		if !slices.Equal(m.Names, []string{name, "rest"}) {
			t.Fatalf("the stems are %q", m.Names)
		}
		wantClose(t, "the "+name, mustRender(t, m, mix)[0], load("stems/"+name), -4)
	}
}
