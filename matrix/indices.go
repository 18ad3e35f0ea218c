package matrix

import (
	"cmp"
	"slices"
)

// Range returns the indices from up to to.
func Range(from, to int) []int {
	indices := make([]int, max(to-from, 0))
	for i := range indices {
		indices[i] = from + i
	}
	return indices
}

// Spread returns all of total indices, or most of them, evenly spread.
func Spread(total, most int) []int {
	if total <= most {
		return Range(0, total)
	}
	indices := make([]int, most)
	for i := range indices {
		indices[i] = int(int64(2*i+1) * int64(total) / int64(2*most))
	}
	return indices
}

// Where returns the indices at which values has a value.
func Where(values []int, value int) (indices []int) {
	for i, v := range values {
		if v == value {
			indices = append(indices, i)
		}
	}
	return indices
}

// Pick returns the values at some indices.
func Pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}

// Rising returns the indices of values, from that of the least on. Equals keep their order.
func Rising[T cmp.Ordered](values []T) []int {
	order := Range(0, len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

// Falling is Rising from the greatest on.
func Falling[T cmp.Ordered](values []T) []int {
	order := Range(0, len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order
}
