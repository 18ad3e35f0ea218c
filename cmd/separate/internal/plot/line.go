package plot

import (
	"cmp"
	"image/color"
	"math"
)

// A Line is a curve through the points (X[i], Y[i]). It has a gap at each point
// that its axes cannot show, such as NaN.
type Line struct {
	Name  string     // in the legend; "" for none
	X, Y  []float64  // X nil: 0, 1, 2 and so on
	Color color.RGBA // zero: by the layer's place in its chart
	Width float64    // 0: an eighth of the font size
	Dots  bool       // mark each point
	Fill  bool       // shade the polygon that the curve and the height Base enclose
	Base  float64
}

func (l Line) x(i int) float64 {
	if l.X == nil {
		return float64(i)
	}
	return l.X[i]
}

func (l Line) extent(c *Chart, xs, ys Span) (Span, Span) {
	for i, y := range l.Y {
		if c.X.shows(l.x(i)) && c.Y.shows(y) {
			xs, ys = xs.with(l.x(i)), ys.with(y)
		}
	}
	return xs, ys
}

func (l Line) draw(p painter, v view) {
	var run []point
	for i, y := range l.Y {
		if v.x.shows(l.x(i)) && v.y.shows(y) {
			run = append(run, v.point(l.x(i), y))
			continue
		}
		l.drawRun(p, v, run)
		run = nil
	}
	l.drawRun(p, v, run)
}

// drawRun draws a stretch without gaps.
func (l Line) drawRun(p painter, v view, run []point) {
	if len(run) == 0 {
		return
	}
	run = thinned(run)
	width := cmp.Or(l.Width, p.em/8)
	if l.Fill && v.y.shows(l.Base) {
		base := v.point(v.x.Min, l.Base).y
		p.polygon(append([]point{{run[len(run)-1].x, base}, {run[0].x, base}}, run...), Blend(paper, l.Color, 0.35))
	}
	p.line(run, width, l.Color)
	if l.Dots || len(run) == 1 {
		for _, at := range run {
			p.polygon(disc(at, 2.2*width), l.Color)
		}
	}
}

// thinned keeps, of each run of points in one pixel column, the highest and the lowest.
func thinned(points []point) (kept []point) {
	for len(points) > 0 {
		n, low, high := 0, 0, 0
		for ; n < len(points) && int(points[n].x) == int(points[0].x); n++ {
			if points[n].y < points[low].y {
				low = n
			}
			if points[n].y > points[high].y {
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

func disc(centre point, radius float64) []point {
	points := make([]point, 20)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(points)))
		points[i] = point{centre.x + radius*cos, centre.y + radius*sin}
	}
	return points
}

// A Label is text that starts at the point (X, Y).
type Label struct {
	Text string
	X, Y float64
}

func (l Label) extent(_ *Chart, x, y Span) (Span, Span) { return x, y }

func (l Label) draw(p painter, v view) { p.text(l.Text, v.point(l.X, l.Y), p.small) }
