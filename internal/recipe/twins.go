package recipe

import (
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/matrix"
)

// mergeTwins makes one component of any whose templates are nearly the same. The templates
// sum to 1, and it overwrites them.
func mergeTwins(w, h *matrix.Matrix) (_, _ *matrix.Matrix) {
	rows, products := h.Transposed(), matrix.ProductTA(w, w)
	var kept []int
	for c := range w.Cols {
		i := slices.IndexFunc(kept, func(k int) bool {
			return products.At(k, c) > twins*math.Sqrt(products.At(k, k)*products.At(c, c))
		})
		if i < 0 {
			kept = append(kept, c)
			continue
		}
		twin := kept[i]
		kernel.Axpy(kernel.Sum(rows.Col(c))/(kernel.Sum(rows.Col(twin))+1e-20), w.Col(c), w.Col(twin))
		matrix.SumToOne(w.Col(twin))
		kernel.Add(rows.Col(twin), rows.Col(twin), rows.Col(c))
	}
	return w.PickCols(kept), rows.PickCols(kept).Transposed()
}
