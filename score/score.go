// Package score reads the notes of a piece, part by part, from a Standard MIDI
// File or a note table, and writes them as either.
//
// Times are in seconds and pitches are MIDI note numbers: 60 is middle C.
package score

import (
	"cmp"
	"slices"
)

// A Score is a piece as written: the notes of each part.
type Score struct {
	Parts []Part
	Beats []Beat // in order; none if they are not known
	Key   Key
}

const nominalRate = 44100

// AtRate returns the score as it is for a recording of a sample rate. That
// changes only a note table which counts samples and does not state their rate.
func (s *Score) AtRate(rate int) *Score {
	s = s.Map(func(n Note) Note { return n })
	for i, p := range s.Parts {
		for j := 0; p.inSamples && j < len(p.Notes); j++ {
			p.Notes[j].Start *= nominalRate / float64(rate)
			p.Notes[j].End *= nominalRate / float64(rate)
		}
		s.Parts[i].inSamples = false
	}
	return s
}

// A Part is what one instrument plays, and becomes one stem.
type Part struct {
	// Name differs from that of every other part, whatever the letter case.
	// It is text from the file, and need not be fit for a file name.
	Name  string
	Notes []Note // in order of their starts

	Program int // General MIDI's, from 1; 0 if it is not known

	inSamples bool // its table counted samples at no stated rate, which stand here as if at nominalRate
}

// A Note sounds from Start until End, sustain pedal included.
type Note struct {
	Start, End float64 // seconds
	Pitch      int     // 0 to 127
	Drum       bool    // Pitch is a General MIDI percussion key, not a frequency
	Velocity   int     // 1 to 127, or 0 if it is not known
}

// Len returns the number of notes in all parts.
func (s *Score) Len() int {
	n := 0
	for _, p := range s.Parts {
		n += len(p.Notes)
	}
	return n
}

// Span returns when the first note starts and when the last one ends.
func (s *Score) Span() (start, end float64) {
	first := true
	for _, p := range s.Parts {
		for _, n := range p.Notes {
			if first {
				start, end, first = n.Start, n.End, false
			}
			start, end = min(start, n.Start), max(end, n.End)
		}
	}
	return start, end
}

// Names returns the names of the parts.
func (s *Score) Names() []string {
	names := make([]string, len(s.Parts))
	for i, p := range s.Parts {
		names[i] = p.Name
	}
	return names
}

// With returns the parts of s and then those of other, numbered where their names are taken.
func (s *Score) With(other *Score) *Score {
	both := &Score{Parts: slices.Concat(s.Parts, other.Parts), Beats: s.Beats, Key: cmp.Or(s.Key, other.Key)}
	if len(other.Beats) > len(s.Beats) {
		both.Beats = other.Beats
	}
	both.distinguishNames()
	return both
}

// Map returns a copy of s with every note changed by change. A beat moves as a note without length does.
func (s *Score) Map(change func(Note) Note) *Score {
	mapped := &Score{Parts: slices.Clone(s.Parts), Beats: slices.Clone(s.Beats), Key: s.Key}
	for i, b := range s.Beats {
		mapped.Beats[i].Seconds = change(Note{Start: b.Seconds, End: b.Seconds}).Start
	}
	for i, p := range s.Parts {
		notes := make([]Note, len(p.Notes))
		for j, n := range p.Notes {
			notes[j] = change(n)
		}
		sortNotes(notes)
		mapped.Parts[i].Notes = notes
	}
	return mapped
}

func sortNotes(notes []Note) {
	slices.SortStableFunc(notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Pitch, b.Pitch))
	})
}
