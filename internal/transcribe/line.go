package transcribe

import (
	"math"
	"slices"

	"separate/internal/pitch"
)

// related reports whether the note of row b may be no more than a part of the sound of row a.
func (r *roll) related(a, b int) bool {
	interval := r.keys[b] - r.keys[a]
	return max(interval, -interval) <= 1 || slices.Contains(pitch.Overtones, max(interval, -interval))
}

// isLine reports whether the roll has one note at a time.
func (r *roll) isLine() bool {
	var first, second float64
	for t, floor := range r.floor {
		top := 0
		for i, row := range r.rows {
			if row[t] > r.rows[top][t] {
				top = i
			}
		}
		var other float32
		for i, row := range r.rows {
			if row[t] > other && !r.related(top, i) {
				other = row[t]
			}
		}
		first, second = first+math.Pow(float64(r.rows[top][t]/floor), 2), second+math.Pow(float64(other/floor), 2)
	}
	return second < lineOthers*first
}

// line follows the likeliest path through the rows, and a rest, by the Viterbi algorithm.
func (r *roll) line() (notes []note) {
	rest := len(r.rows)
	costs, stays := make([]float64, rest+1), make([]bool, len(r.floor)*(rest+1))
	best, above := make([]int, len(r.floor)), make([][]int, rest)
	for i, key := range r.keys {
		for _, interval := range pitch.Overtones {
			if j, found := slices.BinarySearch(r.keys, key+interval); found {
				above[i] = append(above[i], j)
			}
		}
	}
	for t, floor := range r.floor {
		best[t] = slices.Index(costs, slices.Min(costs))
		change := costs[best[t]] + lineChange/r.step
		for i := range costs {
			level := lineRest
			if i < rest {
				// A note is credited with its overtones, if it is there itself.
				own := r.rows[i][t]
				for _, j := range above[i] {
					own += lineCredit * min(r.rows[j][t], 3*r.rows[i][t])
				}
				level = float64(own / floor)
			}
			stays[t*len(costs)+i] = costs[i] <= change
			costs[i] = min(costs[i], change) - math.Log(level+lineRest/2)
		}
	}
	row, end := slices.Index(costs, slices.Min(costs)), len(r.floor)
	for t := end - 1; t >= 0; t-- {
		if t > 0 && stays[t*len(costs)+row] {
			continue
		}
		if row < rest && end-t >= r.frames(lineShort) {
			notes = append(notes, r.repeats(row, t, end)...)
		}
		row, end = best[t], t
	}
	return notes
}

// repeats cuts a stretch of one pitch into notes, where its level dips and recovers.
func (r *roll) repeats(row, from, to int) (notes []note) {
	level, reach := slices.Clone(r.rows[row][from:to]), r.frames(dipSeconds)
	for i, other := range r.rows {
		for t := 0; i != row && r.related(row, i) && t < len(level); t++ {
			level[t] += other[from+t]
		}
	}
	start := 0
	for t := reach; t < len(level)-reach; t++ {
		before, after := level[t-reach:t+1], level[t:t+reach+1]
		if t-start >= reach && level[t] <= min(slices.Min(before), slices.Min(after)) && level[t] < lineDip*min(slices.Max(before), slices.Max(after)) {
			notes, start = append(notes, note{row, from + start, from + t, slices.Max(r.rows[row][from+start : from+t])}), t
		}
	}
	return append(notes, note{row, from + start, to, slices.Max(r.rows[row][from+start : to])})
}
