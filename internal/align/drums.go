package align

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"separate/internal/kernel"
	"separate/matrix"
	"separate/score"
)

// compareDrums sets the similarity of each stretch in which the score has only
// drums. It does not say how they sound, so their features match nothing, and
// what counts is the correlation in time of how much begins.
func (al *aligner) compareDrums(similarity []float32, heard, written *matrix.Matrix, s *score.Score) {
	const seconds = 3
	length := max(1, int(seconds/al.step))
	stretches := max(1, len(similarity)/length)
	stretch := func(seconds float64) int { return min(max(int(seconds/al.step)/length, 0), stretches-1) }
	drums, pitched := make([]bool, stretches), make([]bool, stretches)
	for _, part := range s.Parts {
		for _, n := range part.Notes {
			for i := stretch(n.Start); i <= stretch(n.End); i++ {
				drums[i], pitched[i] = drums[i] || n.Drum, pitched[i] || !n.Drum
			}
		}
	}
	for i := range stretches {
		from, to := i*length, (i+1)*length
		if i == stretches-1 {
			to = len(similarity)
		}
		if !drums[i] || pitched[i] {
			continue
		}
		if r := stat.Correlation(attacks(heard, from, to), attacks(written, from, to), nil); !math.IsNaN(r) {
			for t := from; t < to; t++ {
				similarity[t] = float32(r)
			}
		}
	}
}

// attacks returns how much begins in each of some frames of features.
func attacks(features *matrix.Matrix, from, to int) (sums []float64) {
	for t := from; t < to; t++ {
		sums = append(sums, float64(kernel.Sum(features.Col(t)[bandCount:2*bandCount])))
	}
	return sums
}
