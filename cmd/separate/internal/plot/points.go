package plot

import (
	"cmp"
	"image/color"
	"math"
)

// Points are dots at (X[i], Y[i]), later ones on top.
type Points struct {
	X, Y   []float64
	Colors []color.RGBA // of each point; nil: gray
	Radius float64      // 0: a fifth of the font size
}

func (d Points) extent(c *Chart, xs, ys Span) (Span, Span) {
	return Line{X: d.X, Y: d.Y}.extent(c, xs, ys)
}

func (d Points) draw(p painter, v view) {
	for i, x := range d.X {
		c := Gray
		if d.Colors != nil {
			c = d.Colors[i]
		}
		if v.x.shows(x) && v.y.shows(d.Y[i]) {
			p.polygon(disc(v.point(x, d.Y[i]), cmp.Or(d.Radius, p.em/5)), c)
		}
	}
}

// An Arrow points from (X[0], Y[0]) to (X[1], Y[1]).
type Arrow struct {
	X, Y  [2]float64
	Color color.RGBA // zero: gray
}

func (a Arrow) extent(c *Chart, xs, ys Span) (Span, Span) {
	return Line{X: a.X[:], Y: a.Y[:]}.extent(c, xs, ys)
}

func (a Arrow) draw(p painter, v view) {
	tail, tip := v.point(a.X[0], a.Y[0]), v.point(a.X[1], a.Y[1])
	length := math.Hypot(tip.x-tail.x, tip.y-tail.y)
	if !(length > 0) {
		return
	}
	dx, dy := (tip.x-tail.x)/length, (tip.y-tail.y)/length
	at := func(back, aside float64) point {
		return point{tip.x - back*dx - aside*dy, tip.y - back*dy + aside*dx}
	}
	head := min(1.15*p.em, length)
	shaft, barb := head/14, head/2.6
	p.polygon([]point{
		tip, at(head, barb), at(head, shaft), at(length, shaft), at(length, -shaft), at(head, -shaft), at(head, -barb),
	}, cmp.Or(a.Color, Gray))
}
