package job

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"separate/internal/dump"
)

func TestTheCommandThatRepeatsARun(t *testing.T) {
	run := &dump.Run{
		Command:   strings.Fields("separate --example a=a.wav@1-2 --example b=@0-1 --init random --init W=w.csv --score s.mid --seed 3 mix.wav"),
		Directory: "home", Input: dump.Input{Path: "moved.wav"},
		Stems: []dump.Stem{{Name: "low", Components: []int{1, 2, 3, 5}}, {Name: "silent"}},
		Components: []dump.Component{
			{Number: 1, Stem: "low"}, {Number: 2, Stem: "low"}, {Number: 3, Stem: "low"}, {Number: 4}, {Number: 5, Stem: "low"},
			{Number: 6, SplitOff: &dump.Cut{Component: 2, From: 1, To: 2.5}},
		},
	}
	want := "separate --example a=home/a.wav@1-2 --example b=@0-1 --init random --init W=home/w.csv --score home/s.mid --seed 3 moved.wav"
	if got := filepath.ToSlash(strings.Join(anchored(run), " ")); got != want || regroupFlags(run) != nil {
		t.Errorf("got %s, then %q", got, regroupFlags(run))
	}
	run.Model.Regrouped, run.Output.Minus = true, []string{"low"}
	if got := strings.Join(regroupFlags(run), " "); got != "--stem low=1-3,5 --drop 4 --drop 2@1-2.5 --minus low" {
		t.Errorf("got %s", got)
	}
}

func TestStemsKeepTheirColours(t *testing.T) {
	stem := func(name string, components ...int) dump.Stem { return dump.Stem{Name: name, Components: components} }
	before := []dump.Stem{stem("a", 1), stem("b", 2, 3, 4), stem("c", 5)}
	for name, c := range map[string]struct {
		stems []dump.Stem
		want  []int
	}{
		"dropped":       {[]dump.Stem{stem("b", 2, 3, 4), stem("c", 5)}, []int{1, 2}},
		"names swapped": {[]dump.Stem{stem("a", 2, 3, 4), stem("b", 1), stem("c", 5)}, []int{1, 0, 2}},
		"split":         {[]dump.Stem{stem("b", 2), stem("c", 5), stem("d", 3, 4)}, []int{1, 2, 3}},
	} {
		keepColors(c.stems, before)
		again := slices.Clone(c.stems)
		keepColors(again, c.stems)
		if !slices.Equal(dump.Colors(c.stems), c.want) || !slices.Equal(dump.Colors(again), c.want) {
			t.Errorf("%s: got %v, then %v, want %v", name, dump.Colors(c.stems), dump.Colors(again), c.want)
		}
	}
}
