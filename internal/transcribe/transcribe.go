// Package transcribe reads notes off the activations of a model.
//
// The activations of a stem's components are added up note by note, into a piano roll. A stem
// that plays one note at a time is followed as a line (line.go). In another, and for drums, each
// clear rise of a row is a note (onsets.go).
package transcribe

import (
	"cmp"
	"math"
	"slices"

	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/score"
)

// drumKeys are General MIDI's.
var drumKeys = map[describe.Sound]int{describe.Kick: 36, describe.Snare: 38, describe.Cymbals: 42}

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

// A Model is what the notes are read from.
type Model struct {
	Components []describe.Component
	Amplitudes *matrix.Matrix // frames × components
	Step       float64        // seconds from frame to frame
}

// Notes returns the notes of a stem, in order.
func (m Model) Notes(stem int) []score.Note {
	pitched, drums := m.rolls(stem)
	loudness := m.loudest(func(describe.Component) bool { return true })
	notes := slices.Concat(pitched.transcribe(loudness, false), drums.transcribe(loudness, true))
	slices.SortStableFunc(notes, func(a, b score.Note) int { return cmp.Or(cmp.Compare(a.Start, b.Start), a.Pitch-b.Pitch) })
	return notes
}

// loudest returns the amplitude of the loudest of some components in each frame.
func (m Model) loudest(among func(describe.Component) bool) []float32 {
	loudest := make([]float32, m.Amplitudes.Rows)
	for i, c := range m.Components {
		if among(c) {
			kernel.Max(loudest, loudest, m.Amplitudes.Col(i))
		}
	}
	return loudest
}

func (m Model) rolls(stem int) (pitched, drums *roll) {
	pitched, drums = &roll{step: m.Step}, &roll{step: m.Step}
	for i, c := range m.Components {
		switch key, isDrum, plays := Key(c); {
		case c.Stem != stem || !plays:
		case isDrum:
			drums.add(key, m.Amplitudes.Col(i))
		default:
			pitched.add(key, m.Amplitudes.Col(i))
		}
	}
	return pitched, drums
}

// Key returns the MIDI key of the note or the drum that a component plays, if any.
func Key(c describe.Component) (key int, drum, plays bool) {
	switch key, isDrum := drumKeys[c.Sound]; {
	case isDrum:
		return key, true, true
	case c.Pitched:
		return min(max(int(math.Round(c.Pitch)), 0), 127), false, true
	case c.Sound == describe.Drums:
		return drumKeys[drumAt(c.Pitch)], true, true
	}
	return 0, false, false
}

// drumAt returns the drum whose energy usually lies at a pitch.
func drumAt(midi float64) describe.Sound {
	switch {
	case midi < 50: // 150 Hz
		return describe.Kick
	case midi < 102: // 3 kHz
		return describe.Snare
	}
	return describe.Cymbals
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
	switch {
	case drums:
		found = r.hits(loudness)
	case len(r.rows) > 1 && r.isLine():
		found = r.line()
	default:
		found = r.chords()
	}
	loudest := kernel.Largest(top)
	for _, n := range found {
		notes = append(notes, score.Note{
			Start: float64(n.from) * r.step, End: float64(n.to) * r.step, Pitch: r.keys[n.row], Drum: drums,
			Velocity: velocity(n.peak / loudest),
		})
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

// velocity returns the MIDI velocity of an amplitude up to 1. General MIDI's synthesisers square it into a gain.
func velocity(amplitude float32) int {
	return max(1, int(math.Round(loudestVelocity*math.Sqrt(float64(amplitude)))))
}

// WithVelocities returns a stem's notes, as a score has them, with velocities from their levels in the model.
func (m Model) WithVelocities(stem int, notes []score.Note) []score.Note {
	pitched, _ := m.rolls(stem)
	whole, peaks := m.loudest(func(c describe.Component) bool { return c.Stem == stem }), make([]float32, len(notes))
	top := float32(1e-30)
	for i, n := range notes {
		level := whole
		if row, found := slices.BinarySearch(pitched.keys, n.Pitch); found && !n.Drum {
			level = pitched.rows[row]
		}
		from := min(max(int(n.Start/m.Step), 0), len(level)-1)
		peaks[i] = slices.Max(level[from:min(from+pitched.frames(min(n.End-n.Start, 0.3))+1, len(level))])
		top = max(top, peaks[i])
	}
	notes = slices.Clone(notes)
	for i := range notes {
		notes[i].Velocity = velocity(max(peaks[i]/top, 0.05))
	}
	return notes
}
