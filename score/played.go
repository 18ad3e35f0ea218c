package score

import (
	"cmp"
	"slices"
)

// A Played note is one that a model of a recording plays. It is in the stem of its component.
type Played struct {
	Note
	Component int // the one that plays most of it, from 0
}

// SortPlayed puts notes in the order of their starts, and those that start together from low to high.
func SortPlayed(notes []Played) {
	slices.SortStableFunc(notes, func(a, b Played) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), a.Pitch-b.Pitch, a.Component-b.Component)
	})
}
