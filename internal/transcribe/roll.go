package transcribe

import (
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/score"
)

// A roll holds the amplitude of each of a stem's pitches, or of its drums, frame by frame.
type roll struct {
	keys []int // rising
	rows [][]float32
	step float64 // seconds from frame to frame
	// floor is the level that a note is measured against at each frame: that of the
	// loudest note nearby, unless the stem is all but silent there.
	floor []float32
}

// A note lasts from one frame of a row up to another.
type note struct {
	row, from, to int
	peak          float32
}

func (m *Model) rolls(components []int) (pitched, drums *roll) {
	pitched, drums = &roll{step: m.step}, &roll{step: m.step}
	for _, i := range components {
		switch key, isDrum, plays := keyOf(m.components[i]); {
		case !plays:
		case isDrum:
			drums.add(key, m.amplitudes.Col(i))
		default:
			pitched.add(key, m.amplitudes.Col(i))
		}
	}
	return pitched, drums
}

func (r *roll) add(key int, amplitude []float32) {
	if i, found := slices.BinarySearch(r.keys, key); found {
		kernel.Add(r.rows[i], r.rows[i], amplitude)
	} else {
		r.keys, r.rows = slices.Insert(r.keys, i, key), slices.Insert(r.rows, i, slices.Clone(amplitude))
	}
}

// frames returns the number of frames in a time, and at least one.
func (r *roll) frames(seconds float64) int { return max(1, int(math.Round(seconds/r.step))) }

func (r *roll) transcribe(loudness []float32, drums bool) (notes []score.Note) {
	if r.rows == nil {
		return nil
	}
	top := make([]float32, len(loudness))
	for _, row := range r.rows {
		kernel.Max(top, top, row)
	}
	r.floor = r.floorOf(top, loudness, underMix)
	var found []note
	if drums {
		found = r.hits(loudness)
	} else {
		found = r.chords()
	}
	for _, n := range found {
		notes = append(notes, score.Note{Start: float64(n.from) * r.step, End: float64(n.to) * r.step, Pitch: r.keys[n.row], Drum: drums})
	}
	return notes
}

// floorOf returns the highest level within a second or two of each frame, but at least a share of the mix's.
func (r *roll) floorOf(level, loudness []float32, share float64) []float32 {
	floor := make([]float32, len(level))
	kernel.Scale(floor, loudness, float32(share))
	kernel.Max(floor, floor, level)
	kernel.MaxConst(floor, floor, faint*kernel.Largest(loudness)+1e-30)
	for shift := 1; shift < min(r.frames(nearSeconds), len(floor)); shift *= 2 {
		before := slices.Clone(floor)
		kernel.Max(floor[shift:], floor[shift:], before)
		kernel.Max(floor[:len(floor)-shift], floor, before[shift:])
	}
	return floor
}
