package separate_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"separate"
	"separate/score"
	"separate/sound"
)

// A guide is one kind of thing that a user can say about a mix.
type guide struct {
	step, stem string
	add        func(*separate.Options)
}

// noisyTrio returns four seconds of the trio under hiss and hum, its true stems, and a guide of each kind.
func noisyTrio(t *testing.T) (*sound.Buffer, band, []guide) {
	t.Helper()
	const seconds = 4
	_, notes, load := trio(t)
	truth := band{}
	for _, name := range trioNames {
		truth[name] = replayed(load("stems/"+name), seconds, 0, 1)
	}
	format := truth["flute"].Format()
	truth["hiss"], truth["hum"] = hiss(format, seconds, 0.02, 1), hum(format, seconds, 0.03)
	flute := notes.Parts[notes.Index("flute")]
	flute.Notes = slices.DeleteFunc(slices.Clone(flute.Notes), func(n score.Note) bool { return n.Start > seconds })
	example := func(e separate.Example) func(*separate.Options) {
		return func(o *separate.Options) { o.Examples = append(o.Examples, e) }
	}
	name := func(name string) func(*separate.Options) {
		return func(o *separate.Options) { o.Names = append(o.Names, name) }
	}
	return mixOf(truth["flute"], truth["piano"], truth["drums"], truth["hiss"], truth["hum"]), truth, []guide{
		{"noise", "hiss", example(separate.Example{Name: "hiss", Source: hiss(format, 2, 0.02, 2)})},
		{"noise", "hum", example(separate.Example{Name: "hum", Source: hum(format, 2, 0.03)})},
		{"names", "drums", name("drums")},
		{"families", "piano", name("piano")},
		{"score", "flute", func(o *separate.Options) { o.Score = &score.Score{Parts: []score.Part{flute}} }},
		{"templates", "flute", example(savedTemplates(t, "flute", load("examples/flute"), 6, false))},
		{"examples", "flute", example(separate.Example{Name: "flute", Source: load("examples/flute")})},
		{"blind", "", func(o *separate.Options) { o.Stems = 3 }},
	}
}

func TestEveryPairOfGuidesGoesTogetherOrIsRefusedBeforeTheWork(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the networks many times")
	}
	mix, truth, guides := noisyTrio(t)
	for i, a := range guides {
		for _, b := range guides[i+1:] {
			var o separate.Options
			a.add(&o)
			b.add(&o)
			if a.stem != b.stem && b.stem != "" {
				o.Stems = 3
			}
			pair := a.step + " " + a.stem + " with " + b.step + " " + b.stem
			plan, err := separate.NewPlan(t.Context(), mix, o)
			if refused := a.step == "score" && b.step == "blind"; refused != errors.As(err, new(separate.OptionError)) {
				t.Fatalf("%s: %v", pair, err)
			} else if refused {
				continue
			}
			var shares []float64
			m, err := plan.Learn(t.Context(), func(p separate.Progress) { shares = append(shares, p.Share) })
			if err != nil {
				t.Fatalf("%s: %v", pair, err)
			}
			if plan.Steps()[0] != a.step || len(m.Names) != plan.Stems() || m.STFT != plan.STFT() || !slices.IsSorted(shares) {
				t.Errorf("%s: the steps %q gave %q at %v, and the progress %v", pair, plan.Steps(), m.Names, m.STFT, shares)
			}
			stems := mustRender(t, m, mix)
			wantClose(t, pair, mixOf(stems...), mix, -100)
			for _, g := range []guide{a, b} {
				if want := truth[g.stem]; want != nil {
					if e := errorDB(stems[slices.Index(m.Names, g.stem)], want, want); !(e < -3) {
						t.Errorf("%s: the %s has an error of %.1f dB", pair, g.stem, e)
					}
				}
			}
		}
	}
}

func TestThePlanListsItsStepsInOrder(t *testing.T) {
	mix, _, guides := noisyTrio(t)
	var o separate.Options
	for _, i := range []int{5, 3, 2, 1, 0} {
		guides[i].add(&o)
	}
	o.Stems = 7
	plan, err := separate.NewPlan(t.Context(), mix, o)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Join(plan.Steps(), " "), "noise names families templates blind"; got != want {
		t.Errorf("the steps are %s, want %s", got, want)
	}

	o = separate.Options{Names: []string{"bass"}, Stems: 6}
	guides[4].add(&o)
	if _, err := separate.NewPlan(t.Context(), mix, o); err == nil || !strings.Contains(err.Error(), "2 stems, or 3 with one for the rest, not 6") {
		t.Errorf("a score with too many stems: %v", err)
	}
}

func TestManyExamplesShareOneBudget(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the networks many times")
	}
	mix, _, load := trio(t)
	var o separate.Options
	for _, name := range trioNames {
		example := load("examples/" + name)
		for i := range 24 {
			o.Examples = append(o.Examples, separate.Example{Name: name, Source: sound.Passage(example, int64(i)*example.Len()/60, int64(i+36)*example.Len()/60)})
		}
	}
	stems := mustRender(t, mustLearn(t, mix, o), mix)
	for i, name := range trioNames {
		wantClose(t, name, stems[i], load("stems/"+name), -6)
	}
}
