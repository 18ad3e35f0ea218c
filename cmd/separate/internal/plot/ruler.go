package plot

import (
	"image"
	"math"
	"slices"
)

type side int

const (
	left side = iota
	right
	top
	bottom
)

// A ruler is the ticks and the label along one side of a frame.
type ruler struct {
	side  side
	axis  Axis
	ticks []Tick
	label string
}

// Distances from the frame outwards, in font sizes.
const (
	tickLength = 0.3
	tickGap    = 0.55
	labelDepth = 1.55
)

func (r ruler) vertical() bool { return r.side == left || r.side == right }

// tickLabel returns a tick's text, cut so that a long name leaves room for the chart.
func tickLabel(p painter, t Tick) string { return p.small.shortened(t.Label, 12*p.em) }

// tickDepth returns how far the ticks' labels reach from the frame.
func (r ruler) tickDepth(p painter) float64 {
	if r.axis.Bare || len(r.ticks) == 0 {
		return 0
	}
	depth := p.small.size
	if r.vertical() {
		for _, t := range r.ticks {
			depth = max(depth, p.small.width(tickLabel(p, t)))
		}
	}
	return tickGap*p.em + depth
}

// depth returns how far the whole ruler reaches from the frame.
func (r ruler) depth(p painter) float64 {
	if r.label == "" {
		return r.tickDepth(p)
	}
	return r.tickDepth(p) + labelDepth*p.em
}

// at returns the point at position t along the ruler and the distance out from the frame.
func (r ruler) at(frame image.Rectangle, t, out float64) point {
	x, y := float64(frame.Min.X)+t*float64(frame.Dx()), float64(frame.Max.Y)-t*float64(frame.Dy())
	return [...]point{
		left:   {float64(frame.Min.X) - out, y},
		right:  {float64(frame.Max.X) + out, y},
		top:    {x, float64(frame.Min.Y) - out},
		bottom: {x, float64(frame.Max.Y) + out},
	}[r.side]
}

func (r ruler) length(frame image.Rectangle) float64 {
	if r.vertical() {
		return float64(frame.Dy())
	}
	return float64(frame.Dx())
}

// legible returns the ticks whose labels touch no earlier one.
func (r ruler) legible(p painter, frame image.Rectangle) (ticks []Tick) {
	var taken []Span
	for _, t := range r.ticks {
		at, half := r.axis.position(t.Value)*r.length(frame), 0.5*p.small.size
		if !r.vertical() {
			half = p.small.width(tickLabel(p, t))/2 + 0.25*p.em
		}
		if !slices.ContainsFunc(taken, func(s Span) bool { return at-half < s.Max && at+half > s.Min }) {
			taken, ticks = append(taken, Span{at - half, at + half}), append(ticks, t)
		}
	}
	return ticks
}

// mark returns a line one pixel wide across the ruler at the value v, between two distances from the frame.
func (r ruler) mark(frame image.Rectangle, v, from, to float64) image.Rectangle {
	t := r.axis.position(v)
	a, b := r.at(frame, t, from), r.at(frame, t, to)
	if r.vertical() {
		y := int(math.Floor(a.y))
		return image.Rect(round(a.x), y, round(b.x), y+1)
	}
	x := int(math.Floor(a.x))
	return image.Rect(x, round(a.y), x+1, round(b.y))
}

// drawGrid continues the ticks across the frame.
func (r ruler) drawGrid(p painter, frame image.Rectangle) {
	for _, t := range r.legible(p, frame) {
		p.rect(r.mark(frame, t.Value, 0, -float64(frame.Dx()+frame.Dy())).Intersect(frame), grid)
	}
}

func (r ruler) draw(p painter, frame image.Rectangle) {
	out, anchor := tickGap*p.em, [...]float64{left: end, right: start, top: middle, bottom: middle}[r.side]
	if !r.vertical() {
		out += p.small.size / 2
	}
	for _, t := range r.legible(p, frame) {
		p.rect(r.mark(frame, t.Value, 0, tickLength*p.em), Gray)
		if !r.axis.Bare {
			p.text(tickLabel(p, t), r.at(frame, r.axis.position(t.Value), out), p.small.anchored(anchor))
		}
	}
	if r.label != "" {
		style := p.plain.anchored(middle)
		style.upright = r.vertical()
		p.text(style.shortened(r.label, r.length(frame)+2*p.em), r.at(frame, 0.5, r.depth(p)-0.6*p.em), style)
	}
}
