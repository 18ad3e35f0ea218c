package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// mostShift is the seconds by which the start of a note may be moved onto the grid. A score editor
	// needs notes that are on it, and in a DAW they must not be heard to stray from the stems.
	mostShift = 0.07
	// together is the seconds within which notes start as one chord.
	together = 0.04
)

// A written note is one on the ticks of a tempo map.
type written struct {
	Note
	from, to int64
}

// quantise returns a part's notes in ticks, in order. Where there are beats, it puts them on a grid.
func (m *tempoMap) quantise(notes []Note) (out []written) {
	for _, n := range notes {
		if n.End > 0 {
			out = append(out, written{n, m.tick(n.Start), m.tick(n.End)})
		}
	}
	if m.beats != nil {
		g := m.gridFor(out)
		g.startAll(out)
		g.endAll(out)
	}
	next := map[Note]int64{} // the start of the next note of each key
	for i, n := range slices.Backward(out) {
		key := Note{Pitch: n.Pitch, Drum: n.Drum}
		if start, ok := next[key]; ok {
			n.to = min(n.to, start)
		}
		out[i].to = max(n.to, n.from+1)
		next[key] = n.from
	}
	return out
}

// A grid divides each beat of a tempo map into even steps.
type grid struct {
	*tempoMap
	steps []int64 // in ticks, for each beat
}

// gridFor divides each beat in four or, where the notes in and around it are far nearer to that, in
// three. A dotted beat is divided in six.
func (m *tempoMap) gridFor(notes []written) grid {
	const favour, doubt = 2, 0.04 // how many times nearer triplets must be, and by what share of a beat more
	leanings := make([]float64, len(m.ticks)-1)
	for _, n := range notes {
		beat := m.beatAt(n.from)
		place := float64(n.from-m.ticks[beat]) / float64(m.ticks[beat+1]-m.ticks[beat])
		if math.Abs(math.Remainder(place, 1)) > 1.0/6 { // a note on the beat says nothing
			leanings[beat] += math.Abs(math.Remainder(place, 1.0/4)) - favour*math.Abs(math.Remainder(place, 1.0/3))
		}
	}
	g := grid{m, make([]int64, len(leanings))}
	for beat, own := range leanings {
		parts := int64(4)
		switch around := floats.Sum(leanings[max(beat-2, 0):min(beat+3, len(leanings))]); {
		case m.beats[beat].Metre.Compound():
			parts = 6
		case own > 3*doubt, own > 0 && around > 2*doubt:
			parts = 3
		}
		g.steps[beat] = (m.ticks[beat+1] - m.ticks[beat]) / parts
	}
	return g
}

// nearest returns the point that is nearest to a tick, with each step halved so many times.
func (g grid) nearest(tick int64, halvings int) int64 {
	beat := g.beatAt(tick)
	step := max(g.steps[beat]>>halvings, 1)
	return g.ticks[beat] + (tick-g.ticks[beat]+step/2)/step*step
}

// startAll moves each note to the point of its chord or else to its own. It halves the steps for a note
// that would move too far, or onto the note before it.
func (g grid) startAll(notes []written) {
	const mostHalvings = 6
	first := 0 // of the chord
	for i, n := range notes {
		near := func(tick int64) bool { return math.Abs(g.clock.seconds(tick)-max(n.Start, 0)) <= mostShift }
		if i > 0 && n.Start-notes[first].Start < together && near(notes[first].from) {
			notes[i].from = notes[first].from
			continue
		}
		for halvings := range mostHalvings {
			at := g.nearest(n.from, halvings)
			if near(at) && (i == 0 || at > notes[i-1].from || at == notes[i-1].from && n.Start-notes[i-1].Start < mostShift) {
				notes[i].from = at
				break
			}
		}
		first = i
	}
}

// endAll gives the notes lengths that are easy to read. One that ends about where another starts, or
// else about on a beat, ends there. A drum lasts until the next.
func (g grid) endAll(notes []written) {
	const about = 0.4 // of a note's length, as far as two beats
	var starts []int64
	for _, n := range notes {
		starts = append(starts, n.from)
	}
	slices.Sort(starts)
	for i, n := range notes {
		beat := g.beatAt(n.from)
		reach := max(int64(about*float64(min(n.to-n.from, 2*(g.ticks[beat+1]-g.ticks[beat])))), g.steps[beat])
		end := max(g.nearest(n.to, 0), g.nearest(n.from+g.steps[beat], 0))
		for _, marks := range [][]int64{g.ticks, starts} {
			after, _ := slices.BinarySearch(marks, n.to)
			least := reach + 1
			for _, mark := range marks[max(after-1, 0):min(after+1, len(marks))] {
				if distance := max(mark-n.to, n.to-mark); mark > n.from && distance < least {
					end, least = mark, distance
				}
			}
		}
		if n.Drum {
			end = g.ticks[beat+1]
		}
		notes[i].to = end
	}
	makeWay(notes)
}

// makeWay ends each note where another starts within an octave of it, as a pianist's fingers do under the
// pedal. The highest and the lowest note that sound are held while the others move further inside.
func makeWay(notes []written) {
	const hand, neighbour = 12, 4 // semitones
	var sounding []written
	for from, to := 0, 0; from < len(notes); from = to {
		for to < len(notes) && notes[to].from == notes[from].from {
			to++
		}
		sounding = slices.DeleteFunc(sounding, func(n written) bool { return n.to <= notes[from].from })
		low, high := math.MaxInt, 0
		for _, n := range slices.Concat(sounding, notes[from:to]) {
			low, high = min(low, n.Pitch), max(high, n.Pitch)
		}
		for i := from; i < to; i++ {
			n := &notes[i]
			for _, later := range notes[to:] {
				if later.from >= n.to {
					break
				}
				up := later.Pitch - n.Pitch
				held := n.Pitch == high && n.Pitch > middleC && up < -neighbour || n.Pitch == low && n.Pitch < middleC && up > neighbour
				if later.from > n.from && n.Drum == later.Drum && (n.Drum || !held && max(up, -up) <= hand) {
					n.to = later.from
				}
			}
		}
		sounding = append(sounding, notes[from:to]...)
	}
}

const middleC = 60
