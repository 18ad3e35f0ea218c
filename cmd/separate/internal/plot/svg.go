package plot

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/color"
)

// svg is a canvas that collects an SVG document.
type svg struct {
	out bytes.Buffer
	err error
}

func newSVG(size image.Point) *svg {
	s := new(svg)
	s.printf(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" `+
		`width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="Liberation Sans, Arial, Helvetica, sans-serif">`, size.X, size.Y)
	s.printf("<svg>")
	return s
}

func (s *svg) printf(format string, args ...any) { fmt.Fprintf(&s.out, format+"\n", args...) }

func (s *svg) finish() ([]byte, error) {
	s.printf("</svg></svg>")
	return s.out.Bytes(), s.err
}

// clip opens an inner viewport, which hides what leaves it. Unlike a clip path
// it needs no id, so several figures can stand in one page.
func (s *svg) clip(r image.Rectangle) {
	s.printf(`</svg><svg %s viewBox="%d %d %d %d">`, placed(r), r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

func (s *svg) rect(r image.Rectangle, c color.RGBA) {
	s.printf(`<rect %s fill="%s"/>`, placed(r), Hex(c))
}

func (s *svg) polygon(points []point, c color.RGBA) {
	s.printf(`<polygon points="%s" fill="%s"/>`, listed(points), Hex(c))
}

func (s *svg) line(points []point, width float64, c color.RGBA) {
	s.printf(`<polyline points="%s" fill="none" stroke="%s" stroke-width="%.2f" stroke-linejoin="round"/>`, listed(points), Hex(c), width)
}

func (s *svg) image(img *image.RGBA) {
	var file bytes.Buffer
	s.err = errors.Join(s.err, pngEncoder.Encode(&file, img))
	s.printf(`<image %s xlink:href="data:image/png;base64,%s"/>`, placed(img.Rect), base64.StdEncoding.EncodeToString(file.Bytes()))
}

func (s *svg) text(text string, at point, style textStyle) {
	attributes := fmt.Sprintf(`font-size="%.1f" fill="%s" text-anchor="%s"`,
		style.size, Hex(style.color), [...]string{"start", "middle", "end"}[int(2*style.anchor)])
	if style.bold {
		attributes += ` font-weight="bold"`
	}
	if style.upright {
		attributes += fmt.Sprintf(` transform="rotate(-90 %.1f %.1f)"`, at.x, at.y)
	}
	var escaped bytes.Buffer
	s.err = errors.Join(s.err, xml.EscapeText(&escaped, []byte(text)))
	s.printf(`<text x="%.1f" y="%.1f" %s>%s</text>`, at.x, at.y+baseline*style.size, attributes, &escaped)
}

func placed(r image.Rectangle) string {
	return fmt.Sprintf(`x="%d" y="%d" width="%d" height="%d"`, r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

func listed(points []point) (list []byte) {
	for _, p := range points {
		list = fmt.Appendf(list, "%.1f,%.1f ", p.x, p.y)
	}
	return list
}
