// Package perform composes and plays simple music, for tests.
package perform

import (
	"math"
	"math/rand/v2"

	"separate/internal/pitch"
	"separate/score"
	"separate/sound"
)

const rate = 8000

// Compose returns two parts that wander through a major scale.
func Compose(seed uint64, seconds float64) *score.Score {
	random := rand.New(rand.NewPCG(seed, 0))
	s := &score.Score{Parts: []score.Part{{Name: "high"}, {Name: "low"}}}
	for p := range s.Parts {
		for at := 0.0; at < seconds; {
			length := 0.25 * float64((1+random.IntN(2))*(p+1))
			midi := 67 - 19*p + []int{0, 2, 4, 5, 7, 9, 12}[random.IntN(7)]
			s.Parts[p].Notes = append(s.Parts[p].Notes, score.Note{Start: at, End: at + 0.9*length, Pitch: midi})
			at += length
		}
	}
	return s
}

// Play plays a score with so many semitones added, and returns the mix and
// the parts. The first part has only odd harmonics, and the others decay.
func Play(s *score.Score, semitones float64) (mix *sound.Buffer, parts []*sound.Buffer) {
	_, end := s.Span()
	silence := func() *sound.Buffer {
		return sound.NewBuffer(sound.Format{Rate: rate, Channels: 1}, make([]float32, int((end+0.3)*rate)))
	}
	mix = silence()
	for p, part := range s.Parts {
		parts = append(parts, silence())
		for _, n := range part.Notes {
			f0 := pitch.Hz(float64(n.Pitch) + semitones)
			for i := int(n.Start * rate); i < int(n.End*rate); i++ {
				t, v := float64(i)/rate-n.Start, 0.0
				for h := 1.0; h <= 5 && h*f0 < rate/2; h += float64(2 - min(p, 1)) {
					v += math.Sin(2*math.Pi*h*f0*t) / h
				}
				v *= 0.1 * min(1, 100*t, 100*(n.End-n.Start-t)) * math.Exp(-float64(p)*t)
				parts[p].Samples[i] += float32(v)
				mix.Samples[i] += float32(v)
			}
		}
	}
	return mix, parts
}
