package report

import (
	"math"
	"strconv"

	"separate/cmd/separate/internal/figures"
	"separate/cmd/separate/internal/plot"
	"separate/internal/pitch"
)

// A tick is a label at a percentage of the way along an axis.
type tick struct {
	Percent float64
	Label   string
}

// placed returns the ticks that lie within a span of frequencies.
func placed(ticks []plot.Tick, span plot.Span) (inside []tick) {
	for _, t := range ticks {
		if share := (plot.Axis{Min: span.Min, Max: span.Max, Log: true}).Position(t.Value); share >= 0 && share <= 1 {
			inside = append(inside, tick{math.Round(1e4*share) / 100, t.Label})
		}
	}
	return inside
}

// A curve is an SVG path through one point at each x from 0 to Last, closed
// along y = Height. templates.js reads the points back.
type curve struct {
	Path         string
	Last, Height int
	Fundamental  float64 // in Hz, or 0 for a template without a pitch
}

// newCurve returns the curve through values from 0, at the bottom, to 1.
func newCurve(values []float64, height int) curve {
	path := []byte("M0," + strconv.Itoa(height) + "L")
	for x, v := range values {
		path = append(strconv.AppendInt(path, int64(x), 10), ',')
		path = append(strconv.AppendInt(path, int64(math.Round((1-v)*float64(height))), 10), ' ')
	}
	return curve{Path: string(path) + "V" + strconv.Itoa(height), Last: max(len(values)-1, 1), Height: height}
}

// stepsPerDecibel is the resolution of a template's curve; templates.js has its inverse.
const stepsPerDecibel = 2

func templateCurve(c figures.Component) curve {
	levels := figures.Decibels(c.Template, figures.TemplateRange)
	for i := range levels {
		levels[i] = 1 + levels[i]/figures.TemplateRange
	}
	drawn := newCurve(levels, stepsPerDecibel*figures.TemplateRange)
	if c.Pitched {
		drawn.Fundamental = math.Round(100*pitch.Hz(c.Pitch)) / 100
	}
	return drawn
}
