package metric

import (
	"math"
	"slices"
)

// Pair returns for each true stem the stem that goes with it, so that the sum
// of the chosen score is greatest. Where there are too few stems, some get -1.
// The scores must not be NaN.
func (t Table) Pair(by func(Scores) float64) []int {
	// The Hungarian method: rows join one at a time, each along the cheapest
	// path of swaps, with potentials that keep the reduced costs non-negative.
	n := max(len(t), len(t[0]))
	p := pairing{
		cost: func(i, j int) float64 {
			if i >= len(t) || j >= len(t[i]) {
				return 0 // the table is padded to a square
			}
			return -by(t[i][j])
		},
		owner: slices.Repeat([]int{-1}, n+1), row: make([]float64, n), column: make([]float64, n+1),
	}
	for i := range n {
		p.join(i)
	}
	stems := slices.Repeat([]int{-1}, n)
	for j, i := range p.owner[:len(t[0])] {
		stems[i] = j
	}
	return stems[:len(t)]
}

// A pairing gives columns to rows. One more column holds the row that is joining.
type pairing struct {
	cost        func(i, j int) float64
	owner       []int     // the row of each column, or -1
	row, column []float64 // potentials
}

func (p *pairing) join(row int) {
	n := len(p.row)
	distance := slices.Repeat([]float64{math.Inf(1)}, n+1)
	before, reached := make([]int, n), make([]bool, n+1)
	at := n
	for p.owner[n] = row; p.owner[at] >= 0; {
		reached[at] = true
		i, next := p.owner[at], -1
		for j := range n {
			if reached[j] {
				continue
			}
			if d := p.cost(i, j) - p.row[i] - p.column[j]; d < distance[j] {
				distance[j], before[j] = d, at
			}
			if next < 0 || distance[j] < distance[next] {
				next = j
			}
		}
		step := distance[next]
		for j := range reached {
			if reached[j] {
				p.row[p.owner[j]] += step
				p.column[j] -= step
			} else {
				distance[j] -= step
			}
		}
		at = next
	}
	for ; at != n; at = before[at] {
		p.owner[at] = p.owner[before[at]]
	}
}
