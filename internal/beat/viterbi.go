package beat

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// viterbi returns a state for each step, so that their gains less the costs of going from one to the next are greatest.
func viterbi(gains [][]float64, cost func(from, to int) float64) []int {
	totals, sources := slices.Clone(gains[0]), make([][]int, len(gains))
	offers := make([]float64, len(totals))
	for step := 1; step < len(gains); step++ {
		next := slices.Clone(gains[step])
		for to := range next {
			for from, total := range totals {
				offers[from] = total - cost(from, to)
			}
			best := floats.MaxIdx(offers)
			next[to] += offers[best]
			sources[step] = append(sources[step], best)
		}
		totals = next
	}
	path := make([]int, len(gains))
	path[len(path)-1] = floats.MaxIdx(totals)
	for step := len(path) - 1; step > 0; step-- {
		path[step-1] = sources[step][path[step]]
	}
	return path
}
