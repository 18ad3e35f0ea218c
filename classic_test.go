package separate_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"separate"
	"separate/nmf"
)

func TestSupervisedTemplatesAreThoseOfTheExamples(t *testing.T) {
	mix, _, load := trio(t)
	o := separate.Options{Rank: 18, Fit: nmf.Settings{Iterations: 30}}
	for _, name := range trioNames {
		o.Examples = append(o.Examples, separate.Example{Name: name, Source: load("examples/" + name), Fixed: true})
	}
	m, alone := mustLearn(t, mix, o), mustLearn(t, load("examples/drums"), separate.Options{Rank: 6, Fit: o.Fit})
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }
	if m.Recipe != separate.Supervised || m.Rank() != 18 || !slices.EqualFunc(m.W.Slice(0, 6).Data, alone.W.Data, near) {
		t.Errorf("the recipe %q with %d components has other templates for the drums than the drums alone", m.Recipe, m.Rank())
	}
	wantClose(t, "the flute", mustRender(t, m, mix)[1], load("stems/flute"), -4)
}

func TestAHigherRankAddsFreeTemplatesToFixedOnes(t *testing.T) {
	tones := threeTones(8000)
	low, mix := mustLearn(t, tones[0], separate.Options{Rank: 1}), mixOf(tones...)
	m := mustLearn(t, mix, separate.Options{Rank: 3, Fit: nmf.Settings{W: low.W, FixW: true}})
	if !slices.Equal(m.W.Col(0), low.W.Col(0)) {
		t.Error("the fixed template has changed")
	}
	stems := mustRender(t, m, mix)
	wantClose(t, "what the free templates took", mixOf(stems[1:]...), mixOf(tones[1:]...), -10)
}

func TestCombsStayOnTheirNotes(t *testing.T) {
	_, _, load := trio(t)
	notes := strings.Fields("C4 C#4 D4 D#4 E4 F4 F#4 G4")
	for _, o := range []separate.Options{{}, {Rank: 9}, {Fit: nmf.Settings{Iterations: 100}}} {
		o.Pitches = []int{60, 61, 62, 63, 64, 65, 66, 67}
		m := mustLearn(t, load("melody"), o)
		if len(m.Played) != 12 {
			t.Errorf("%+v: %d notes, where 12 are played", o, len(m.Played))
		}
		components := m.Describe()
		for c, note := range notes {
			played := note == "C4" || note == "E4" || note == "G4"
			if got := components[c]; got.Note != note || played && got.Share < 0.05 || !played && got.Share > 0.004 {
				t.Errorf("%+v: the comb of %s is %+v", o, note, got)
			}
		}
	}
}

func TestAScoreKeepsItsZerosInTheTextbooksFit(t *testing.T) {
	mix, s, load := trio(t)
	m := mustLearn(t, mix, separate.Options{Score: s, ScoreCombs: true, Fit: nmf.Settings{Iterations: 50}})
	stems := mustRender(t, m, mix)
	for _, name := range []string{"flute", "piano"} { // their templates for onsets take much of the drums
		wantClose(t, name, stems[s.Index(name)], load("stems/"+name), -4)
	}
	// A flute's template may sound only near the notes of one pitch, and each pitch has two.
	flute := s.Index("flute")
	near := map[int][]bool{}
	for _, n := range m.Score.Parts[flute].Notes {
		if near[n.Pitch] == nil {
			near[n.Pitch] = make([]bool, m.Frames())
		}
		for frame := range m.Frames() {
			near[n.Pitch][frame] = near[n.Pitch][frame] || m.Seconds(frame) > n.Start-0.35 && m.Seconds(frame) < n.End+0.55
		}
	}
	if len(m.Components(flute)) != 2*len(near) {
		t.Errorf("the flute has %d components for %d pitches", len(m.Components(flute)), len(near))
	}
	for _, c := range m.Components(flute) {
		fits := false
		for _, allowed := range near {
			stray := false
			for frame, ok := range allowed {
				stray = stray || !ok && m.H.At(c, frame) != 0
			}
			fits = fits || !stray
		}
		if !fits {
			t.Errorf("component %d sounds away from the notes of every pitch", c)
		}
	}
}

func TestAnHThatLacksItsLastFrameLoads(t *testing.T) {
	mix := mixOf(threeTones(8000)...)
	first := mustLearn(t, mix, separate.Options{Rank: 3})
	short := first.H.Slice(0, first.Frames()-1)
	m := mustLearn(t, mix, separate.Options{Fit: nmf.Settings{H: short, FixH: true}})
	if m.Frames() != first.Frames() {
		t.Errorf("%d frames, want %d", m.Frames(), first.Frames())
	}
	wantClose(t, "the first stem", mustRender(t, m, mix)[0], mustRender(t, first, mix)[0], -20)
}
