// Package plot lays charts out on gonum/plot, which draws the axes, the ticks
// and the text, and writes the PNG, SVG and PDF files.
//
// Here is what gonum/plot lacks: a grid of unequal charts whose frames line up
// ([Figure]), a second scale and labels that never touch ([Axis]), and a [Heat]
// map and a [Line] that are reduced to the pixels they cover, peaks kept, so
// that a picture costs the same for any size of data. Lengths are in pixels,
// which SVG takes as points.
package plot

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Figure is a grid of charts. The frames of a row have one height, and those
// of a column one width.
type Figure struct {
	Title, Subtitle string
	Keys            []Key      // a legend for the whole figure
	Charts          [][]*Chart // row by row from the top, none longer than the first; nil leaves a cell empty
	Heights, Widths []float64  // shares of the rows and of the columns; nil: equal
	Width, Height   int        // 0: 1600 by 1000
	FontSize        float64    // scales margins and lines too; 0: 18

	inPrint bool
}

// Single returns a figure of one chart.
func Single(title string, c *Chart) *Figure { return &Figure{Title: title, Charts: [][]*Chart{{c}}} }

func (f *Figure) size() (width, height vg.Length) {
	return vg.Length(cmp.Or(f.Width, 1600)), vg.Length(cmp.Or(f.Height, 1000))
}

func (f *Figure) draw(page vg.CanvasSizer) {
	s := newStyles(vg.Length(cmp.Or(f.FontSize, 18)))
	margin := s.em
	if f.inPrint { // no letter may be smaller, and the page has margins of its own
		s.small.Font.Size, margin = s.em, s.em/8
	}
	c := draw.Crop(draw.New(page), margin, -margin, margin, -margin)
	c.Max.Y = s.heading(s.title, f.Title, f.Subtitle, f.Keys, c)

	// A row or a column gets the widest margins that its charts need, and the frames share what is left.
	rows, cols := newTracks(f.Heights, len(f.Charts)), newTracks(f.Widths, len(f.Charts[0]))
	f.each(func(i, j int, chart *Chart) {
		size := vg.Point{X: max(cols[j].share*c.Size().X-7*s.em, s.em), Y: rows[i].share * max(c.Size().Y, s.em)}
		p := newPanel(*chart, s, size)
		cols[j].widen(p.margin().X, p.room.X, 0.4*s.em)
		rows[i].widen(p.room.Y, p.margin().Y, 0.4*s.em)
	})
	spread(rows, c.Max.Y, -1, c.Size().Y)
	spread(cols, c.Min.X, 1, c.Size().X)
	f.each(func(i, j int, chart *Chart) {
		c.Min, c.Max = vg.Point{X: cols[j].from, Y: rows[i].to}, vg.Point{X: cols[j].to, Y: rows[i].from}
		newPanel(*chart, s, c.Size()).drawAround(c)
	})
}

func (f *Figure) each(do func(row, col int, c *Chart)) {
	for i, charts := range f.Charts {
		for j, c := range charts {
			if c != nil {
				do(i, j, c)
			}
		}
	}
}

// A track is a row or a column of the grid.
type track struct {
	share         vg.Length
	before, after vg.Length // margins
	from, to      vg.Length // the frames' extent, in whole pixels
}

func newTracks(shares []float64, n int) []track {
	if shares == nil {
		shares = slices.Repeat([]float64{1}, n)
	}
	tracks := make([]track, n)
	for i := range tracks {
		tracks[i].share = vg.Length(shares[i] / floats.Sum(shares))
	}
	return tracks
}

func (t *track) widen(before, after, gap vg.Length) {
	t.before, t.after = max(t.before, before+gap), max(t.after, after+gap)
}

// spread lays the tracks out over a length, from a coordinate upwards (sign 1) or downwards (-1).
func spread(tracks []track, from, sign, free vg.Length) {
	for _, t := range tracks {
		free -= t.before + t.after
	}
	for i := range tracks {
		t := &tracks[i]
		t.from = vg.Length(round(from + sign*t.before))
		t.to = t.from + sign*vg.Length(round(max(free*t.share, 1)))
		from = t.to + sign*t.after
	}
}
