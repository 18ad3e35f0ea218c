package job

import (
	"slices"
	"strings"
	"testing"

	"separate/record"
)

func TestTheCommandThatRepeatsARun(t *testing.T) {
	run := &record.Run{
		Stems: []record.Stem{{Name: "low", Components: []int{1, 2, 3, 5}}, {Name: "silent"}},
		Components: []record.Component{
			{Number: 1, Stem: "low"}, {Number: 2, Stem: "low"}, {Number: 3, Stem: "low"}, {Number: 4}, {Number: 5, Stem: "low"},
			{Number: 6, SplitOff: &record.Cut{Component: 2, From: 1, To: 2.5}},
		},
	}
	if got := regroupFlags(run); got != nil {
		t.Errorf("a run that was not regrouped has the flags %q", got)
	}
	run.Model.Regrouped, run.Output = true, record.Output{Format: "wav", Bits: 32, Minus: []string{"low"}, Amended: true}
	if got := strings.Join(regroupFlags(run), " "); got != "--stem low=1-3,5 --drop 4 --drop 2@1-2.5 --minus low" {
		t.Errorf("got %s", got)
	}
	run.Model.Regrouped, run.Output.Format, run.Output.Bits, run.Output.Transpose = false, "mp3", 0, -2
	if got := strings.Join(regroupFlags(run), " "); !strings.HasSuffix(got, "--minus low --transpose -2 --format mp3") {
		t.Errorf("got %s", got)
	}
}

func TestStemsKeepTheirColours(t *testing.T) {
	stem := func(name string, components ...int) record.Stem {
		return record.Stem{Name: name, Components: components}
	}
	before := []record.Stem{stem("a", 1), stem("b", 2, 3, 4), stem("c", 5)}
	for name, c := range map[string]struct {
		stems []record.Stem
		want  []int
	}{
		"dropped":       {[]record.Stem{stem("b", 2, 3, 4), stem("c", 5)}, []int{1, 2}},
		"names swapped": {[]record.Stem{stem("a", 2, 3, 4), stem("b", 1), stem("c", 5)}, []int{1, 0, 2}},
		"split":         {[]record.Stem{stem("b", 2), stem("c", 5), stem("d", 3, 4)}, []int{1, 2, 3}},
	} {
		keepColors(c.stems, before)
		again := slices.Clone(c.stems)
		keepColors(again, c.stems)
		if !slices.Equal(record.Colors(c.stems), c.want) || !slices.Equal(record.Colors(again), c.want) {
			t.Errorf("%s: got %v, then %v, want %v", name, record.Colors(c.stems), record.Colors(again), c.want)
		}
	}
}
