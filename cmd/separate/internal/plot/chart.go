package plot

import (
	"image"
	"image/color"
	"slices"
)

// A Chart is a frame with two axes and the layers drawn in it, first to last.
type Chart struct {
	Title  string
	X, Y   Axis
	Layers []Layer
}

// A Layer is a Heat, a Line, a Label, Points or an Arrow.
type Layer interface {
	// extent returns x and y widened to hold the layer.
	extent(c *Chart, x, y Span) (Span, Span)
	draw(p painter, v view)
}

// A view is a chart's axes, with their ranges settled, on a frame.
type view struct {
	x, y  Axis
	frame image.Rectangle
}

// point returns the pixel coordinates of a value. Points far outside the frame
// are drawn nearer, which bounds the work of a stray one.
func (v view) point(x, y float64) point {
	near := func(t float64) float64 { return min(max(t, -10), 10) }
	return point{
		float64(v.frame.Min.X) + near(v.x.position(x))*float64(v.frame.Dx()),
		float64(v.frame.Max.Y) - near(v.y.position(y))*float64(v.frame.Dy()),
	}
}

// A panel is a chart in its cell of the grid, with all defaults filled in.
type panel struct {
	Chart
	row, col *track
	rulers   [4]ruler // by side
	keys     []Key
	keysRoom float64
	bar      *colorBar
}

// newPanel settles a chart for a cell of about the given size.
func newPanel(p painter, c *Chart, cell point, row, col *track) *panel {
	n := &panel{Chart: *c, row: row, col: col, keysRoom: cell.x - 7*p.em}
	n.Layers = slices.Clone(c.Layers)
	x, y, pad := emptySpan, emptySpan, 0.04
	for i, layer := range n.Layers {
		switch l := layer.(type) {
		case Line:
			layer = n.addLine(l, i)
		case Heat:
			l = l.settled()
			if l.Bar != "" {
				n.bar = newColorBar(l, cell.y/(4*p.em))
			}
			layer, pad = l, 0
		}
		n.Layers[i] = layer
		x, y = layer.extent(c, x, y)
	}
	n.X, n.Y = c.X.fitted(x, pad/4), c.Y.fitted(y, pad)
	n.rulers = [...]ruler{
		{left, n.Y, n.Y.ticks(cell.y / (3.5 * p.em)), n.Y.Label},
		{right, n.Y, n.Y.inside(n.Y.Opposite), ""},
		{top, n.X, n.X.inside(n.X.Opposite), ""},
		{bottom, n.X, n.X.ticks(cell.x / (5.5 * p.em)), n.X.Label},
	}
	n.rulers[right].axis.Bare, n.rulers[top].axis.Bare = false, false
	return n
}

// addLine returns layer i with a colour, and enters it in the legend.
func (n *panel) addLine(l Line, i int) Line {
	if l.Color == (color.RGBA{}) {
		l.Color = Color(i)
	}
	if l.Name != "" {
		n.keys = append(n.keys, Key{l.Name, l.Color})
	}
	return l
}

// headingHeight returns the room that the title and the legend take.
func (n *panel) headingHeight(p painter) float64 {
	_, _, height := p.flow(n.keys, n.keysRoom)
	if n.Title != "" {
		height += legendLine * p.em
	}
	return height
}

// reserveMargins widens the margins of the panel's row and column to what it needs.
func (n *panel) reserveMargins(p painter) {
	gap := 0.4 * p.em
	n.row.before = max(n.row.before, n.rulers[top].depth(p)+n.headingHeight(p)+gap)
	n.row.after = max(n.row.after, n.rulers[bottom].depth(p)+gap)
	n.col.before = max(n.col.before, n.rulers[left].depth(p)+gap)
	beside := n.rulers[right].depth(p)
	if n.bar != nil {
		beside += n.bar.depth(p)
	}
	if !n.X.Bare {
		beside = max(beside, 0.8*p.em) // the last tick's label may overhang the frame
	}
	n.col.after = max(n.col.after, beside+gap)
}

func (n *panel) draw(p painter) {
	frame := image.Rect(n.col.from, n.row.from, n.col.to, n.row.to)
	n.rulers[left].drawGrid(p, frame)
	n.rulers[bottom].drawGrid(p, frame)
	p.clip(frame)
	for _, layer := range n.Layers {
		layer.draw(p, view{n.X, n.Y, frame})
	}
	p.clip(p.page)
	p.outline(frame)
	for _, r := range n.rulers {
		r.draw(p, frame)
	}
	if n.bar != nil {
		n.bar.draw(p, frame, n.rulers[right].depth(p))
	}
	corner := n.rulers[top].at(frame, 0, n.rulers[top].depth(p)+n.headingHeight(p))
	if n.Title != "" {
		p.text(p.heading.shortened(n.Title, float64(frame.Dx())+n.col.after), point{corner.x, corner.y + 0.8*p.em}, p.heading)
		corner.y += legendLine * p.em
	}
	p.legend(n.keys, corner, n.keysRoom)
}
