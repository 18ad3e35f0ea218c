package separate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"separate/internal/kernel"
	"separate/internal/times"
	"separate/matrix"
)

// A Cut says where a component was split off from another.
type Cut struct {
	Component int     // the one that it was part of
	From, To  float64 // in seconds of the mix
}

const (
	// cutFade is the seconds over which a sound passes from one component to the other, besides the STFT's window.
	cutFade = 0.02
	// inaudible is the amplitude, against the loudest, that is not worth a component.
	inaudible = 1e-4
	// sameTime is the seconds within which two times are one, as stored times are rounded.
	sameTime = 1e-5
)

// MovePassage moves what some components play between two times, in seconds of the mix, into
// a stem, which may be new. What is split off from each becomes a component of its own,
// after the model's last. A component that plays nowhere else moves whole, and one that is
// silent there, or in that stem already, stays. The passage may last beyond the end.
func MovePassage(components []int, from, to float64, into string) Change {
	return cutPassage(components, from, to, into, func(pieces []int) Change { return Move(pieces, into) })
}

// DropPassage is [MovePassage] into no stem.
func DropPassage(components []int, from, to float64) Change {
	return cutPassage(components, from, to, "", Drop)
}

func cutPassage(components []int, from, to float64, into string, send func(pieces []int) Change) Change {
	return func(m *Model) error {
		if err := m.checkComponents(components); err != nil {
			return err
		}
		end := m.Seconds(m.Frames())
		if !(from >= 0 && from < min(to, end)) {
			return fmt.Errorf("%g to %g s is no passage of a mix of %s", from, to, times.Format(end))
		}
		elsewhere := slices.DeleteFunc(slices.Clone(components), func(c int) bool {
			if m.Stem[c] == Dropped {
				return into == ""
			}
			return strings.EqualFold(m.Names[m.Stem[c]], into)
		})
		pieces, err := m.cut(elsewhere, from, min(to, end))
		if err != nil {
			return err
		}
		return send(pieces)(m)
	}
}

// cut splits a passage off some components, and returns the components that play it. Two parts
// keep their template and their origin, and their activations add up, so WH and the masks stay.
func (m *Model) cut(components []int, from, to float64) (pieces []int, _ error) {
	gate, rows := m.gate(from, to), m.H.Transposed()
	inside, loudest := rows.Clone(), float32(0)
	for c := range m.Rank() {
		kernel.Mul(inside.Col(c), rows.Col(c), gate)
		loudest = max(loudest, kernel.Largest(inside.Col(c)))
	}
	least := float32(math.Pow(inaudible, m.Power))
	var split []int
	for _, c := range slices.Compact(slices.Sorted(slices.Values(components))) {
		if len(m.Cuts) > 0 {
			kernel.Mul(inside.Col(c), rows.Col(c), m.shareOf(c, from, to))
		}
		peak, outside := kernel.Largest(inside.Col(c)), make([]float32, m.Frames())
		kernel.Sub(outside, rows.Col(c), inside.Col(c))
		switch {
		case peak <= least*loudest:
		case kernel.Largest(outside) <= least*peak:
			pieces = append(pieces, c)
		default:
			copy(rows.Col(c), outside)
			pieces, split = append(pieces, m.Rank()+len(split)), append(split, c)
		}
	}
	if split == nil {
		return pieces, nil
	}
	if m.Rank()+len(split) > MaxRank {
		return nil, fmt.Errorf("the passages would make more than the limit of %d components: name the components that play there, in place of a whole stem", MaxRank)
	}
	for _, c := range split {
		m.Cuts = append(slices.Clip(m.Cuts), Cut{Component: c, From: from, To: to})
	}
	m.carryNotes(split, m.notesMeant(components, from, to), rows, inside)
	all := append(matrix.Range(0, m.Rank()), split...)
	m.Origin, m.Stem = matrix.Pick(m.Origin, all), matrix.Pick(m.Stem, all)
	m.W, m.H = m.W.PickCols(all), matrix.Beside(rows, inside.PickCols(split)).Transposed()
	if m.Gains != nil {
		m.Gains = m.Gains.PickCols(all)
	}
	if m.Sounds != nil {
		m.Sounds = matrix.Pick(m.Sounds, all)
	}
	return pieces, nil
}

// learned returns the number of components that were not split off.
func (m *Model) learned() int { return m.Rank() - len(m.Cuts) }

// cutsInOrder reports whether each component was split off from an earlier one.
func (m *Model) cutsInOrder() bool {
	for i, cut := range m.Cuts {
		if cut.Component < 0 || cut.Component >= m.learned()+i {
			return false
		}
	}
	return true
}

// shareOf returns, for each frame, the share of a component's time that lies in a passage. It leaves out
// the times that earlier cuts gave to other components, so that the fade of a cut is not cut again.
func (m *Model) shareOf(component int, from, to float64) []float32 {
	edges := []float64{0, from, to, m.Seconds(m.Frames())}
	for _, cut := range m.Cuts {
		edges = append(edges, cut.From, cut.To)
	}
	slices.Sort(edges)
	inside, all := make([]float32, m.Frames()), make([]float32, m.Frames())
	for i, end := range edges[1:] {
		if middle := (edges[i] + end) / 2; end-edges[i] > sameTime && m.plays(component, middle) {
			gate := m.gate(edges[i], end)
			kernel.Axpy(1, gate, all)
			if from < middle && middle < to {
				kernel.Axpy(1, gate, inside)
			}
		}
	}
	for t, share := range all {
		if share > 0 {
			inside[t] /= share
		}
	}
	return inside
}

// plays reports whether the cuts have left a moment to a component.
func (m *Model) plays(component int, seconds float64) bool {
	owner := component
	for owner >= m.learned() {
		owner = m.Cuts[owner-m.learned()].Component
	}
	for i, cut := range m.Cuts {
		if cut.Component == owner && cut.From < seconds && seconds < cut.To {
			owner = m.learned() + i
		}
	}
	return owner == component
}

// gate returns each frame's share in a passage, which does not fade at the ends of the mix.
func (m *Model) gate(from, to float64) []float32 {
	fade := max(cutFade, m.Seconds(1))
	after := func(t int, seconds float64) float64 {
		switch {
		case seconds < m.Seconds(1):
			return 1
		case seconds > m.Seconds(m.Frames()-2):
			return 0
		}
		return min(max((m.Seconds(t)-seconds)/fade+0.5, 0), 1)
	}
	gate := make([]float32, m.Frames())
	for t := range gate {
		gate[t] = float32(after(t, from) - after(t, to))
	}
	return gate
}
