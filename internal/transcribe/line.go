package transcribe

import (
	"math"
	"slices"

	"separate/internal/describe"
	"separate/internal/transcriber"
	"separate/score"
)

// isLine reports whether a stem has one note at a time. A bass is taken to, and a voice unless it is a choir.
func (h *hearing) isLine(instrument describe.Sound) bool {
	var first, second float64
	for t := range h.sounds {
		sounds := h.sounds[t]
		top := slices.Index(sounds[:], slices.Max(sounds[:]))
		first += math.Pow(chance(sounds[top]), 2)
		clear(sounds[max(top-1, 0):min(top+2, len(sounds))])
		second += math.Pow(chance(slices.Max(sounds[:])), 2)
	}
	switch instrument {
	case describe.Bass:
		return true
	case describe.Voice:
		return second < voiceOthers*first
	}
	return second < lineOthers*first
}

// line returns the notes of a stem that has one at a time.
func (h *hearing) line() (notes []score.Note) {
	path := h.path()
	for from, to := 0, 1; from < len(path); from, to = to, to+1 {
		for to < len(path) && path[to] == path[from] {
			to++
		}
		if path[from] != rest {
			notes = append(notes, h.repeats(path[from], from, to)...)
		}
	}
	return notes
}

// rest is the state of a line in which no key sounds.
const rest = transcriber.Keys

// near returns the answer for a key with a share of its neighbours', between which a singer may be.
func near(answers *[transcriber.Keys]uint8, key int, share float64) float64 {
	below, above := answers[max(key-1, 0)], answers[min(key+1, len(answers)-1)]
	return min(chance(answers[key])+share*chance(max(below, above)), 1)
}

// path follows the likeliest keys and rests, by the Viterbi algorithm. A change costs less where a start is heard.
func (h *hearing) path() []int {
	var costs [rest + 1]float64
	var surprise [certain + 1]float64
	for i := range surprise {
		surprise[i] = -math.Log(chance(uint8(i)) + lineDoubt)
	}
	stays, path := make([][rest + 1]bool, len(h.sounds)), make([]int, len(h.sounds))
	for t := range h.sounds {
		path[t] = slices.Index(costs[:], slices.Min(costs[:])) // for now, the state to change from
		least := costs[path[t]]
		for state := range costs {
			heard, start := lineRest, 0.5
			if state != rest {
				heard, start = near(&h.sounds[t], state, lineNeighbour), near(&h.starts[t], state, lineNeighbour)
			}
			changed := least + lineChange*(1-lineEase*start)
			stays[t][state] = costs[state] <= changed
			costs[state] = min(costs[state], changed) + surprise[int(certain*heard)]
		}
	}
	state := slices.Index(costs[:], slices.Min(costs[:]))
	for t := len(path) - 1; t >= 0; t-- {
		before := path[t]
		path[t] = state
		if !stays[t][state] {
			state = before
		}
	}
	return path
}

// repeats cuts the frames of one key into notes, where starts are heard.
func (h *hearing) repeats(key, from, to int) (notes []score.Note) {
	starts := make([]float64, to-from)
	for t := range starts {
		starts[t] = near(&h.starts[from+t], key, 1)
	}
	if to-from < shortNote && slices.Max(starts) < sureStart {
		return nil
	}
	start := 0
	for _, t := range peaks(starts, leastRepeat) {
		if t-start > shortNote && len(starts)-t >= shortNote {
			notes = append(notes, h.note(key, float64(from+start), float64(from+t)))
			start = t
		}
	}
	return append(notes, h.note(key, float64(from+start), float64(to)))
}
