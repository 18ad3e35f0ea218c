package notes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"separate/internal/cells"
	"separate/internal/namer"
	"separate/internal/pitch"
	_ "separate/internal/seeded"
	"separate/matrix"
	"separate/sound"
	"separate/stft"
)

func TestBandsKeepTheTotal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bins := rapid.IntRange(3, 3000).Draw(t, "bins")
		bands, x := NewBands(bins, rapid.Float64Range(0.5, 500).Draw(t, "Hz")), matrix.New(bins, 1)
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for i := range x.Data {
			x.Data[i] = random.Float32()
		}
		back := bands.Spread(bands.Merge(x))
		if back.Rows != bins || abs(sum(back.Data)/sum(x.Data)-1) > 1e-4 {
			t.Fatalf("%d bins with a total of %v came back as %d with %v", bins, sum(x.Data), back.Rows, sum(back.Data))
		}
	})
}

type tone struct{ start, midi, pan float64 }

// setOf returns the notes of five seconds in which tones of half a second are panned from 0 to 1.
func setOf(t *testing.T, budget int, tones ...tone) *NoteSet {
	const rate = 22050
	mix := sound.NewBuffer(sound.Format{Rate: rate, Channels: 2}, make([]float32, 2*5*rate))
	for _, tone := range tones {
		for i := range rate / 2 {
			phase := 2 * math.Pi * pitch.Hz(tone.midi) * float64(i) / rate
			x := math.Sin(2*math.Pi*float64(i)/rate) * (math.Sin(phase) + math.Sin(2*phase)/2 + math.Sin(3*phase)/3)
			at := 2 * (int(tone.start*rate) + i)
			mix.Samples[at] += float32(x * (1 - tone.pan))
			mix.Samples[at+1] += float32(x * tone.pan)
		}
	}
	return notesOf(t, mix, budget)
}

func notesOf(t *testing.T, mix sound.Source, budget int) *NoteSet {
	spec, err := stft.New(mix, stft.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	bands := NewBands(spec.Bins(), spec.Hz(1))
	excerpt, err := namer.Read(spec, cells.Whole(spec), 0)
	if err != nil {
		t.Fatal(err)
	}
	p, err := ReadNamed(spec, bands, []*namer.Excerpt{excerpt}, true)
	if err != nil {
		t.Fatal(err)
	}
	templates, h, err := Fit(t.Context(), bands, 0, nil, p)
	if err != nil {
		t.Fatal(err)
	}
	return templates.Cut(p, h[0], budget)
}

// noteOf returns the strongest note that starts near a tone, and checks its pitch.
func noteOf(t *testing.T, set *NoteSet, tone tone) int {
	best := -1
	for i, n := range set.Notes {
		if math.Abs(float64(n.start)-tone.start) < 0.15 && (best < 0 || n.Energy > set.Notes[best].Energy) {
			best = i
		}
	}
	if best < 0 || math.Abs(float64(set.templates.traits[set.Notes[best].Component].pitch)-tone.midi) > 0.2 {
		t.Fatalf("no note for %v", tone)
	}
	return best
}

func TestRepeatsOfAPitchAreNotesWithTheirOwnPlace(t *testing.T) {
	tones := []tone{{0.5, 60.3, 0.1}, {1.5, 60.3, 0.9}, {2.5, 67.3, 0.1}, {3.5, 60.3, 0.1}} // tuned sharp
	set := setOf(t, 60, tones...)
	first, moved, fifth := noteOf(t, set, tones[0]), noteOf(t, set, tones[1]), noteOf(t, set, tones[2])
	s := NewScene(set)
	if p := s.pair(first, moved); p[sameComponent] != 1 || p[overlap] > 0.01 || p[panAlike] > -0.5 {
		t.Errorf("one pitch from two sides: %v", p)
	}
	if p := s.pair(fifth, first); p[sameComponent] != 0 || p[interval] <= 0 || p[panAlike] < 0.5 {
		t.Errorf("two pitches from one side: %v", p)
	}
	if slices.ContainsFunc(s.Pairs.Data, func(v float32) bool { return !(abs(v) < 1.001) }) {
		t.Error("a pair's feature is out of range")
	}
}

func TestOwnersShareOutEveryActivation(t *testing.T) {
	set := setOf(t, 7, tone{0.2, 50, 0.5}, tone{1, 64, 0.5}, tone{3, 64, 0.5})
	if len(set.Notes) != 7 {
		t.Fatalf("%d notes", len(set.Notes))
	}
	shares := matrix.New(2, len(set.Notes))
	for n := range shares.Cols {
		copy(shares.Col(n), []float32{float32(n) / 8, 1 - float32(n)/8})
	}
	owned, _ := set.Divide(shares)
	a, b := owned[0], owned[1]
	for i, h := range set.H.Data {
		if abs(a.Data[i]+b.Data[i]-h) > 1e-5*h {
			t.Fatalf("%v and %v of %v", a.Data[i], b.Data[i], h)
		}
	}
}
