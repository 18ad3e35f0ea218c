package animate

import (
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/matrix"
	"separate/nmf"
)

// A run is the rows or columns from up to to, which a picture shows as one.
type run struct{ from, to int }

// evenRuns divides n into at most so many runs.
func evenRuns(n, most int) []run {
	runs := make([]run, min(n, most))
	for i := range runs {
		runs[i] = run{i * n / len(runs), (i + 1) * n / len(runs)}
	}
	return runs
}

// logRuns divides the bins between low and high into n runs that are evenly
// spaced in log frequency. One narrower than a bin is the nearest bin.
func logRuns(low, high float64, n int) []run {
	edge := func(i int) float64 { return low * math.Pow(high/low, float64(i)/float64(n)) }
	runs := make([]run, n)
	for i := range runs {
		from, to := int(math.Ceil(edge(i))), int(math.Ceil(min(edge(i+1), high)))
		if from >= to {
			from = int(math.Round((edge(i) + edge(i+1)) / 2))
			to = from + 1
		}
		runs[i] = run{from, to}
	}
	return runs
}

// poolRows returns the mean of each run of rows, counted from the row offset.
func poolRows(m *nmf.Matrix, runs []run, offset int) *nmf.Matrix {
	pooled := nmf.NewMatrix(len(runs), m.Cols)
	for j := range m.Cols {
		for i, r := range runs {
			sum := 0.0
			for _, v := range m.Col(j)[offset+r.from : offset+r.to] {
				sum += float64(v)
			}
			pooled.Col(j)[i] = float32(sum / float64(r.to-r.from))
		}
	}
	return pooled
}

// poolCols returns the mean of each run of columns, with m delayed by lag columns.
func poolCols(m *nmf.Matrix, runs []run, lag int) *nmf.Matrix {
	pooled := nmf.NewMatrix(m.Rows, len(runs))
	for j, r := range runs {
		for t := max(r.from, lag); t < r.to; t++ {
			kernel.Axpy(1/float32(r.to-r.from), m.Col(t-lag), pooled.Col(j))
		}
	}
	return pooled
}

// factors are a factorisation at the size of a picture.
type factors struct{ w, h, wh *nmf.Matrix }

// pool reduces a model. Means are linear, so the product of the pooled factors
// is the pooled product. W is summed over its lags.
func pool(model nmf.Factors, rowRuns, colRuns []run) factors {
	w, h, lags := model.W, model.H, max(model.Lags, 1)
	f := factors{nmf.NewMatrix(len(rowRuns), w.Cols), poolCols(h, colRuns, 0), nmf.NewMatrix(len(rowRuns), len(colRuns))}
	for lag := range lags {
		part := poolRows(w, rowRuns, lag*w.Rows/lags)
		kernel.Axpy(1, part.Data, f.w.Data)
		kernel.Axpy(1, matrix.Product(part, poolCols(h, colRuns, lag)).Data, f.wh.Data)
	}
	return f
}

// peakScaled returns m with each column divided by its greatest value.
func peakScaled(m *nmf.Matrix) *nmf.Matrix {
	m = m.Clone()
	for j := range m.Cols {
		if peak := slices.Max(m.Col(j)); peak > 0 {
			for i := range m.Col(j) {
				m.Col(j)[i] /= peak
			}
		}
	}
	return m
}
