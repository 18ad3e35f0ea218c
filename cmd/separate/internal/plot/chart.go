package plot

import (
	"image/color"
	"math"
	"slices"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

// A Chart is a frame with two axes and the layers drawn in it, first to last.
type Chart struct {
	Title  string
	X, Y   Axis
	Layers []Layer
}

// A Layer is a Heat, a Line, a Label, Points or an Arrow.
type Layer interface{ draw(view) }

// A view is a chart's frame, with the ranges of its axes settled.
type view struct {
	draw.Canvas
	styles
	x, y Axis
}

func (v view) point(x, y float64) vg.Point {
	return vg.Point{X: v.X(v.x.Position(x)), Y: v.Y(v.y.Position(y))}
}

// Distances from a frame, in font sizes.
const tickLength, tickGap, barGap, barWidth = 0.3, 0.55, 0.8, 0.8

// A panel is a chart as a plot of gonum's, for a frame of about a certain size.
type panel struct {
	*gonum.Plot
	chart  Chart
	styles styles
	keys   []Key
	bar    Heat     // whose Bar is drawn, if it has one
	room   vg.Point // right of the frame and above it
}

func newPanel(c Chart, s styles, size vg.Point) *panel {
	p := &panel{Plot: gonum.New(), styles: s}
	var xs, ys []float64
	pad := 0.04
	c.Layers = slices.Clone(c.Layers)
	for i, layer := range c.Layers {
		switch l := layer.(type) {
		case Line:
			l = l.settled(i)
			if l.Name != "" {
				p.keys = append(p.keys, Key{l.Name, l.Color})
			}
			c.Layers[i], xs, ys = l, append(xs, l.X...), append(ys, l.Y...)
		case Heat:
			l = l.settled()
			c.Layers[i], xs, ys, pad, p.bar = l, append(xs, l.X.Min, l.X.Max), append(ys, l.Y.Min, l.Y.Max), 0, l
		}
	}
	c.X, c.Y = c.X.fitted(xs, pad/4), c.Y.fitted(ys, pad)
	c.X.set(&p.X, s, size.X, false)
	c.Y.set(&p.Y, s, size.Y, true)
	p.chart, p.BackgroundColor = c, nil
	p.room = p.surround(view{draw.NewCanvas(new(recorder.Canvas), size.X, size.Y), s, c.X, c.Y}) // a dry run
	p.Add(&plotter.Grid{Vertical: hairline(grid), Horizontal: hairline(grid)}, content{p})
	return p
}

// far is what gonum is told to leave free right of a frame and above it. It
// would otherwise move the frame to fit whichever label reaches furthest.
var far = vg.Point{X: 1000, Y: 1000}

// margin returns the room that the axes take, left of the frame and below it.
func (p *panel) margin() vg.Point {
	return p.DataCanvas(draw.Canvas{Rectangle: vg.Rectangle{Max: far.Scale(2)}}).Min
}

// drawAround draws the panel so that its frame is the given one.
func (p *panel) drawAround(frame draw.Canvas) {
	margin := p.margin()
	p.Draw(draw.Crop(frame, -margin.X, far.X, -margin.Y, far.Y))
}

// content is all of a panel that gonum does not draw itself.
type content struct{ *panel }

func (content) GlyphBoxes(*gonum.Plot) []gonum.GlyphBox {
	return []gonum.GlyphBox{{X: 1, Y: 1, Rectangle: vg.Rectangle{Max: far}}}
}

func (p content) Plot(c draw.Canvas, _ *gonum.Plot) {
	v := view{c, p.styles, p.chart.X, p.chart.Y}
	for _, layer := range p.chart.Layers {
		layer.draw(v)
	}
	v.outline()
	p.surround(v)
}

// surround draws the second scales, the colour bar and the heading, and returns the room that they take.
func (p *panel) surround(v view) (room vg.Point) {
	room = vg.Point{X: v.scale(v.y.Opposite, true), Y: v.scale(v.x.Opposite, false)}
	if h := p.bar; h.Bar != "" {
		bar := view{v.Canvas, v.styles, Axis{Max: 1}, Axis{Min: h.Levels.Min, Max: h.Levels.Max}}
		bar.Min.X = vg.Length(round(v.Max.X + room.X + barGap*v.em))
		bar.Max.X = bar.Min.X + vg.Length(round(barWidth*v.em))
		h.rampHeat().draw(bar)
		bar.outline()
		room.X = bar.Max.X - v.Max.X + bar.scale(bar.y.ticks(max(float64(v.Size().Y/(4*v.em)), 4)), true) + 1.55*v.em
		style := v.plain
		style.Rotation, style.XAlign = math.Pi/2, draw.XCenter
		v.FillText(style, vg.Point{X: v.Max.X + room.X - 0.6*v.em, Y: v.Center().Y}, shortened(style, h.Bar, v.Size().Y+2*v.em))
	}
	room.X = max(room.X, 0.8*v.em) // the last tick's label may overhang
	above := draw.Crop(v.Canvas, 0, room.X, 0, p.room.Y)
	room.Y += above.Max.Y - v.heading(v.bold, p.chart.Title, "", p.keys, above)
	return room
}

// scale draws ticks on the right of the frame or on its top, and returns how far their labels reach.
func (v view) scale(ticks []Tick, upright bool) (depth vg.Length) {
	axis, length, out, style := v.y, v.Size().Y, vg.Point{X: v.em}, v.small
	if !upright {
		axis, length, out = v.x, v.Size().X, vg.Point{Y: v.em}
		style.XAlign, style.YAlign = draw.XCenter, draw.YBottom
	}
	for _, t := range axis.legible(ticks, style, length, upright) {
		at, reach := v.point(v.x.Max, t.Value), style.Width(t.Label)
		if !upright {
			at, reach = v.point(t.Value, v.y.Max), style.Font.Size
		}
		v.StrokeLines(hairline(Gray), []vg.Point{at, at.Add(out.Scale(tickLength))})
		v.FillText(style, at.Add(out.Scale(tickGap)), t.Label)
		depth = max(depth, tickGap*v.em+reach)
	}
	return depth
}

func (v view) outline() {
	v.SetLineStyle(hairline(Blend(Gray, paper, 0.35)))
	v.Stroke(draw.Crop(v.Canvas, -0.5, 0.5, -0.5, 0.5).Path())
}

func hairline(c color.RGBA) draw.LineStyle { return draw.LineStyle{Color: c, Width: 1} }

func round[T ~float64](v T) int { return int(math.Round(float64(v))) }
