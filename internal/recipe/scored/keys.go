package scored

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"separate/score"
)

// A key is one pitch or one drum of one stem, with the components that play it.
type key struct {
	stem     int
	pitch    int
	drum     bool
	unscored bool         // it may sound at any time
	fixed    bool         // its templates stay as they start
	notes    []score.Note // by start; each End is the latest so far

	first, count int       // its components
	envelope     int       // the envelope that it shares with other keys
	partials     []float64 // the height of each harmonic; they sum to 1
}

// keysOf returns the keys of a part from low to high. A part without notes gets
// one that never sounds, since every stem needs a component.
func keysOf(part score.Part, stem int) []*key {
	byPitch := map[int]*key{}
	for _, n := range part.Notes {
		id := n.Pitch
		if n.Drum {
			id, n.End = id+128, n.Start+drumSeconds
		}
		if byPitch[id] == nil {
			byPitch[id] = &key{stem: stem, pitch: n.Pitch, drum: n.Drum}
		}
		byPitch[id].notes = append(byPitch[id].notes, n)
	}
	var keys []*key
	for _, id := range slices.Sorted(maps.Keys(byPitch)) {
		k := byPitch[id]
		slices.SortStableFunc(k.notes, func(a, b score.Note) int { return cmp.Compare(a.Start, b.Start) })
		for i := 1; i < len(k.notes); i++ {
			k.notes[i].End = max(k.notes[i].End, k.notes[i-1].End)
		}
		keys = append(keys, k)
	}
	if keys == nil {
		return []*key{{stem: stem, pitch: 60}}
	}
	return keys
}

// restKeys returns keys for what the score leaves out: every pitch from E1 to
// C7, and a low, a middle and a high drum.
func restKeys(stem int) []*key {
	var keys []*key
	for p := 28; p <= 96; p++ {
		keys = append(keys, &key{stem: stem, pitch: p, unscored: true})
	}
	for _, p := range []int{36, 38, 42} {
		keys = append(keys, &key{stem: stem, pitch: p, drum: true, unscored: true})
	}
	return keys
}

// A phase says how far into a note a key is: silent, so long after the start of
// a note that is held, or so long after its end.
type phase uint8

const silent phase = 0

// The edges of the phases, in seconds from a note's start and from its end. A
// key sounds from the first of the former to the last of the latter.
var (
	heldEdges     = [...]float64{-0.06, -0.035, -0.012, 0.012, 0.035, 0.07, 0.12, 0.19, 0.28, 0.42, 0.63, 0.93, 1.4}
	releasedEdges = [...]float64{0, 0.023, 0.047, 0.07, 0.12, 0.19, 0.28, 0.42, 0.63, 0.93, 1.5}
)

const phases = len(heldEdges) + len(releasedEdges)

// phaseAt returns the phase of the latest note that a frame has reached. early
// is how much sooner than heldEdges[0] a long window meets a note.
func (k *key) phaseAt(seconds, early float64) phase {
	i := sort.Search(len(k.notes), func(i int) bool { return k.notes[i].Start+heldEdges[0]-early > seconds })
	if i == 0 {
		return silent
	}
	n := k.notes[i-1]
	if seconds <= n.End {
		return phase(max(1, sort.SearchFloat64s(heldEdges[:], seconds-n.Start)))
	}
	if edge := sort.SearchFloat64s(releasedEdges[:], seconds-n.End); edge < len(releasedEdges) {
		return phase(len(heldEdges) + edge)
	}
	return silent
}

// An envelope is the typical activation of a key in each phase.
type envelope [phases]float64

// genericEnvelope is 1 while a note is held and dies away after it, without
// reaching 0: a room or an unwritten pedal may keep the note alive.
func genericEnvelope() (e envelope) {
	const tail, decaySeconds, least = 0.1, 0.12, 1e-4
	for p := 1; p < phases; p++ {
		e[p] = 1
		if edge := p - len(heldEdges); edge > 1 {
			e[p] = least + tail*math.Exp(-releasedEdges[edge-1]/decaySeconds)
		}
	}
	return e
}
