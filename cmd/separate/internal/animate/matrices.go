package animate

import (
	"cmp"
	"math"
	"slices"

	"separate/cmd/separate/internal/plot"
	"separate/internal/table"
	"separate/nmf"
)

// The most rows and columns of a matrix that a picture tells apart.
const mostRows, mostCols = 240, 400

// A board shows Y beside WH, above W and H.
type board struct {
	y          plot.Heat // WH is drawn like it, and W and H along its sides
	rows, cols plot.Axis
}

func (b *board) figure(f factors) *plot.Figure {
	y, wh := b.y, b.y
	y.Bar, wh.Data = "", f.wh
	ramps := make([]*plot.Ramp, min(f.w.Cols, plot.Colors))
	for i := range ramps {
		ramps[i] = plot.Tint(plot.Color(i))
	}
	w := plot.Heat{
		Data: peakScaled(f.w), Y: y.Y, LogRows: y.LogRows, Decibels: y.Decibels, Levels: plot.Span{Max: 1},
		RampAt: func(_, col int) *plot.Ramp { return ramps[col%len(ramps)] },
	}
	if y.Decibels != 0 {
		w.Levels = plot.Span{Min: (y.Levels.Min - y.Levels.Max) * 0.6}
	}
	h := plot.Heat{
		Data: peakScaled(f.h.Transposed()).Transposed(), X: y.X, Levels: plot.Span{Max: 1},
		RampAt: func(row, _ int) *plot.Ramp { return ramps[row%len(ramps)] },
	}
	rank := float64(f.w.Cols)
	chart := func(title string, x, y plot.Axis, heat plot.Heat) *plot.Chart {
		return &plot.Chart{Title: title, X: x, Y: y, Layers: []plot.Layer{heat}}
	}
	return &plot.Figure{Width: 960, Height: 720, FontSize: 13, Charts: [][]*plot.Chart{
		{chart("Y", b.cols, b.rows, y), chart("WH", b.cols, b.rows, wh)},
		{
			chart("W, each column scaled to its peak", plot.Axis{Label: "Component", Min: 0.5, Max: rank + 0.5, Whole: true}, b.rows, w),
			chart("H, each row scaled to its peak", b.cols, plot.Axis{Label: "Component", Min: rank + 0.5, Max: 0.5, Whole: true}, h),
		},
	}}
}

// Matrices returns the view of any table as heat maps: Y beside WH, above W and H.
func Matrices(t *table.Table) View {
	y := t.Values
	v := &matrices{rowRuns: evenRuns(y.Rows, mostRows), colRuns: evenRuns(y.Cols, mostCols)}
	pooled := poolCols(poolRows(y, v.rowRuns, 0), v.colRuns, 0)
	v.rows = labelledAxis(cmp.Or(t.Corner, "Row"), t.Rows, y.Rows)
	v.cols = labelledAxis("Column", t.Columns, y.Cols)
	v.y = heatOf(pooled)
	v.y.X, v.y.Y = plot.Span{Min: v.cols.Min, Max: v.cols.Max}, plot.Span{Min: v.rows.Min, Max: v.rows.Max}
	v.rows.Min, v.rows.Max = v.rows.Max, v.rows.Min // the first on top
	return v
}

// heatOf colours by the logarithm where a few large values would leave most of the others black.
func heatOf(m *nmf.Matrix) plot.Heat {
	positive := slices.DeleteFunc(slices.Sorted(slices.Values(m.Data)), func(v float32) bool { return v == 0 })
	if len(positive) == 0 {
		return plot.Heat{Data: m, Bar: "Value"}
	}
	least, median, peak := float64(positive[0]), float64(positive[len(positive)/2]), float64(positive[len(positive)-1])
	if 50*median > peak {
		return plot.Heat{Data: m, Levels: plot.Span{Max: peak}, Bar: "Value"}
	}
	levels := plot.Span{Min: math.Log10(max(least/2, median/30)), Max: math.Log10(peak)}
	return plot.Heat{Data: m, Decibels: 1, Levels: levels, Bar: "log10 of the value"}
}

type matrices struct {
	board
	rowRuns, colRuns []run
}

func (v *matrices) reduce(f nmf.Factors) factors { return pool(f, v.rowRuns, v.colRuns) }

// labelledAxis puts n rows or columns at 1, 2, 3 and so on, with some of their labels.
func labelledAxis(name string, labels []string, n int) plot.Axis {
	axis := plot.Axis{Label: name, Min: 0.5, Max: float64(n) + 0.5, Whole: true}
	for _, r := range evenRuns(len(labels), 40) {
		axis.Ticks = append(axis.Ticks, plot.Tick{Value: float64(r.from + 1), Label: labels[r.from]})
	}
	return axis
}
