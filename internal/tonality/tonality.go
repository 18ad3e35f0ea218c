// Package tonality finds the key of some notes, by the method of Krumhansl and Schmuckler: it
// compares how much each pitch class is played with how well listeners say that it fits each key.
package tonality

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"separate/score"
)

// profiles are Krumhansl and Kessler's (1982), in semitones from the tonic.
var profiles = []struct {
	mode score.Mode
	fits []float64
}{
	{score.Major, []float64{6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88}},
	{score.Minor, []float64{6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17}},
}

const (
	longestNote = 2   // seconds; a drone counts for no more
	evenness    = 0.7 // the power to which each class's weight is raised, so that the rarer ones have a say

	// Music has a key only with so many notes, of so many classes, that correlate so well with its profile.
	leastNotes, leastClasses, leastFit = 8, 3, 0.5
)

// Find returns the key of some notes, or the zero value if they have none.
func Find(notes []score.Note) (key score.Key) {
	var heard [12]float64
	count, classes := 0, 0
	for _, n := range notes {
		if !n.Drum {
			heard[n.Pitch%12] += math.Sqrt(min(n.End-n.Start, longestNote)) * float64(n.Velocity)
			count++
		}
	}
	for class, weight := range heard {
		heard[class] = math.Pow(weight, evenness)
		if weight > 0 {
			classes++
		}
	}
	if count < leastNotes || classes < leastClasses {
		return score.Key{}
	}
	best := leastFit
	for _, p := range profiles {
		for tonic := range heard {
			if fit := stat.Correlation(slices.Concat(heard[tonic:], heard[:tonic]), p.fits, nil); fit > best {
				best, key = fit, score.KeyOn(tonic, p.mode)
			}
		}
	}
	return key
}
