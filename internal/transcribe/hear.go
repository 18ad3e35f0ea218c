package transcribe

import (
	"context"
	"slices"

	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/internal/pitch"
	"separate/internal/transcriber"
	"separate/matrix"
	"separate/score"
	"separate/sound"
)

// A hearing is the transcriber's answers for one stem, in a byte each.
type hearing struct {
	components     []int // those that may have a pitch
	starts, sounds [][transcriber.Keys]uint8
	spoken         []uint8
	step           float64 // seconds from frame to frame
}

const certain = 255

func chance(answer uint8) float64 { return float64(answer) / certain }

// Hear returns the notes of so many stems, as the transcriber hears them in their shares of the mix.
// The mix is at the model's level, and the masks have the given power. Templates must last one frame.
func (m *Model) Hear(ctx context.Context, mix sound.Source, stems int, maskPower float64) ([]score.Played, error) {
	hearings, err := m.listen(ctx, mix, stems, maskPower)
	if err != nil {
		return nil, err
	}
	return m.written(hearings), nil
}

// written returns the notes and the drums of each stem's hearing, in order.
func (m *Model) written(hearings []*hearing) []score.Played {
	found := make([][]score.Played, len(hearings))
	parallel.Each(len(hearings), func(stem int) {
		components := matrix.Where(m.factors.Stem, stem)
		_, drums := m.rolls(components)
		found[stem] = m.Attach(components, slices.Concat(m.notesOf(hearings[stem]), drums.transcribe(m.loudness, true)))
	})
	all := slices.Concat(found...)
	score.SortPlayed(all)
	var kept []score.Played
	for i, others := range overlaps(all) {
		n := all[i]
		own := hearings[m.factors.Stem[n.Component]]
		leaks := func(j int) bool {
			other := hearings[m.factors.Stem[all[j].Component]]
			return other != own && all[j].Pitch == n.Pitch && !all[j].Drum && all[j].Start < n.Start+attackSeconds &&
				m.level(own.components, n.Note) < leak*m.level(other.components, n.Note)
		}
		if n.Drum || !slices.ContainsFunc(others, leaks) {
			kept = append(kept, n)
		}
	}
	return kept
}

// notesOf makes a hearing into notes, without speech and without what is only left over from other stems.
func (m *Model) notesOf(h *hearing) []score.Note {
	if h.starts == nil {
		return nil
	}
	var notes []score.Note
	if h.isLine(m.instrumentOf(h.components)) {
		notes = h.line()
	} else {
		notes = h.chords(func(n score.Note) bool { return m.claim(m.player(h.components, n), n) >= namedClaim })
	}
	loudest := kernel.Largest(m.loudness)
	speech := h.speech(m.spokenFrom())
	return slices.DeleteFunc(notes, func(n score.Note) bool {
		frame := min(int((n.Start+attackSeconds/2)/m.step), len(m.loudness)-1)
		least := max(leftOver*m.loudness[frame], faintNote*loudest)
		return speech[int(n.Start/h.step)] || m.level(h.components, n) < least
	})
}

// spokenFrom returns the chance from which a stem counts as speech.
func (m *Model) spokenFrom() float64 {
	var voice float64
	for _, c := range m.components {
		if c.Sound == describe.Voice || c.Sound == describe.Noise {
			voice += c.Share
		}
	}
	if voice > loneShare {
		return loneSpoken
	}
	return leastSpoken
}

// speech reports for each frame whether what is heard within a few seconds of it is spoken, with more than some chance.
func (h *hearing) speech(least float64) []bool {
	reach := int(speechSeconds / h.step)
	sums := make([]float64, len(h.spoken)+1) // how far the frames before each lean to speech
	for t, spoken := range h.spoken {
		sums[t+1] = sums[t] + (chance(spoken)-least)*chance(slices.Max(h.sounds[t][:]))
	}
	speech := make([]bool, len(h.spoken))
	for t := range speech {
		speech[t] = sums[min(t+reach, len(speech))] > sums[max(t-reach, 0)]
	}
	return speech
}

// note returns the note of a key between two frames, which may be fractions.
func (h *hearing) note(key int, from, to float64) score.Note {
	return score.Note{Start: max(from, 0) * h.step, End: min(to, float64(len(h.starts)-1)) * h.step, Pitch: pitch.LowestKey + key}
}
