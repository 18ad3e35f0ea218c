package transcribe

import (
	"cmp"
	"slices"

	"separate/internal/pitch"
)

// onsets returns the frames at which a row rises most steeply, by the given factor and by at
// least the given share of the floor.
func (r *roll) onsets(row, floor []float32, factor, share float64) (frames []int) {
	reach, gap := r.frames(riseSeconds), r.frames(gapSeconds)
	at := func(t int) float32 {
		if t < 0 {
			return 0
		}
		return row[min(t, len(row)-1)]
	}
	rises := make([]float32, len(row))
	for t := range rises {
		rises[t] = at(t+1) - at(t-1)
	}
	for t, rise := range rises {
		if rise <= 0 || rise < slices.Max(rises[t:min(t+gap+1, len(row))]) || t > 0 && rise <= slices.Max(rises[max(t-gap, 0):t]) {
			continue
		}
		before, after := min(at(t-reach), at(t-reach/2)), slices.Max(row[t:min(t+reach+gap, len(row))])
		if after > float32(factor)*before && after-before > float32(share)*floor[t] {
			frames = append(frames, t)
		}
	}
	return frames
}

// hits returns a note for each stroke of each drum. A drum is measured against itself, since cymbals are quiet.
func (r *roll) hits(loudness []float32) (notes []note) {
	for i, row := range r.rows {
		for _, t := range r.onsets(row, r.floorOf(row, loudness, hitUnder), hitRise, hitLevel) {
			to := min(t+r.frames(hitSeconds), len(row))
			if last := len(notes) - 1; last >= 0 && notes[last].row == i {
				notes[last].to = min(notes[last].to, t)
			}
			notes = append(notes, note{i, t, to, slices.Max(row[t:to])})
		}
	}
	return notes
}

// chords returns a note for each onset of each row, but for those that only echo a stronger note.
func (r *roll) chords() (notes []note) {
	var all []note
	for i, row := range r.rows {
		starts := r.onsets(row, r.floor, noteRise, noteLevel)
		for j, from := range starts {
			n, limit := note{i, from, from, 0}, len(row)
			if j+1 < len(starts) {
				limit = starts[j+1]
			}
			for ; n.to < limit && row[n.to] >= noteEnd*n.peak; n.to++ {
				n.peak = max(n.peak, row[n.to])
			}
			if n.to-n.from >= r.frames(noteShort) || n.to == limit || n.peak > noteLoud*r.floor[from] {
				all = append(all, n)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b note) int { return cmp.Compare(a.from, b.from) })
	together := r.frames(gapSeconds)
	for i, n := range all {
		echo, above := false, 0
		for _, step := range []int{-1, 1} {
			for j := i + step; j >= 0 && j < len(all) && (all[j].from-n.from)*step <= together; j += step {
				interval := r.keys[n.row] - r.keys[all[j].row]
				echo = echo || slices.Contains(pitch.Overtones, interval) && n.peak < overtone*all[j].peak ||
					max(interval, -interval) == 1 && n.peak < neighbour*all[j].peak
				if slices.Contains(pitch.Overtones, -interval) && n.peak < ghost*all[j].peak {
					above++
				}
			}
		}
		for _, interval := range pitch.Overtones[1:] { // music often doubles a note at the octave, but seldom further up
			if row, found := slices.BinarySearch(r.keys, r.keys[n.row]-interval); found {
				echo = echo || n.peak < farOvertone*slices.Max(r.rows[row][n.from:min(n.from+together+1, len(r.floor))])
			}
		}
		if !echo && above < 2 { // or it is only what a chord has in common
			notes = append(notes, n)
		}
	}
	return notes
}
