package plot

import (
	"image"
	"image/color"
)

// A canvas is what a figure is drawn on. y grows downwards.
type canvas interface {
	// clip confines lines and polygons to r from now on.
	clip(r image.Rectangle)
	rect(r image.Rectangle, c color.RGBA)
	polygon(points []point, c color.RGBA)
	line(points []point, width float64, c color.RGBA)
	// image draws img over its own bounds.
	image(img *image.RGBA)
	// text draws s with the middle of its height at the given point.
	text(s string, at point, style textStyle)
}

type point struct{ x, y float64 }

type textStyle struct {
	size    float64
	bold    bool
	upright bool    // reads from bottom to top
	anchor  float64 // the share of the text's length that lies before the point
	color   color.RGBA
}

// Anchors.
const (
	start  = 0
	middle = 0.5
	end    = 1
)

// baseline is the distance from the middle of a line of text down to its baseline, in font sizes.
const baseline = 0.35

func (s textStyle) anchored(anchor float64) textStyle {
	s.anchor = anchor
	return s
}
