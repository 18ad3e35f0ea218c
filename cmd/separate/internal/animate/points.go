package animate

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"separate/cmd/separate/internal/plot"
	"separate/internal/table"
	"separate/matrix"
	"separate/nmf"
)

// mostPoints is the most rows of a table that are drawn, evenly spread.
const mostPoints = 2000

// Points returns the view of a table of two or three columns as a point a row:
// Y beside WH, with the rows of H as arrows. It returns nil for another table.
// The view is for fits without lags.
func Points(t *table.Table) View {
	y := t.Values
	if y.Cols != 2 && y.Cols != 3 {
		return nil
	}
	c := &cloud{}
	for _, r := range evenRuns(y.Rows, mostPoints) {
		c.rows = append(c.rows, r.from)
	}
	c.y = y.PickRows(c.rows)
	for j := range y.Cols {
		name := fmt.Sprint("column ", j+1)
		if t.Columns != nil {
			name = cmp.Or(t.Columns[j], name)
		}
		c.names, c.top[j] = append(c.names, name), 1.1*cmp.Or(float64(slices.Max(c.y.Col(j))), 1)
	}
	if y.Cols == 3 {
		return space{c}
	}
	return plane{c}
}

// A vector is a point or an arrow. In a plane, its third value is 0.
type vector [3]float64

// A cloud is the rows of a table as points.
type cloud struct {
	rows  []int
	y     *nmf.Matrix
	names []string
	top   vector // the end of each axis
}

func (c *cloud) reduce(f nmf.Factors) factors {
	w := f.W.PickRows(c.rows)
	return factors{w, f.H, matrix.Product(w, f.H)}
}

// marks are what one chart shows.
type marks struct {
	points, arrows []vector
	colors         []color.RGBA // of the points
}

// pair returns Y beside WH, each drawn by chart.
func (c *cloud) pair(f factors, chart func(marks) *plot.Chart) *plot.Figure {
	m := marks{points: vectors(c.y), arrows: arrows(f), colors: c.mixtures(f)}
	data := chart(m)
	m.points = vectors(f.wh)
	fit := chart(m)
	data.Title, fit.Title = "The rows of Y", "The rows of WH"
	figure := &plot.Figure{Width: 960, Height: 560, FontSize: 13, Charts: [][]*plot.Chart{{data, fit}}}
	for k := range min(f.h.Rows, plot.Colors) {
		figure.Keys = append(figure.Keys, plot.Key{Name: fmt.Sprint("row ", k+1, " of H"), Color: plot.Color(k)})
	}
	return figure
}

func vectors(m *nmf.Matrix) []vector {
	rows := make([]vector, m.Rows)
	for j := range m.Cols {
		for i, v := range m.Col(j) {
			rows[i][j] = float64(v)
		}
	}
	return rows
}

// arrows returns each row of H at the most that any point takes of it, a length
// that does not depend on how W and H share the scale.
func arrows(f factors) []vector {
	rows := vectors(f.h)
	for k := range rows {
		most := float64(slices.Max(f.w.Col(k)))
		for j := range rows[k] {
			rows[k][j] *= most
		}
	}
	return rows
}

// mixtures colours each point by how far, as drawn, each arrow carries it.
func (c *cloud) mixtures(f factors) []color.RGBA {
	colors, sums := slices.Repeat([]color.RGBA{plot.Gray}, f.w.Rows), make([]float64, f.w.Rows)
	for k := range f.h.Rows {
		length := 0.0
		for j := range f.h.Cols {
			length += f.h.At(k, j) / c.top[j]
		}
		for i, w := range f.w.Col(k) {
			if part := float64(w) * length; part > 0 {
				sums[i] += part
				colors[i] = plot.Blend(colors[i], plot.Color(k), part/sums[i])
			}
		}
	}
	return colors
}

// A plane is a cloud of two columns.
type plane struct{ *cloud }

func (p plane) figure(f factors) *plot.Figure { return p.pair(f, p.chart) }

func (p plane) chart(m marks) *plot.Chart {
	axis := func(j int) plot.Axis { return plot.Axis{Label: p.names[j], Min: -0.04 * p.top[j], Max: p.top[j]} }
	dots, arrows := m.layers(func(v vector) vector { return v })
	// The points that the arrows cannot reach end up on them, and must stay in sight.
	return &plot.Chart{X: axis(0), Y: axis(1), Layers: append(arrows, dots)}
}

// layers draws the marks where project puts them: across, up, and towards the viewer.
func (m marks) layers(project func(vector) vector) (dots plot.Points, arrows []plot.Layer) {
	at, order := make([]vector, len(m.points)), make([]int, len(m.points))
	for i, v := range m.points {
		at[i], order[i] = project(v), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(at[a][2], at[b][2]) })
	dots.Radius = min(max(55/math.Sqrt(float64(len(at))), 2), 4)
	for _, i := range order {
		dots.X, dots.Y, dots.Colors = append(dots.X, at[i][0]), append(dots.Y, at[i][1]), append(dots.Colors, m.colors[i])
	}
	origin := project(vector{})
	for k, v := range m.arrows {
		tip := project(v)
		arrows = append(arrows, plot.Arrow{X: [2]float64{origin[0], tip[0]}, Y: [2]float64{origin[1], tip[1]}, Color: plot.Color(k)})
	}
	return dots, arrows
}
