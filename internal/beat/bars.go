package beat

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"separate/score"
)

// count numbers the beats in bars of a metre or, without one, of that which suits them best.
func (a *accents) count(times []float64, metre score.Metre) []score.Beat {
	firsts := a.firsts(times)
	if metre == (score.Metre{}) {
		metre = score.Metre{Count: 4, Unit: 4}
		_, ofThree := number(firsts, 3)
		_, ofFour := number(firsts, 4)
		if ofThree-ofFour > preferFour {
			metre.Count = 3
		}
		if inThirds(times, a.notes) {
			metre = score.Metre{Count: 3 * metre.Count, Unit: 8}
		}
	}
	numbers, _ := number(firsts, metre.Beats())
	beats := make([]score.Beat, len(times))
	for i, seconds := range times {
		beats[i] = score.Beat{Seconds: seconds, Number: numbers[i] + 1, Metre: metre}
	}
	return beats
}

// number returns each beat's place in a bar of so many, from 0, and how well the first beats fit. A bar
// may be cut short, at a cost.
func number(firsts []float64, bar int) (places []int, fit float64) {
	gains := make([][]float64, len(firsts))
	for i, first := range firsts {
		gains[i] = make([]float64, bar)
		gains[i][0] = first
	}
	places = viterbi(gains, func(from, to int) float64 {
		switch to {
		case (from + 1) % bar:
			return 0
		case 0:
			return shortBarCost
		}
		return math.Inf(1)
	})
	for i, place := range places {
		fit += gains[i][place] * float64(bar) / float64(len(places))
	}
	return places, fit
}

// on returns the greatest value of a curve near each of some times.
func (a *accents) on(times, curve []float64) []float64 {
	values, reach := make([]float64, len(times)), int(nearNote/a.step)
	for i, seconds := range times {
		t := min(max(int(math.Round(a.frame(seconds))), 0), len(curve)-1)
		values[i] = slices.Max(curve[max(t-reach, 0):min(t+reach+1, len(curve))])
	}
	return values
}

// firsts returns how much each beat is like the first of a bar.
func (a *accents) firsts(times []float64) []float64 {
	firsts := make([]float64, len(times))
	usual := stat.Mean(a.on(times, a.sum(tempoWeights)), nil) + 1e-9
	for g, weight := range barWeights {
		floats.AddScaled(firsts, weight/usual, a.on(times, a.groups[g]))
	}
	add := func(weight float64, sign []float64) { floats.AddScaled(firsts, weight, standard(sign)) }
	all := a.harmonies(times, func(score.Note) float64 { return 1 })
	add(barHarmony, changes(all, 1))
	add(barLongHarmony, changes(all, 2))
	add(barBass, changes(a.harmonies(times, lowness), 2))
	add(barLow, a.on(times, a.low))
	add(barNotes, a.on(times, a.starts(func(n score.Note) float64 { return min(n.End-n.Start, 2) })))
	return standard(firsts)
}

// inThirds reports whether the beats are divided in three. Swing, which leaves out the middle third, is not.
func inThirds(times []float64, notes []score.Note) bool {
	played := func(share float64) (beats int) {
		for i, next := range times[1:] {
			length := next - times[i]
			beats += min(len(startingNear(notes, times[i]+share*length, length/24)), 1)
		}
		return beats
	}
	thirds := min(played(1.0/3), played(2.0/3))
	return thirds > len(times)/3 && thirds > 2*played(0.5)
}
