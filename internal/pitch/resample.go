package pitch

import (
	"math"
	"slices"

	"separate/matrix"
)

// Resample returns spectra whose rows are at the rising frequencies hz, in so many
// bins that are binHz apart. It interpolates between the rows or, where the bins
// are further apart than those, shares each row between its two bins, so that no
// peak falls through. Bins above the last row are 0.
func Resample(spectra *matrix.Matrix, hz []float64, binHz float64, bins int) *matrix.Matrix {
	const rounding = 0.01 // of a bin, by which a written frequency may be off
	last := len(hz) - 1
	step := (hz[last] - hz[0]) / float64(max(last, 1))
	if len(hz) == bins && hz[0] == 0 && math.Abs(hz[last]/binHz-float64(last)) < rounding && math.Abs(hz[1]/binHz-1) < 10*rounding {
		return spectra.Clone()
	}
	out := matrix.New(bins, spectra.Cols)
	add := func(bin, row int, weight float64) {
		for c := 0; bin < bins && c < out.Cols; c++ {
			out.Col(c)[bin] += float32(weight) * spectra.Col(c)[row]
		}
	}
	if binHz > step*(1+rounding) {
		for row, f := range hz {
			bin, part := math.Modf(min(max(f/binHz, 0), float64(bins)))
			add(int(bin), row, 1-part)
			add(int(bin)+1, row, part)
		}
		return out
	}
	for bin := 0; bin < bins && float64(bin)*binHz <= hz[last]; bin++ {
		above, _ := slices.BinarySearch(hz, float64(bin)*binHz)
		above = max(above, 1)
		part := max(0, (float64(bin)*binHz-hz[above-1])/(hz[above]-hz[above-1]))
		add(bin, above-1, 1-part)
		add(bin, above, part)
	}
	return out
}
