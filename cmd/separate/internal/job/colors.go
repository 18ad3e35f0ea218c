package job

import (
	"slices"
	"strings"

	"separate/record"
)

// keepColors gives each stem the colour of the one that it was before: that of
// its name if they share a component, or else the one with which it shares most.
// A new stem gets a colour that none had.
func keepColors(stems, before []record.Stem) {
	type pair struct{ now, then, likeness int }
	var pairs []pair
	for now, s := range stems {
		for then, b := range before {
			shared := len(slices.DeleteFunc(slices.Clone(s.Components), func(c int) bool { return !slices.Contains(b.Components, c) }))
			if strings.EqualFold(s.Name, b.Name) && (shared > 0 || len(s.Components) == 0) {
				shared += 1 << 16
			}
			if shared > 0 {
				pairs = append(pairs, pair{now, then, shared})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return b.likeness - a.likeness })
	old, colors := record.Colors(before), slices.Repeat([]int{-1}, len(stems))
	for _, p := range pairs {
		if colors[p.now] < 0 && !slices.Contains(colors, old[p.then]) {
			colors[p.now] = old[p.then]
		}
	}
	for i := range stems {
		for c := 0; colors[i] < 0; c++ {
			if !slices.Contains(old, c) && !slices.Contains(colors, c) {
				colors[i] = c
			}
		}
		if colors[i] != i {
			stems[i].Color = colors[i] + 1
		}
	}
}
