package beat

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"separate/score"
)

// beatStrength returns the accents that fall on the beats rather than between them.
func (a *accents) beatStrength() []float64 {
	strength := a.blend(beatWeights, beatNotes)
	times := make([]float64, len(strength))
	for t := range times {
		times[t] = a.seconds(t)
	}
	held := a.harmonies(times, func(score.Note) float64 { return 1 })
	floats.AddScaled(strength, beatHarmony, standard(a.contrast(changes(held, int(changeSeconds/a.step)+1))))
	low := a.starts(func(n score.Note) float64 { return stress(n) * lowness(n) })
	floats.AddScaled(strength, beatBass, standard(a.contrast(low)))
	return standard(compressed(standard(strength)))
}

// track returns the times of the chain of frames that has the strongest accents at distances nearest
// to the periods, by dynamic programming (Ellis, "Beat tracking by dynamic programming", 2007).
func (a *accents) track(periods []float64) (times []float64) {
	totals, before := a.beatStrength(), make([]int, len(periods))
	for t, period := range periods {
		best := math.Inf(-1)
		before[t] = -1
		if float64(t) < period { // it may be the first beat
			best = 0
		}
		for gap := max(int(period*0.6), 1); gap <= min(int(period*1.7)+1, t); gap++ {
			stray := math.Log(float64(gap) / period)
			if total := totals[t-gap] - stiffness*stray*stray; total > best {
				best, before[t] = total, t-gap
			}
		}
		totals[t] += best
	}
	last := max(len(totals)-int(periods[len(periods)-1])-1, 0)
	for t := last + floats.MaxIdx(totals[last:]); t >= 0; t = before[t] {
		times = append(times, a.seconds(t))
	}
	slices.Reverse(times)
	return times
}

// startingNear returns the notes that start within some seconds of a time.
func startingNear(notes []score.Note, seconds, within float64) []score.Note {
	from := sort.Search(len(notes), func(i int) bool { return notes[i].Start >= seconds-within })
	to := sort.Search(len(notes), func(i int) bool { return notes[i].Start > seconds+within })
	return notes[from:to]
}

// settled returns the beats from the first note to the last. It moves each to the notes that are played
// on it, and then a little towards an even pace.
func settled(times []float64, notes []score.Note) []float64 {
	const reach, mostShift = 3, 0.025 // beats, and seconds
	if len(notes) == 0 {
		return times
	}
	_, end := (&score.Score{Parts: []score.Part{{Notes: notes}}}).Span()
	times = slices.DeleteFunc(times, func(t float64) bool { return t < notes[0].Start-2*nearNote || t > end })
	counts := make([]float64, len(times))
	for i, t := range times {
		counts[i] = float64(i)
		if played := startingNear(notes, t, nearNote); len(played) > 0 {
			times[i] = played[len(played)/2].Start
		}
	}
	even := slices.Clone(times)
	for i := 0; len(times) > 2*reach && i < len(times); i++ {
		from := min(max(i-reach, 0), len(times)-2*reach-1)
		start, period := stat.LinearRegression(counts[from:][:2*reach+1], times[from:][:2*reach+1], nil, false)
		even[i] += min(max(start+period*counts[i]-times[i], -mostShift), mostShift)
		even[i] = max(even[i], 0)
	}
	return even
}
