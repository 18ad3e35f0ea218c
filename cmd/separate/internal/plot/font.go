package plot

import (
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
)

// Liberation Sans has the widths of Arial and Helvetica, so text measured here
// also fits in an SVG file on a machine without it.
var (
	regularFont = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(liberationsansregular.TTF)) })
	boldFont    = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(liberationsansbold.TTF)) })
)

// must is for calls that fail only if an embedded font is corrupt.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// face returns a new face, since a face may not be shared between goroutines.
func (s textStyle) face() font.Face {
	f := regularFont
	if s.bold {
		f = boldFont
	}
	return must(opentype.NewFace(f(), &opentype.FaceOptions{Size: s.size, DPI: 72}))
}

func (s textStyle) width(text string) float64 {
	return float64(font.MeasureString(s.face(), text)) / 64
}

// shortened returns text, cut with an ellipsis if it is wider than room.
func (s textStyle) shortened(text string, room float64) string {
	width := s.width(text)
	if width <= room {
		return text
	}
	runes := []rune(text)
	n := int(float64(len(runes)) * max(room, 0) / width)
	for n > 0 && s.width(string(runes[:n])+"…") > room {
		n--
	}
	return string(runes[:n]) + "…"
}
