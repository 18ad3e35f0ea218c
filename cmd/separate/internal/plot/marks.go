package plot

import (
	"cmp"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Line is a curve through those points (X[i], Y[i]) that its axes can show.
type Line struct {
	Name  string     // in the legend; "" for none
	X, Y  []float64  // X nil: 0, 1, 2 and so on
	Color color.RGBA // zero: by the layer's place in its chart
	Width vg.Length  // 0: an eighth of the font size
	Dots  bool       // mark each point
	Fill  bool       // shade the polygon that the curve and the height Base enclose
	Base  float64
}

// settled returns l, which is layer i of its chart, with its defaults filled in.
func (l Line) settled(i int) Line {
	l.Color = cmp.Or(l.Color, Color(i))
	for len(l.X) < len(l.Y) {
		l.X = append(l.X, float64(len(l.X)))
	}
	return l
}

func (l Line) draw(v view) {
	var points []vg.Point
	for i, y := range l.Y {
		if v.x.shows(l.X[i]) && v.y.shows(y) {
			points = append(points, v.point(l.X[i], y))
		}
	}
	if points = thinned(points); len(points) == 0 {
		return
	}
	if l.Fill && v.y.shows(l.Base) {
		base := v.point(v.x.Min, l.Base).Y
		shape := append([]vg.Point{{X: points[len(points)-1].X, Y: base}, {X: points[0].X, Y: base}}, points...)
		v.FillPolygon(Blend(paper, l.Color, 0.35), v.ClipPolygonXY(shape))
	}
	width := cmp.Or(l.Width, v.em/8)
	loose := draw.Crop(v.Canvas, -1, 1, -1, 1) // a line may run along the frame
	v.StrokeLines(draw.LineStyle{Color: l.Color, Width: width}, loose.ClipLinesXY(points)...)
	for i := 0; (l.Dots || len(points) == 1) && i < len(points); i++ {
		v.DrawGlyph(draw.GlyphStyle{Color: l.Color, Radius: 2.2 * width, Shape: draw.CircleGlyph{}}, points[i])
	}
}

// thinned keeps, of each run of points in one pixel column, the highest and the lowest.
func thinned(points []vg.Point) (kept []vg.Point) {
	for len(points) > 0 {
		n, low, high := 0, 0, 0
		for ; n < len(points) && int(points[n].X) == int(points[0].X); n++ {
			if points[n].Y < points[low].Y {
				low = n
			}
			if points[n].Y > points[high].Y {
				high = n
			}
		}
		kept = append(kept, points[min(low, high)])
		if low != high {
			kept = append(kept, points[max(low, high)])
		}
		points = points[n:]
	}
	return kept
}

// A Label is text that starts at the point (X, Y).
type Label struct {
	Text string
	X, Y float64
}

func (l Label) draw(v view) {
	v.FillText(v.small, v.point(l.X, l.Y), shortened(v.small, l.Text, v.Size().X))
}

// Points are dots at (X[i], Y[i]), later ones on top.
type Points struct {
	X, Y   []float64
	Colors []color.RGBA
	Radius float64
}

func (d Points) draw(v view) {
	for i, c := range d.Colors {
		v.DrawGlyph(draw.GlyphStyle{Color: c, Radius: vg.Length(d.Radius), Shape: draw.CircleGlyph{}}, v.point(d.X[i], d.Y[i]))
	}
}

// An Arrow points from (X[0], Y[0]) to (X[1], Y[1]).
type Arrow struct {
	X, Y  [2]float64
	Color color.RGBA
}

func (a Arrow) draw(v view) {
	tip := v.point(a.X[1], a.Y[1])
	d := v.point(a.X[0], a.Y[0]).Sub(tip)
	length := vg.Length(math.Sqrt(float64(d.Dot(d))))
	if !(length > 0) {
		return
	}
	at := func(back, aside vg.Length) vg.Point {
		return tip.Add(d.Scale(back / length)).Add(vg.Point{X: d.Y, Y: -d.X}.Scale(aside / length))
	}
	head := min(1.15*v.em, length)
	shaft, barb := head/14, head/2.6
	v.FillPolygon(a.Color, v.ClipPolygonXY([]vg.Point{
		tip, at(head, barb), at(head, shaft), at(length, shaft), at(length, -shaft), at(head, -shaft), at(head, -barb),
	}))
}
