package plot

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// raster is a canvas of pixels.
type raster struct {
	img     *image.RGBA
	clipped image.Rectangle
	shape   vector.Rasterizer
}

func (r *raster) clip(to image.Rectangle) { r.clipped = to.Intersect(r.img.Rect) }

func (r *raster) rect(area image.Rectangle, c color.RGBA) {
	draw.Draw(r.img, area, image.NewUniform(c), image.Point{}, draw.Src)
}

func (r *raster) image(img *image.RGBA) { draw.Draw(r.img, img.Rect, img, img.Rect.Min, draw.Src) }

func (r *raster) polygon(points []point, c color.RGBA) { r.fill([][]point{points}, c) }

// line fills a rectangle for each segment. They are a little longer than the
// segments, which closes the joints.
func (r *raster) line(points []point, width float64, c color.RGBA) {
	var pieces [][]point
	for i := 1; i < len(points); i++ {
		a, b := points[i-1], points[i]
		length := math.Hypot(b.x-a.x, b.y-a.y)
		if length == 0 {
			continue
		}
		dx, dy := (b.x-a.x)/length*width/2, (b.y-a.y)/length*width/2
		a, b = point{a.x - dx/3, a.y - dy/3}, point{b.x + dx/3, b.y + dy/3}
		pieces = append(pieces, []point{{a.x + dy, a.y - dx}, {b.x + dy, b.y - dx}, {b.x - dy, b.y + dx}, {a.x - dy, a.y + dx}})
	}
	r.fill(pieces, c)
}

// fill paints the union of polygons that all wind the same way.
func (r *raster) fill(polygons [][]point, c color.RGBA) {
	var area image.Rectangle
	for _, polygon := range polygons {
		for _, p := range polygon {
			area = area.Union(image.Rect(int(p.x), int(p.y), int(p.x)+1, int(p.y)+1))
		}
	}
	if area = area.Intersect(r.clipped); area.Empty() {
		return
	}
	r.shape.Reset(area.Dx(), area.Dy())
	x0, y0 := float64(area.Min.X), float64(area.Min.Y)
	for _, polygon := range polygons {
		r.shape.MoveTo(float32(polygon[0].x-x0), float32(polygon[0].y-y0))
		for _, p := range polygon[1:] {
			r.shape.LineTo(float32(p.x-x0), float32(p.y-y0))
		}
		r.shape.ClosePath()
	}
	mask := image.NewAlpha(image.Rectangle{Max: area.Size()})
	r.shape.DrawOp = draw.Src
	r.shape.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	draw.DrawMask(r.img, area, image.NewUniform(c), image.Point{}, mask, image.Point{}, draw.Over)
}

func (r *raster) text(s string, at point, style textStyle) {
	width := style.width(s)
	half := int(style.size)
	mask := image.NewAlpha(image.Rect(-2, -half, int(width)+2, half))
	pen := font.Drawer{Dst: mask, Src: image.Opaque, Face: style.face(), Dot: fixed.P(0, round(baseline*style.size))}
	pen.DrawString(s)
	origin := image.Pt(round(at.x-style.anchor*width), round(at.y))
	if style.upright {
		mask, origin = turnedLeft(mask), image.Pt(round(at.x), round(at.y+style.anchor*width))
	}
	draw.DrawMask(r.img, mask.Rect.Add(origin), image.NewUniform(style.color), image.Point{}, mask, mask.Rect.Min, draw.Over)
}

// turnedLeft returns m after a quarter turn anticlockwise about the origin.
func turnedLeft(m *image.Alpha) *image.Alpha {
	b := m.Rect
	turned := image.NewAlpha(image.Rect(b.Min.Y, -b.Max.X, b.Max.Y, -b.Min.X))
	for y := b.Min.Y; y < b.Max.Y; y++ {
		for x := b.Min.X; x < b.Max.X; x++ {
			turned.SetAlpha(y, -x-1, m.AlphaAt(x, y))
		}
	}
	return turned
}

func round(v float64) int { return int(math.Round(v)) }
