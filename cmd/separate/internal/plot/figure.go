package plot

import (
	"cmp"
	"fmt"
	"image"
	"image/png"
	"io"
	"strings"
)

// A Format is a kind of picture file. The zero value is PNG.
type Format int

// The formats.
const (
	PNG Format = iota
	SVG
)

// String returns the format's file extension, without the dot.
func (f Format) String() string { return [...]string{"png", "svg"}[f] }

// ParseFormat returns the format of the given name.
func ParseFormat(name string) (Format, error) {
	for _, f := range []Format{PNG, SVG} {
		if strings.EqualFold(name, f.String()) {
			return f, nil
		}
	}
	return 0, fmt.Errorf("unknown picture format %q: use png or svg", name)
}

// A Figure is a grid of charts. The frames of a row have one height, and those
// of a column one width.
type Figure struct {
	Title, Subtitle string
	Keys            []Key      // a legend for the whole figure
	Charts          [][]*Chart // row by row from the top; nil leaves a cell empty
	Heights, Widths []float64  // shares of the rows and of the columns; nil: equal
	Width, Height   int        // 0: 1600 by 1000
	FontSize        float64    // scales margins and lines too; 0: 18
}

// Single returns a figure of one chart.
func Single(title string, c *Chart) *Figure { return &Figure{Title: title, Charts: [][]*Chart{{c}}} }

var pngEncoder = png.Encoder{CompressionLevel: png.BestSpeed}

// Write writes the figure as a file. In SVG, heat maps are embedded images and
// all else is vectors and text.
func (f *Figure) Write(w io.Writer, format Format) error {
	if format == PNG {
		return pngEncoder.Encode(w, f.Image())
	}
	c := newSVG(f.bounds().Size())
	f.draw(c)
	file, err := c.finish()
	if err != nil {
		return err
	}
	_, err = w.Write(file)
	return err
}

// Image draws the figure.
func (f *Figure) Image() *image.RGBA {
	c := &raster{img: image.NewRGBA(f.bounds())}
	f.draw(c)
	return c.img
}

func (f *Figure) bounds() image.Rectangle {
	return image.Rect(0, 0, cmp.Or(f.Width, 1600), cmp.Or(f.Height, 1000))
}

func (f *Figure) draw(c canvas) {
	p := newPainter(c, f.bounds(), cmp.Or(f.FontSize, 18))
	p.clip(p.page)
	p.rect(p.page, paper)
	area := p.page.Inset(round(p.em))
	area.Min.Y = round(f.drawHeading(p, area))
	for _, panel := range f.arrange(p, area) {
		panel.draw(p)
	}
}

// drawHeading draws the titles and the legend at the top of area, and returns where they end.
func (f *Figure) drawHeading(p painter, area image.Rectangle) (bottom float64) {
	x, y, room := float64(area.Min.X), float64(area.Min.Y), float64(area.Dx())
	write := func(text string, style textStyle) {
		if text != "" {
			p.text(style.shortened(text, room), point{x, y + 0.6*style.size}, style)
			y += 1.5 * style.size
		}
	}
	write(f.Title, textStyle{size: 1.4 * p.em, bold: true, color: ink})
	write(f.Subtitle, textStyle{size: p.em, color: Gray})
	return y + p.legend(f.Keys, point{x, y}, room)
}

// arrange gives each chart its frame. The margins of a row or column are the
// widest that its charts need, and the frames share what is left.
func (f *Figure) arrange(p painter, area image.Rectangle) []*panel {
	rows, cols := make([]track, len(f.Charts)), []track(nil)
	for _, charts := range f.Charts {
		cols = append(cols, make([]track, max(len(charts)-len(cols), 0))...)
	}
	var panels []*panel
	for i, charts := range f.Charts {
		for j, chart := range charts {
			if chart == nil {
				continue
			}
			cell := point{float64(area.Dx()) * share(f.Widths, j, len(cols)), float64(area.Dy()) * share(f.Heights, i, len(rows))}
			panel := newPanel(p, chart, cell, &rows[i], &cols[j])
			panel.reserveMargins(p)
			panels = append(panels, panel)
		}
	}
	spread(rows, f.Heights, area.Min.Y, area.Max.Y)
	spread(cols, f.Widths, area.Min.X, area.Max.X)
	return panels
}

// A track is a row or a column of the grid.
type track struct {
	before, after float64 // margins
	from, to      int     // the frames' extent
}

// share returns the part of the whole that track i of n gets.
func share(shares []float64, i, n int) float64 {
	if shares == nil {
		return 1 / float64(n)
	}
	sum := 0.0
	for _, s := range shares {
		sum += s
	}
	return shares[i] / sum
}

// spread lays the tracks out between two coordinates.
func spread(tracks []track, shares []float64, from, to int) {
	free := float64(to - from)
	for _, t := range tracks {
		free -= t.before + t.after
	}
	at := float64(from)
	for i := range tracks {
		t := &tracks[i]
		length := max(free*share(shares, i, len(tracks)), 1)
		t.from, t.to = round(at+t.before), round(at+t.before+length)
		at += t.before + length + t.after
	}
}
