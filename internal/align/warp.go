package align

import (
	"sort"

	"separate/score"
)

// A warp maps the score's time to the mix's: straight between its points, which
// rise in both, and at the score's own tempo beyond them.
type warp struct{ written, heard []float64 }

// newWarp returns the warp of consecutive frames of the mix with the given
// places in the score. A mean over reach frames to either side smooths the
// stairs, which would squeeze a short note to nothing.
func newWarp(places []int, reach int, heardAt, writtenAt func(frame float64) float64) warp {
	var w warp
	for t := range places {
		r, sum := min(reach, t, len(places)-1-t), 0
		for _, place := range places[t-r : t+r+1] {
			sum += place
		}
		w.written = append(w.written, writtenAt(float64(sum)/float64(2*r+1)+1e-6*float64(t)))
		w.heard = append(w.heard, heardAt(float64(t)))
	}
	return w
}

func (w warp) at(seconds float64) float64 {
	i := sort.SearchFloat64s(w.written, seconds)
	if i == 0 || i == len(w.written) {
		i = max(i-1, 0)
		return w.heard[i] + seconds - w.written[i]
	}
	share := (seconds - w.written[i-1]) / (w.written[i] - w.written[i-1])
	return w.heard[i-1] + share*(w.heard[i]-w.heard[i-1])
}

func (w warp) note(n score.Note) score.Note {
	n.Start, n.End = w.at(n.Start), w.at(n.End)
	return n
}

// tempoOf returns the seconds of the score that pass in a second of the mix.
func tempoOf(warps []warp) float64 {
	var written, heard float64
	for _, w := range warps {
		last := len(w.heard) - 1
		written, heard = written+w.written[last]-w.written[0], heard+w.heard[last]-w.heard[0]
	}
	if heard == 0 {
		return 1
	}
	return min(max(written/heard, 0.2), 5)
}

// unroll returns the notes in the order and at the times that the warps play
// them. Each warp reaches halfway to the next, and margin seconds at most.
func unroll(s *score.Score, warps []warp, margin float64) *score.Score {
	played := unplayed(s)
	for i, w := range warps {
		from, to := w.heard[0]-margin, w.heard[len(w.heard)-1]+margin
		if i > 0 {
			from = max(from, gapBetween(warps[i-1], w))
		}
		if i+1 < len(warps) {
			to = min(to, gapBetween(w, warps[i+1]))
		}
		passage := within(s, w.note, from, to)
		played.Beats = append(played.Beats, passage.Beats...)
		for p, part := range passage.Parts {
			played.Parts[p].Notes = append(played.Parts[p].Notes, part.Notes...)
		}
		if played.Len() > score.MaxNotes {
			break
		}
	}
	return played
}

func gapBetween(a, b warp) float64 { return (a.heard[len(a.heard)-1] + b.heard[0]) / 2 }

// unplayed returns a score without its notes and beats.
func unplayed(s *score.Score) *score.Score {
	empty := &score.Score{Key: s.Key}
	for _, part := range s.Parts {
		empty.Parts = append(empty.Parts, score.Part{Name: part.Name, Program: part.Program})
	}
	return empty
}

// within returns what is left of the changed notes and beats between two times.
func within(s *score.Score, change func(score.Note) score.Note, from, to float64) *score.Score {
	const early = 0.1 // seconds before the mix in which a beat counts as at its start
	cut := unplayed(s)
	for _, b := range s.Beats {
		b.Seconds = change(score.Note{Start: b.Seconds}).Start
		if from == 0 && b.Seconds > -early {
			b.Seconds = max(b.Seconds, 0)
		}
		if b.Seconds >= from && b.Seconds < to {
			cut.Beats = append(cut.Beats, b)
		}
	}
	for p, part := range s.Parts {
		for _, n := range part.Notes {
			if n = change(n); n.End >= from && n.Start < to {
				n.Start, n.End = max(n.Start, from), min(n.End, to)
				cut.Parts[p].Notes = append(cut.Parts[p].Notes, n)
			}
		}
	}
	return cut
}
