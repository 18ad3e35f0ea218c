package separate_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"separate"
	"separate/internal/kernel"
	"separate/sound"
	"separate/stft"
)

func TestAPassageTakesItsSoundAndNoOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low, high := pulsedTone(8000, 200, 3), pulsedTone(8000, 930, 5)
		mix := mixOf(panned(low, 1, 0.2), panned(high, 0.3, 1))
		m, rate := anyModel(t, mix), float64(mix.Format().Rate)
		kernel.AddConst(m.H.Data, m.H.Data, 0.01)
		kernel.AddConst(m.W.Data, m.W.Data, 0.01)
		from, to := rapid.IntRange(500, 3000).Draw(t, "from"), rapid.IntRange(4000, 7500).Draw(t, "to")
		before, moving := mustRender(t, m, mix), mustRenderTrack(t, m, mix, separate.Track{Components: []int{0, 3}})
		cut, err := m.Regroup(separate.MovePassage([]int{3, 0}, float64(from)/rate, float64(to)/rate, "new"))
		if err != nil || cut.Check() != nil || !slices.Equal(cut.Components(3), []int{7, 8}) || m.Rank() != 7 {
			t.Fatalf("got %+v, %v", cut, err)
		}
		after := mustRender(t, cut, mix)
		wantClose(t, "the sum of the stems", mixOf(after...), mix, -100)
		wantClose(t, "the two parts", mixOf(after[0], after[3]), before[0], -80)
		wantClose(t, "another stem", after[1], before[1], -80)
		part := func(b *sound.Buffer, from, to int) *sound.Buffer {
			return sound.NewBuffer(b.Format(), b.Samples[2*from:2*to])
		}
		const edge = 200 // samples of fade, window and lags
		wantClose(t, "the passage", part(after[3], from+edge, to-edge), part(moving, from+edge, to-edge), -80)
		wantClose(t, "what comes before", part(after[0], 0, from-edge), part(before[0], 0, from-edge), -80)
		wantClose(t, "what comes after", part(after[0], to+edge, 8000), part(before[0], to+edge, 8000), -80)
	})
}

// A click would be a step in a slow tone. The window is too short to soften it.
func TestACutDoesNotClick(t *testing.T) {
	tone := make([]float32, 8000)
	for i := range tone {
		tone[i] = float32(math.Cos(2 * math.Pi * float64(i) / 400))
	}
	mix := panned(tone, 1)
	m := randomModel(mix, stft.Settings{Size: 16, Hop: 4}, 1, 1)
	kernel.Fill(m.W.Data, 1)
	kernel.Fill(m.H.Data, 1)
	cut, err := m.Regroup(separate.MovePassage([]int{0}, m.Seconds(500), m.Seconds(1000), "b"))
	if err != nil {
		t.Fatal(err)
	}
	piece := mustRender(t, cut, mix)[1].Samples
	steps := make([]float32, len(piece)-1)
	kernel.Sub(steps, piece[1:], piece)
	if step := max(slices.Max(steps), -slices.Min(steps)); step > 1.5*2*math.Pi/400 || slices.Max(piece) < 0.99 {
		t.Errorf("the piece has a step of %g and a peak of %g", step, slices.Max(piece))
	}
}

func TestCutsMakeNoEmptyComponents(t *testing.T) {
	m := randomModel(threeTones(8000)[0], stft.Settings{Size: 64, Hop: 16}, 3, 1)
	for frame := 100; frame < m.Frames(); frame++ {
		m.H.Col(frame)[0] = 0
	}
	cut, err := m.Regroup(separate.DropPassage([]int{0}, m.Seconds(200), 100), separate.MovePassage([]int{1}, 0, 100, "c"))
	if err != nil || !slices.Equal(cut.Stem, []int{0, 1, 1}) {
		t.Errorf("got %v, %v", cut, err)
	}
	for _, times := range [][2]float64{{-1, 0.5}, {0.5, 0.5}, {50, 60}, {math.NaN(), 1}} {
		if _, err := m.Regroup(separate.MovePassage([]int{0}, times[0], times[1], "b")); err == nil {
			t.Errorf("%v is taken as a passage", times)
		}
	}
}

func TestRepeatingACutChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := randomModel(threeTones(8000)[0], stft.Settings{Size: 64, Hop: 16}, 3, 1)
		for range 4 {
			from := rapid.IntRange(0, 8).Draw(t, "from")
			to := rapid.IntRange(from+1, 10).Draw(t, "to")
			move := separate.MovePassage([]int{rapid.IntRange(0, m.Rank()-1).Draw(t, "component")}, float64(from)/10, float64(to)/10, "new")
			once, err := m.Regroup(move)
			if err != nil {
				t.Fatal(err)
			}
			if m, err = once.Regroup(move); err != nil || !slices.Equal(m.H.Data, once.H.Data) || !slices.Equal(m.Stem, once.Stem) {
				t.Fatalf("the second time gives %v, after %v: %v", m.Stem, once.Stem, err)
			}
		}
	})
}
