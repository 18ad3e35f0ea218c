package separate_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"separate"
	"separate/stft"
)

func TestRegroup(t *testing.T) {
	m := randomModel(threeTones(100)[0], stft.Settings{Size: 32, Hop: 8}, 5, 1)
	for _, c := range []struct {
		changes []separate.Change
		names   string
		stems   []int
	}{
		{nil, "a b c", []int{0, 1, 2, 0, 1}},
		{[]separate.Change{separate.Move([]int{0}, "B")}, "a b c", []int{1, 1, 2, 0, 1}},
		{[]separate.Change{separate.Move([]int{0, 4}, "new")}, "a b c new", []int{3, 1, 2, 0, 3}},
		{[]separate.Change{separate.Merge([]string{"a"}, "c")}, "b c", []int{1, 0, 1, 1, 0}},
		{[]separate.Change{separate.Merge([]string{"a", "b"}, "ab")}, "c ab", []int{1, 1, 0, 1, 1}},
		{[]separate.Change{separate.Drop([]int{1}), separate.Drop([]int{0, 3})}, "b c", []int{-1, -1, 1, -1, 0}},
		{[]separate.Change{separate.Rename("a", "A"), separate.Rename("b", "x"), separate.Move([]int{2}, "x")}, "A x", []int{0, 1, 1, 0, 1}},
	} {
		got, err := m.Regroup(c.changes...)
		if err != nil {
			t.Fatal(err)
		}
		if strings.Join(got.Names, " ") != c.names || !slices.Equal(got.Stem, c.stems) || got.Check() != nil {
			t.Errorf("got %q %v, want %q %v; check: %v", got.Names, got.Stem, c.names, c.stems, got.Check())
		}
	}
	for want, change := range map[string]separate.Change{
		"no such component":     separate.Move([]int{5}, "a"),
		"needs a name":          separate.Move([]int{0}, ""),
		"the stems are a, b, c": separate.Rename("z", "y"),
		`named "b" already`:     separate.Rename("a", "B"),
		"no stem would be left": separate.Drop(stft.Range(0, 5)),
	} {
		if _, err := m.Regroup(change); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAComponentTakesItsSoundWithIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mix := oddMix(t)
		m := anyModel(t, mix)
		before, moving := mustRender(t, m, mix), mustRenderTrack(t, m, mix, separate.Track{Components: []int{3}})
		moved, err := m.Regroup(separate.Move([]int{3}, "b"))
		if err != nil {
			t.Fatal(err)
		}
		after := mustRender(t, moved, mix)
		if !sameSamples(after[2], before[2]) {
			t.Fatal("a stem changed though its components did not")
		}
		if e := errorDB(after[1], mixOf(before[1], moving), mix); !(e < -100) {
			t.Fatalf("a stem misses the component that it was given by %.1f dB", e)
		}
		wantClose(t, "the sum of the stems", mixOf(after...), mix, -100)

		back, err := moved.Regroup(separate.Drop([]int{3}), separate.Move([]int{3}, "a"))
		if err != nil {
			t.Fatal(err)
		}
		if !slices.EqualFunc(mustRender(t, back, mix), before, sameSamples) {
			t.Fatal("moving a component back does not restore the stems")
		}
	})
}
