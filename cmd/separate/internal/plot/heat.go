package plot

import (
	"cmp"
	"image"
	"math"

	"separate/nmf"
)

// A Heat shows a matrix as colours: its columns along x, its rows along y, each
// evenly spaced in value. A pixel that covers several cells shows the one
// farthest from zero, so that no peak is lost. To put the first row on top, as
// in a table, turn the Y axis round.
type Heat struct {
	Data     *nmf.Matrix
	X, Y     Span                     // the outer edges of the first and last cell; zero: cells centred on 1, 2, 3 and so on
	LogRows  bool                     // the rows are evenly spaced in log y
	Mean     bool                     // a pixel shows the mean of its cells, not their peak
	Decibels float64                  // if not 0, a value v is shown as Decibels * log10(v): 20 for magnitudes
	Levels   Span                     // what is shown at the ends of the ramp; zero: from 0, or the least value if negative, to the greatest
	Ramp     *Ramp                    // nil: Magma
	RampAt   func(row, col int) *Ramp // if not nil, a ramp for each cell in place of Ramp
	Bar      string                   // the label of a colour bar beside the chart; "" for no bar
}

// settled returns h with its defaults filled in.
func (h Heat) settled() Heat {
	h.X = cmp.Or(h.X, Span{0.5, float64(h.Data.Cols) + 0.5})
	h.Y = cmp.Or(h.Y, Span{0.5, float64(h.Data.Rows) + 0.5})
	h.Ramp = cmp.Or(h.Ramp, Magma)
	if h.Levels == (Span{}) {
		h.Levels = h.fittedLevels()
	}
	return h
}

// fittedLevels returns the data's range; in decibels, its top 80.
func (h Heat) fittedLevels() (s Span) {
	for _, v := range h.Data.Data {
		if (Axis{}).shows(float64(v)) {
			s = Span{min(s.Min, float64(v)), max(s.Max, float64(v))}
		}
	}
	if s.Max == 0 {
		s.Max = 1
	}
	if h.Decibels != 0 {
		return Span{h.level(s.Max) - 80, h.level(s.Max)}
	}
	return s
}

func (h Heat) level(v float64) float64 {
	if h.Decibels != 0 {
		return h.Decibels * math.Log10(v)
	}
	return v
}

// cells is the indices from up to to.
type cells struct{ from, to int }

// cover returns the cells under each of n pixels along an axis, where count
// cells fill the axis data: those whose centres the pixel holds, or else the
// one under its own centre, or none outside the data.
func cover(axis Axis, n int, data Axis, count int) []cells {
	index := func(pixel float64) float64 {
		return min(max(data.Position(axis.value(pixel/float64(n))), -1), 2) * float64(count)
	}
	under := make([]cells, n)
	for i := range under {
		a, b := index(float64(i)), index(float64(i+1))
		from, to := round(min(a, b)), round(max(a, b))
		if from == to {
			from = int(math.Floor((a + b) / 2))
			to = from + 1
		}
		under[i] = cells{min(max(from, 0), count), min(max(to, 0), count)}
	}
	return under
}

func (h Heat) draw(v view) {
	cols := cover(v.x, round(v.Size().X), Axis{Min: h.X.Min, Max: h.X.Max}, h.Data.Cols)
	rows := cover(v.y, round(v.Size().Y), Axis{Min: h.Y.Min, Max: h.Y.Max, Log: h.LogRows}, h.Data.Rows)
	img := image.NewRGBA(image.Rect(0, 0, len(cols), len(rows)))
	column := make([]byte, 4*len(rows))
	for x, c := range cols {
		if x == 0 || c != cols[x-1] {
			h.paintColumn(column, c, rows)
		}
		for y := range rows {
			*(*[4]byte)(img.Pix[(len(rows)-1-y)*img.Stride+4*x:]) = [4]byte(column[4*y:])
		}
	}
	v.DrawImage(v.Rectangle, img)
}

// paintColumn fills dst with the RGBA pixels, bottom first, that cover the given columns.
func (h Heat) paintColumn(dst []byte, cols cells, rows []cells) {
	c := paper
	for y, r := range rows {
		switch {
		case cols.from == cols.to || r.from == r.to:
			c = paper
		case y == 0 || r != rows[y-1]:
			v, i, j := h.reduce(r, cols)
			c = h.ramp(i, j).At((h.level(v) - h.Levels.Min) / (h.Levels.Max - h.Levels.Min))
		}
		*(*[4]byte)(dst[4*y:]) = [4]byte{c.R, c.G, c.B, c.A}
	}
}

// reduce returns the value that a block of cells shows, and its cell farthest from zero.
func (h Heat) reduce(rows, cols cells) (value float64, row, col int) {
	row, col = rows.from, cols.from
	sum := 0.0
	for j := cols.from; j < cols.to; j++ {
		for i, v := range h.Data.Col(j)[rows.from:rows.to] {
			sum += float64(v)
			if math.Abs(float64(v)) > math.Abs(value) {
				value, row, col = float64(v), rows.from+i, j
			}
		}
	}
	if h.Mean {
		value = sum / float64((rows.to-rows.from)*(cols.to-cols.from))
	}
	return value, row, col
}

func (h Heat) ramp(row, col int) *Ramp {
	if h.RampAt != nil {
		return h.RampAt(row, col)
	}
	return h.Ramp
}

// rampHeat returns the heat map that is h's colour bar.
func (h Heat) rampHeat() Heat {
	steps := nmf.NewMatrix(len(h.Ramp), 1)
	for i := range steps.Data {
		steps.Data[i] = float32(i)
	}
	return Heat{Data: steps, X: Span{0, 1}, Y: h.Levels, Ramp: h.Ramp}.settled()
}
