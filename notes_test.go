package separate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"separate"
	"separate/score"
	"separate/sound"
)

// found returns how many of the notes have one of the same pitch that starts within a time, each used once.
func found(notes, among []score.Note, within float64) (hits int) {
	among = slices.Clone(among)
	for _, n := range notes {
		if i := slices.IndexFunc(among, func(o score.Note) bool {
			return o.Pitch == n.Pitch && o.Drum == n.Drum && math.Abs(o.Start-n.Start) <= within
		}); i >= 0 {
			hits, among = hits+1, slices.Delete(among, i, i+1)
		}
	}
	return hits
}

func allNotes(s *score.Score) (notes []score.Note) {
	for _, p := range s.Parts {
		notes = append(notes, p.Notes...)
	}
	return notes
}

func TestAMelodyGivesExactlyItsNotes(t *testing.T) {
	_, _, load := trio(t)
	var want []score.Note
	for i, chord := range [][]int{{60}, {64}, {67}, {60, 64}, {60, 67}, {64, 67}, {60, 64, 67}} {
		for _, pitch := range chord {
			want = append(want, score.Note{Start: float64(i) * 60 / 108, Pitch: pitch})
		}
	}
	for _, o := range []separate.Options{{}, {Rank: 3}} {
		if got := allNotes(mustLearn(t, load("melody"), o).Notes()); len(got) != len(want) || found(want, got, 0.05) != len(want) {
			t.Errorf("at rank %d the notes are %v", o.Rank, got)
		}
	}
}

func TestATrioIsLabelledAndTranscribed(t *testing.T) {
	mix, written, load := trio(t)
	m := mustLearn(t, mix, separate.Options{Stems: 3})
	stems, notes := mustRender(t, m, mix), m.Notes()
	for _, c := range []struct {
		name          string
		instrument    separate.Sound
		within, least float64
	}{{"drums", "drums", 0.05, 0.9}, {"flute", "winds", 0.1, 0.9}, {"piano", "keys", 0.1, 0.7}} {
		stem, _ := nearestStem(stems, load("stems/"+c.name))
		want, got := written.Parts[written.Index(c.name)].Notes, notes.Parts[stem].Notes
		for i, n := range want {
			if n.Drum && n.Pitch > 40 { // any cymbal
				want[i].Pitch = 42
			}
		}
		if f := 2 * float64(found(want, got, c.within)) / float64(len(want)+len(got)); f < c.least || m.Instrument(stem) != c.instrument {
			t.Errorf("the %s is called %q, and its %d notes of %d have an F of %.2f", c.name, m.Instrument(stem), len(got), len(want), f)
		}
	}
}

func TestNoiseHasNoNotes(t *testing.T) {
	noise, random := sound.NewBuffer(sound.Format{Rate: 22050, Channels: 1}, nil), rand.New(rand.NewPCG(1, 2))
	for range 3 * 22050 {
		noise.Samples = append(noise.Samples, float32(random.NormFloat64()/10))
	}
	m := mustLearn(t, noise, separate.Options{Stems: 1})
	if m.Instrument(0) != "noise" || m.Notes().Len() > 0 || slices.ContainsFunc(m.Describe(), func(c separate.Component) bool { return c.Pitched }) {
		t.Errorf("it is called %q, with %d notes and the components %v", m.Instrument(0), m.Notes().Len(), m.Describe())
	}
}
