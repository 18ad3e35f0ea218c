package notes

import (
	"cmp"
	"slices"

	"separate/matrix"
)

// A Note is a stretch of one activation, from an onset up to the next that
// matters. It is the smallest thing that has an owner.
type Note struct {
	Component int
	From, To  int       // frames of its passage
	Energy    float32   // its share of the energy of the passage's notes
	Known     []float32 // its share in each stem, once that is settled

	description
}

// Budget returns the number of notes to cut a passage into.
func Budget(seconds float64) int { return 56 + int(12*min(seconds, 50)) }

// ExampleBudget is the number of notes for a passage of one instrument alone.
const ExampleBudget = 36

// A cutter weighs the places where one activation could be cut.
type cutter struct {
	before []float64 // the weight before each frame
	onset  []float32 // from 0 to 1: how cleanly something starts at each frame
	gap    int       // the shortest note, in frames
}

// A move is a way to gain one note: taking a whole activation (at is 0) or cutting a note.
type move struct {
	Note
	at   int
	gain float64
}

// pickNotes picks up to budget notes from the activations, frames × components.
// Faint activations get none, and the others are covered from end to end.
func (t *Templates) pickNotes(p *Passage, activations *matrix.Matrix, budget int) []Note {
	cutters, moves := make([]cutter, Rank), make([]move, Rank)
	for c := range cutters {
		cutters[c] = newCutter(p, activations.Col(c), t.weight(c))
		moves[c] = move{Note{Component: c, To: p.Y.Cols}, 0, cutters[c].before[p.Y.Cols]}
	}
	taken := make([]bool, Rank)
	for range budget {
		best := 0
		for i := range moves {
			if moves[i].gain > moves[best].gain {
				best = i
			}
		}
		m := moves[best]
		if m.gain <= 0 {
			break
		}
		taken[m.Component] = true
		if m.at > 0 {
			moves = append(moves, cutters[m.Component].bestCut(m.Component, m.at, m.To))
			m.To = m.at
		}
		moves[best] = cutters[m.Component].bestCut(m.Component, m.From, m.To)
	}
	var notes []Note
	for _, m := range moves {
		if taken[m.Component] {
			notes = append(notes, m.Note)
		}
	}
	slices.SortFunc(notes, func(a, b Note) int { return cmp.Or(a.Component-b.Component, a.From-b.From) })
	return notes
}

func newCutter(p *Passage, h []float32, weight float64) cutter {
	c := cutter{make([]float64, len(h)+1), make([]float32, len(h)), max(1, p.frames(0.11))}
	attack := max(1, p.frames(0.1))
	for t, v := range h {
		c.before[t+1] = c.before[t] + weight*float64(v*v)
		next := slices.Max(h[t:min(len(h), t+attack+1)])
		rise := (next - v) / (next + tiny)
		c.onset[t] = rise * rise * rise
	}
	return c
}

// bestCut finds the cleanest onset that leaves much of the note on either side.
func (c cutter) bestCut(component, from, to int) move {
	best := move{Note: Note{Component: component, From: from, To: to}}
	for t := from + c.gap; t <= to-c.gap; t++ {
		left, right := c.before[t]-c.before[from], c.before[to]-c.before[t]
		if gain := float64(c.onset[t]) * left * right / (left + right + tiny); gain > best.gain {
			best.at, best.gain = t, gain
		}
	}
	return best
}
