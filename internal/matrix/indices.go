package matrix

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
