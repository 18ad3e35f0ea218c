package separate

import (
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/matrix"
	"separate/score"
)

// notesMeant returns the notes of some components that last for just a passage, as one that is picked in the
// report does. A passage of a whole stem means none in particular.
func (m *Model) notesMeant(components []int, from, to float64) (meant []score.Played) {
	const near = 0.011              // seconds; times are typed to a hundredth
	edge := max(m.Seconds(1), 0.03) // which the report adds for the attack
	lasts := func(n score.Played, edge float64) bool {
		return math.Abs(max(n.Start-edge, 0)-from) < near && math.Abs(min(n.End+edge, m.Seconds(m.Frames()))-to) < near
	}
	isLeft := func(c int) bool { return !slices.Contains(components, c) }
	for _, n := range m.Played {
		if !isLeft(n.Component) && (lasts(n, 0) || lasts(n, edge)) && slices.ContainsFunc(m.Components(m.Stem[n.Component]), isLeft) {
			meant = append(meant, n)
		}
	}
	return meant
}

// carryNotes gives notes to the pieces that are about to be split off some components: those that were meant, or
// else those of which a piece has most. The activations outside the passage and inside it are frames × components.
func (m *Model) carryNotes(split []int, meant []score.Played, outside, inside *matrix.Matrix) {
	m.Played = slices.Clone(m.Played)
	frame := func(seconds float64) int { return min(max(int(math.Round(seconds/m.Seconds(1))), 0), m.Frames()-1) }
	for i, n := range m.Played {
		piece := slices.Index(split, n.Component)
		if piece < 0 {
			continue
		}
		from := frame(n.Start)
		to := max(frame(n.End), from+1)
		goes := kernel.Sum64(inside.Col(n.Component)[from:to]) > kernel.Sum64(outside.Col(n.Component)[from:to])
		if slices.ContainsFunc(meant, func(other score.Played) bool { return other.Component == n.Component }) {
			goes = slices.Contains(meant, n)
		}
		if goes {
			m.Played[i].Component = m.Rank() + piece
		}
	}
	score.SortPlayed(m.Played)
}
