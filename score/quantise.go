package score

import (
	"math"
	"slices"
)

// mostShift is the seconds by which the start of a note may be moved onto the grid. A score editor
// needs notes that are on it, and in a DAW they must not be heard to stray from the stems.
const mostShift = 0.045

// A written note is one on the ticks of a tempo map.
type written struct {
	Note
	from, to int64
}

// quantise returns a part's notes in ticks, in order. Where there are beats, it moves them to the
// nearest sixteenth note or triplet.
func (m *tempoMap) quantise(notes []Note) (out []written) {
	for _, n := range notes {
		if n.End > 0 {
			out = append(out, written{n, m.tick(n.Start), m.tick(n.End)})
		}
	}
	if m.beats != nil {
		steps := m.steps(out)
		for i, n := range out {
			if at := m.nearest(n.from, steps); math.Abs(m.clock.seconds(at)-max(n.Start, 0)) <= mostShift {
				out[i].from = at
			}
		}
		m.endAll(out, steps)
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

// steps returns the ticks between the points of the grid in each beat: a quarter of it or, where
// the notes are far nearer to that, a third. A dotted beat has six.
func (m *tempoMap) steps(notes []written) []int64 {
	const favour = 2.5 // how many times nearer triplets must be
	misfits := make([]float64, len(m.ticks)-1)
	for _, n := range notes {
		beat := m.beatAt(n.from)
		place := float64(n.from-m.ticks[beat]) / float64(m.ticks[beat+1]-m.ticks[beat])
		misfits[beat] += math.Abs(math.Remainder(place, 1.0/4)) - favour*math.Abs(math.Remainder(place, 1.0/3))
	}
	steps := make([]int64, len(misfits))
	for beat := range steps {
		parts := int64(4)
		switch {
		case m.beats[beat].Metre.Compound():
			parts = 6
		case misfits[beat] > 0:
			parts = 3
		}
		steps[beat] = (m.ticks[beat+1] - m.ticks[beat]) / parts
	}
	return steps
}

// nearest returns the point of the grid that is nearest to a tick.
func (m *tempoMap) nearest(tick int64, steps []int64) int64 {
	beat := m.beatAt(tick)
	return m.ticks[beat] + (tick-m.ticks[beat]+steps[beat]/2)/steps[beat]*steps[beat]
}

// endAll ends the notes on the grid. One that ends about where another starts, or else about on a
// beat, ends there, so that no short rests and ties are written.
func (m *tempoMap) endAll(notes []written, steps []int64) {
	const about = 0.4 // of a note's length
	var starts []int64
	for _, n := range notes {
		starts = append(starts, n.from)
	}
	slices.Sort(starts)
	for i, n := range notes {
		beat := m.beatAt(n.to)
		reach := int64(about * float64(min(n.to-n.from, 2*(m.ticks[beat+1]-m.ticks[beat]))))
		reach = max(reach, steps[beat])
		end := max(m.nearest(n.to, steps), m.nearest(n.from+steps[m.beatAt(n.from)], steps))
		for _, marks := range [][]int64{m.ticks, starts} {
			after, _ := slices.BinarySearch(marks, n.to)
			least := reach + 1
			for _, mark := range marks[max(after-1, 0):min(after+1, len(marks))] {
				if distance := max(mark-n.to, n.to-mark); mark > n.from && distance < least {
					end, least = mark, distance
				}
			}
		}
		notes[i].to = end
	}
}
