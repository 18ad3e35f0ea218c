package transcribe

import (
	"slices"

	"separate/internal/transcriber"
	"separate/score"
)

// chords returns the notes of a stem in which any keys may sound together. hasOwn reports whether
// the model has a component for a note, and not only for the one an octave below.
func (h *hearing) chords(hasOwn func(score.Note) bool) (notes []score.Note) {
	for key := range transcriber.Keys {
		starts, sounds := column(h.starts, key), column(h.sounds, key)
		onsets := slices.DeleteFunc(peaks(starts, leastStart), func(t int) bool { return h.echoes(t, key) })
		free := 0 // the first frame that no note has taken
		for i, t := range append(onsets, len(sounds)) {
			notes = append(notes, h.swells(key, sounds[:t], free)...)
			if i == len(onsets) {
				break
			}
			limit := len(sounds)
			if i+1 < len(onsets) {
				limit = onsets[i+1]
			}
			free = fade(sounds[:limit], t+2)
			n := h.note(key, summit(starts, t), float64(free)-0.5)
			isStir := starts[t] < sureStart && free-t < shortNote
			isPartial := starts[t] < sureOctave && h.doubles(t, key) && !hasOwn(n)
			if !isStir && !isPartial {
				notes = append(notes, n)
			}
		}
	}
	return notes
}

// column returns the answers for one key.
func column(answers [][transcriber.Keys]uint8, key int) []float64 {
	chances := make([]float64, len(answers))
	for t := range answers {
		chances[t] = chance(answers[t][key])
	}
	return chances
}

// peaks returns the frames at which a curve is at least so high, and the highest within two frames.
func peaks(curve []float64, least float64) (frames []int) {
	const reach = 2
	for t, v := range curve {
		if v < least || v < slices.Max(curve[t:min(t+reach+1, len(curve))]) {
			continue
		}
		if t == 0 || v > slices.Max(curve[max(t-reach, 0):t]) {
			frames = append(frames, t)
		}
	}
	return frames
}

// summit returns the centre of mass of the peak of a curve at a frame.
func summit(curve []float64, t int) float64 {
	var moment, mass float64
	for i := max(t-1, 0); i < min(t+2, len(curve)); i++ {
		moment += float64(i) * curve[i]
		mass += curve[i]
	}
	return moment / mass
}

// echoes reports whether a doubtful start is only that of the next key, as in a note that is out of tune.
func (h *hearing) echoes(t, key int) bool {
	own := h.starts[t][key]
	for _, starts := range h.starts[max(t-1, 0):min(t+2, len(h.starts))] {
		if chance(own) < sureStart && slices.Max(starts[max(key-1, 0):min(key+2, len(starts))]) > own {
			return true
		}
	}
	return false
}

// doubles reports whether the key an octave below starts at about a frame too.
func (h *hearing) doubles(t, key int) bool {
	const octave = 12
	return key >= octave && slices.ContainsFunc(h.starts[max(t-1, 0):min(t+2, len(h.starts))], func(starts [transcriber.Keys]uint8) bool {
		return chance(starts[key-octave]) >= leastStart
	})
}

// fade returns the frame at which a sound has ended, from some frame on.
func fade(sounds []float64, from int) int {
	for t := from; t < len(sounds); t++ {
		if slices.Max(sounds[t:min(t+3, len(sounds))]) < leastSound {
			return t
		}
	}
	return len(sounds)
}

// swells returns the notes that sound clearly and long from a frame on, though no start was heard.
func (h *hearing) swells(key int, sounds []float64, from int) (notes []score.Note) {
	for t := from; t < len(sounds); t++ {
		if sounds[t] < clearSound {
			continue
		}
		to := fade(sounds, t+1)
		var evidence float64
		for _, sound := range sounds[t:to] {
			evidence += max(sound-clearSound, 0) * h.step
		}
		if evidence > swellArea {
			notes = append(notes, h.note(key, float64(t)-1, float64(to)-0.5))
		}
		t = to
	}
	return notes
}
