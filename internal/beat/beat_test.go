package beat

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"separate/internal/describe"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/nmf"
	"separate/score"
)

// modelled returns the music of some notes, with a component for each key and each drum.
func modelled(notes []score.Note) Music {
	const bins, binHz, step, lowest, pitched = 513, 21.5, 0.023, 36, 48
	slices.SortStableFunc(notes, func(a, b score.Note) int { return cmp.Compare(a.Start, b.Start) })
	w := matrix.New(bins, pitched)
	sounds := slices.Repeat([]describe.Sound{describe.Keys}, pitched)
	for c := range pitched {
		copy(w.Col(c), pitch.Generic(pitch.Hz(float64(lowest+c)), binHz, bins))
	}
	w, sounds = matrix.Beside(w, pitch.NoiseBank(3, binHz, bins)), append(sounds, describe.Kick, describe.Snare, describe.Cymbals)
	h := matrix.New(w.Cols, int((notes[len(notes)-1].Start+2)/step))
	for _, n := range notes {
		c := n.Pitch - lowest
		if n.Drum {
			c = slices.Index(sounds, describe.DrumOf(n.Pitch))
		}
		for t := int(math.Ceil(n.Start / step)); t < min(int(n.End/step), h.Cols); t++ {
			h.Col(t)[c] += float32(math.Exp(2*(n.Start-float64(t)*step)) * float64(n.Velocity))
		}
	}
	return Music{describe.Model{Factors: nmf.Factors{W: w, H: h, Lags: 1}, Power: 1, BinHz: binHz, Step: step, Sounds: sounds}, notes}
}

// accompaniment returns a bass and chords that change with each bar, over so many beats. The first is the last of its
// bar. A tune divides each beat into parts, and at gives the time of a beat.
func accompaniment(beats, bar, parts int, drums bool, at func(beat float64) float64) (notes []score.Note) {
	add := func(beat, length float64, key, velocity int, drum bool) {
		notes = append(notes, score.Note{Start: at(beat), End: at(beat + length), Pitch: key, Velocity: velocity, Drum: drum})
	}
	for i := range beats {
		beat, place, root := float64(i), (i+bar-1)%bar, []int{36, 41, 43, 38, 45}[(i+bar-1)/bar%5]
		if place == 0 {
			add(beat, float64(bar), root, 100, false)
		}
		add(beat, 0.9, root+19, 70, false)
		for part := range parts {
			add(beat+float64(part)/float64(parts), 1/float64(parts), root+24+4*(part%2), 60, false)
		}
		if drums {
			add(beat, 0.2, []int{36, 38}[place%2], 110, true)
			add(beat+0.5, 0.2, 42, 50, true)
		}
	}
	return notes
}

func steady(bpm float64) func(float64) float64 {
	return func(beat float64) float64 { return 0.7 + beat*60/bpm }
}

func TestFindsTheBeatsAndTheBars(t *testing.T) {
	const count = 48
	for name, c := range map[string]struct {
		metre string
		parts int
		drums bool
		at    func(float64) float64
	}{
		"rock":           {"4/4", 2, true, steady(112)},
		"a ballad":       {"4/4", 2, true, steady(78)},
		"punk":           {"4/4", 1, true, steady(176)},
		"a waltz":        {"3/4", 1, false, steady(150)},
		"a jig":          {"12/8", 3, false, steady(100)},
		"rubato":         {"4/4", 2, false, func(beat float64) float64 { return 1 + 0.55*beat + 0.15*math.Sin(beat/3) }},
		"a faster verse": {"4/4", 2, true, func(beat float64) float64 { return 1 + 0.6*beat - 0.14*max(beat-25, 0) }},
	} {
		metre, _ := score.ParseMetre(c.metre)
		beats := Find(modelled(accompaniment(count, metre.Beats(), c.parts, c.drums, c.at)), 0, score.Metre{})
		right := 0
		for i := range count {
			if slices.ContainsFunc(beats, func(b score.Beat) bool {
				return math.Abs(b.Seconds-c.at(float64(i))) < 0.04 && b.Number == (i+metre.Beats()-1)%metre.Beats()+1 && b.Metre == metre
			}) {
				right++
			}
		}
		if right < count-2 || len(beats) > count+4 {
			t.Errorf("%s: %d of %d beats are right, at %.0f in %v", name, right, len(beats), score.Tempo(beats), score.MetreOf(beats))
		}
	}
}

func TestATempoAndAMetreAreKeptTo(t *testing.T) {
	music, three := modelled(accompaniment(48, 4, 2, true, steady(112))), score.Metre{Count: 3, Unit: 4}
	for given, want := range map[float64]float64{60: 56, 220: 224} {
		if beats := Find(music, given, three); math.Abs(score.Tempo(beats)-want) > 1 || score.MetreOf(beats) != three {
			t.Errorf("given %v, the beats are at %.1f in %v", given, score.Tempo(beats), score.MetreOf(beats))
		}
	}
	four := Find(music, 0, score.Metre{})
	for i, b := range Count(music, four, three) {
		if b.Seconds != four[i].Seconds || b.Metre != three || b.Number > 3 {
			t.Fatalf("the beat %+v became %+v", four[i], b)
		}
	}
}

func TestNotesAtRandomTimesHaveNoBeat(t *testing.T) {
	for seed := range uint64(12) {
		random, seconds := rand.New(rand.NewPCG(seed, 1)), []float64{10, 30, 60}[seed%3]
		var notes []score.Note
		for at := 0.0; at < seconds; at += 0.05 + random.ExpFloat64()*[]float64{0.15, 0.6}[seed%2] {
			notes = append(notes, score.Note{Start: at, End: at + 0.2 + random.Float64(), Pitch: 40 + random.IntN(40), Velocity: 80})
		}
		if beats := Find(modelled(notes), 0, score.Metre{}); beats != nil {
			t.Errorf("%d notes in %v s have %d beats", len(notes), seconds, len(beats))
		}
	}
}
