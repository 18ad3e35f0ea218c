package plot

import (
	"image/color"
	"strings"
	"unicode"
	"unicode/utf8"

	xfont "golang.org/x/image/font"
	"golang.org/x/text/unicode/norm"
	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Key is an entry of a legend.
type Key struct {
	Name  string
	Color color.RGBA
}

// styles are a figure's kinds of text. Each stands with the middle of its digits at the given height.
type styles struct {
	em                        vg.Length // the font size
	small, plain, bold, title text.Style
}

func newStyles(em vg.Length) styles {
	style := func(size vg.Length, weight xfont.Weight, c color.RGBA) text.Style {
		face := font.Font{Typeface: "Liberation", Variant: "Sans", Weight: weight, Size: size * em}
		return text.Style{Color: c, Font: face, YAlign: -0.4, Handler: gonum.DefaultTextHandler}
	}
	return styles{
		em, style(0.86, xfont.WeightNormal, Blend(ink, Gray, 0.5)), style(1, xfont.WeightNormal, ink),
		style(1, xfont.WeightBold, ink), style(1.4, xfont.WeightBold, ink),
	}
}

// shortened returns s as one line that XML can hold, cut with an ellipsis if it is wider than room.
func shortened(style text.Style, s string, room vg.Length) string {
	runes := []rune(strings.Join(strings.FieldsFunc(norm.NFC.String(s), func(r rune) bool { return !unicode.IsGraphic(r) }), " "))
	width := style.Width(string(runes))
	if width <= max(room, 0) {
		return string(runes)
	}
	n := int(vg.Length(len(runes)) * max(room, 0) / width)
	for n > 0 && style.Width(string(runes[:n])+"…") > room {
		n--
	}
	return string(runes[:n]) + "…"
}

// wrapped breaks text between its words into lines that fit.
func wrapped(style text.Style, s string, room vg.Length) (lines []string) {
	for word := range strings.FieldsSeq(s) {
		if last := len(lines) - 1; last >= 0 && style.Width(lines[last]+" "+word) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// heading writes titles and a legend from the top left corner of c, and returns
// the height at which they end. gonum's own legend is a column that covers the data.
func (s styles) heading(style text.Style, title, subtitle string, keys []Key, c draw.Canvas) vg.Length {
	y, room := c.Max.Y, c.Size().X
	for _, line := range append([]string{title}, wrapped(s.plain, subtitle, room)...) {
		if line != "" {
			c.FillText(style, vg.Point{X: c.Min.X, Y: y - 0.65*style.Font.Size}, shortened(style, line, room))
			y -= 1.5 * style.Font.Size
		}
		style = s.plain
		style.Color = Gray
	}
	x := c.Max.X
	for _, key := range keys {
		name := shortened(s.plain, key.Name, min(room-1.2*s.em, 22*s.em))
		width := 1.2*s.em + s.plain.Width(name)
		if x+width > c.Max.X {
			x, y = c.Min.X, y-1.6*s.em
		}
		c.SetColor(key.Color)
		c.Fill(vg.Rectangle{Max: vg.Point{X: 0.8 * s.em, Y: 0.8 * s.em}}.Add(vg.Point{X: x, Y: y + 0.5*s.em}).Path())
		c.FillText(s.plain, vg.Point{X: x + 1.2*s.em, Y: y + 0.9*s.em}, name)
		x += width + 1.3*s.em
	}
	return y
}

// Shows reports whether a picture of this format can show some text. Our font has Latin, Greek and
// Cyrillic, and is set from left to right. An SVG file is lettered by its viewer.
func (f Format) Shows(text string) bool {
	style := newStyles(1).plain
	face := style.Handler.Cache().Lookup(style.Font, 1).Face
	return utf8.ValidString(text) && (f == SVG || !strings.ContainsFunc(norm.NFC.String(text), func(r rune) bool {
		glyph, _ := face.GlyphIndex(nil, r) // only a corrupt font fails, and ours is embedded
		return unicode.IsGraphic(r) && (glyph == 0 || unicode.Is(unicode.Hebrew, r))
	}))
}

// Or returns text if a picture of this format can show it, and otherwise its stand-in.
func (f Format) Or(text, standIn string) string {
	if f.Shows(text) {
		return text
	}
	return standIn
}
