package plot

import (
	"image"
	"image/color"
)

// A Key is an entry of a legend.
type Key struct {
	Name  string
	Color color.RGBA
}

// A painter is a canvas with a figure's sizes and text styles.
type painter struct {
	canvas
	page                  image.Rectangle
	em                    float64 // the font size
	small, plain, heading textStyle
}

func newPainter(c canvas, page image.Rectangle, em float64) painter {
	return painter{
		canvas: c, page: page, em: em,
		small:   textStyle{size: 0.86 * em, color: Blend(ink, Gray, 0.5)},
		plain:   textStyle{size: em, color: ink},
		heading: textStyle{size: em, bold: true, color: ink},
	}
}

// legendLine is the height of a line of a legend, in font sizes.
const legendLine = 1.6

// flow breaks keys into lines no wider than room. It returns each key with the
// offset of its top left corner, and the height of all.
func (p painter) flow(keys []Key, room float64) (shortened []Key, offsets []point, height float64) {
	var at point
	for _, key := range keys {
		key.Name = p.plain.shortened(key.Name, min(room-1.2*p.em, 22*p.em))
		width := 1.2*p.em + p.plain.width(key.Name)
		if at.x > 0 && at.x+width > room {
			at = point{0, at.y + legendLine*p.em}
		}
		shortened, offsets = append(shortened, key), append(offsets, at)
		at.x += width + 1.3*p.em
		height = at.y + legendLine*p.em
	}
	return shortened, offsets, height
}

// legend draws keys from the given top left corner, and returns their height.
func (p painter) legend(keys []Key, corner point, room float64) float64 {
	keys, offsets, height := p.flow(keys, room)
	for i, key := range keys {
		x, y := corner.x+offsets[i].x, corner.y+offsets[i].y+0.7*p.em
		p.rect(image.Rect(0, 0, round(0.8*p.em), round(0.8*p.em)).Add(image.Pt(round(x), round(y-0.4*p.em))), key.Color)
		p.text(key.Name, point{x + 1.2*p.em, y}, p.plain)
	}
	return height
}

// outline draws a line around the outside of r.
func (p painter) outline(r image.Rectangle) {
	o, c := r.Inset(-1), Blend(Gray, paper, 0.35)
	p.rect(image.Rect(o.Min.X, o.Min.Y, o.Max.X, r.Min.Y), c)
	p.rect(image.Rect(o.Min.X, r.Max.Y, o.Max.X, o.Max.Y), c)
	p.rect(image.Rect(o.Min.X, o.Min.Y, r.Min.X, o.Max.Y), c)
	p.rect(image.Rect(r.Max.X, o.Min.Y, o.Max.X, o.Max.Y), c)
}
