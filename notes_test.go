package separate_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"separate"
	"separate/audiofile"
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

// tones returns notes of so many harmonics, which fade at a rate and waver by so many semitones around their pitches and the tuning.
func tones(notes []score.Note, tuning, vibrato, fade float64) *sound.Buffer {
	const rate, harmonics = 22050, 8
	b := sound.NewBuffer(sound.Format{Rate: rate, Channels: 1}, make([]float32, int((notes[len(notes)-1].End+0.5)*rate)))
	for _, n := range notes {
		var phase float64
		for i := int(n.Start * rate); i < int(n.End*rate); i++ {
			t := float64(i)/rate - n.Start
			hz := 440 * math.Exp2((float64(n.Pitch-69)+tuning+vibrato*math.Sin(2*math.Pi*5.5*t))/12)
			phase += 2 * math.Pi * hz / rate
			level := 0.1 * math.Exp(-fade*t) * min(1, t/0.005, (n.End-n.Start-t)/0.01)
			for h := 1.0; h <= harmonics && h*hz < rate/2; h++ {
				b.Samples[i] += float32(level * math.Sin(h*phase) / h)
			}
		}
	}
	return b
}

// row returns notes of some keys, so many seconds long and apart.
func row(length, apart float64, keys ...int) (notes []score.Note) {
	for i, key := range keys {
		start := 0.3 + float64(i)*apart
		notes = append(notes, score.Note{Start: start, End: start + length, Pitch: key})
	}
	return notes
}

func TestAWideVibratoIsOneNoteAtAnyTuning(t *testing.T) {
	want := row(0.7, 0.8, 60, 62, 64, 65, 67, 69, 67, 64, 62, 60)
	for _, tuning := range []float64{0, 0.25, -0.4, 0.5} {
		got := allNotes(mustLearn(t, tones(want, tuning, 0.8, 0), separate.Options{Stems: 1}).Notes())
		isNear := func(a, b score.Note) bool {
			return math.Abs(a.Start-b.Start) < 0.06 && math.Abs(float64(a.Pitch-b.Pitch)-tuning) < 0.75
		}
		if !slices.EqualFunc(got, want, isNear) {
			t.Errorf("%v semitones sharp, the notes are %v", tuning, got)
		}
	}
}

func TestKeysThatAreStruckAgainAreAllFoundToTheEndsOfTheKeyboard(t *testing.T) {
	var again []int
	for _, key := range []int{40, 48, 55, 64, 72, 84} {
		again = append(again, key, key, key, key)
	}
	for name, want := range map[string][]score.Note{"again": row(0.25, 0.25, again...), "the ends": row(0.5, 0.6, 21, 23, 26, 29, 60, 101, 105, 108)} {
		got := allNotes(mustLearn(t, tones(want, 0, 0, 4), separate.Options{Stems: 1}).Notes())
		if len(got) != len(want) || found(want, got, 0.05) != len(want) {
			t.Errorf("%s: the notes are %v", name, got)
		}
	}
}

func TestANoteMovesWithItsPartialsAndNoOtherChanges(t *testing.T) {
	mix, written, _ := trio(t)
	for _, o := range []separate.Options{{Stems: 3}, {Score: written}} {
		m := mustLearn(t, mix, o)
		if got := fmt.Sprint(math.Round(score.Tempo(m.Beats)), " ", score.MetreOf(m.Beats), " ", m.Key); got != "108 4/4 G major" {
			t.Errorf("by the %s recipe the trio is at %s", m.Recipe, got)
		}
		players := m.Players()
		for i, n := range m.Played {
			moved, err := m.Regroup(separate.MovePassage(players[i], max(n.Start-0.03, 0), n.End+0.03, "taken"))
			if err != nil {
				t.Fatal(err)
			}
			var taken []score.Note
			for j, after := range moved.Played {
				name, before := moved.Names[moved.Stem[after.Component]], m.Played[j]
				switch {
				case after.Start != before.Start || after.Pitch != before.Pitch:
					t.Fatalf("the note %v became %v", before, after)
				case before != n && before.Component == n.Component && math.Abs(before.Start-n.Start) < 0.011 && before.End == n.End:
					// The model has one sound for both.
				case name == "taken":
					taken = append(taken, after.Note)
				}
			}
			if !slices.Equal(taken, []score.Note{n.Note}) {
				t.Errorf("by the %s recipe, %v and its components %v took %v", m.Recipe, n, players[i], taken)
			}
		}
	}
}

func TestAnOvertoneSaysWhoseItIs(t *testing.T) {
	const rate = 22050
	mix := tones(row(0.6, 0.8, 64, 55, 64, 55, 64), 0, 0, 0)
	for _, start := range []float64{0.3, 3.5} { // the third partial of E4 swells by itself
		for i := range rate / 2 {
			mix.Samples[int(start*rate)+i] += float32(0.1 * math.Sin(math.Pi*float64(i)/(rate/2)) * math.Sin(2*math.Pi*3*331*float64(i)/rate))
		}
	}
	m := mustLearn(t, mix, separate.Options{Rank: 3})
	var names []string
	for _, c := range m.Describe() {
		names = append(names, c.Note)
	}
	if !slices.Equal(names, []string{"G3", "E4", "E4, partial 3"}) || len(m.Played) != 5 {
		t.Errorf("the components are %q, with the notes %v", names, m.Played)
	}
}

func TestSpeechHasNoNotesNoBeatAndNoKey(t *testing.T) {
	paths, _ := filepath.Glob("/usr/share/pocketsphinx/test/data/librivox/*.wav")
	if paths == nil {
		t.Skip("needs the speech of Debian's pocketsphinx-testdata")
	}
	speech := sound.NewBuffer(sound.Format{Rate: 16000, Channels: 1}, nil)
	for _, path := range paths[:3] {
		file, err := audiofile.Open(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		sentence, err := sound.Load(file)
		if err := errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		speech.Samples = append(speech.Samples, sentence.Samples...)
	}
	for _, o := range []separate.Options{{}, {Names: []string{"voice"}}} {
		if m := mustLearn(t, speech, o); len(m.Played) > 0 || m.Beats != nil || m.Key != (score.Key{}) {
			t.Errorf("by the %s recipe it has %d beats, the key %q and the notes %v", m.Recipe, len(m.Beats), m.Key, m.Played)
		}
	}
}
