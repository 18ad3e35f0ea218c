package tonality

import (
	"testing"

	"separate/score"
)

func tune(semitones int, keys ...int) (notes []score.Note) {
	for i, key := range keys {
		notes = append(notes, score.Note{Start: float64(i), End: float64(i + 1), Pitch: key + semitones, Velocity: 80})
	}
	return notes
}

func TestTunesHaveTheirKeysAtAnyPitch(t *testing.T) {
	for semitones := range 12 {
		for want, notes := range map[score.Key][]score.Note{
			score.KeyOn(60+semitones, score.Major): tune(semitones, 60, 60, 67, 67, 69, 69, 67, 65, 65, 64, 64, 62, 62, 60),             // Twinkle, twinkle
			score.KeyOn(57+semitones, score.Minor): tune(semitones, 57, 60, 62, 64, 65, 64, 62, 59, 55, 57, 59, 60, 57, 57, 56, 57, 59), // Greensleeves
		} {
			if got := Find(notes); got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	}
}

func TestSomeNotesHaveNoKey(t *testing.T) {
	for name, notes := range map[string][]score.Note{
		"too few":      tune(0, 60, 64, 67),
		"two pitches":  tune(0, 60, 67, 60, 67, 60, 67, 60, 67),
		"all twelve":   tune(0, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71),
		"a whole tone": tune(0, 60, 62, 64, 66, 68, 70, 72, 74, 76, 78, 80, 82),
	} {
		if got := Find(notes); got != (score.Key{}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
