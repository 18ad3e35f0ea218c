package figures

import (
	"fmt"
	"math"

	"separate/cmd/separate/internal/plot"
	"separate/internal/pitch"
	"separate/internal/times"
)

// HzTicks returns round frequencies, the roundest first.
func HzTicks() (ticks []plot.Tick) {
	for _, hz := range []float64{100, 1e3, 1e4, 50, 500, 5e3, 5e4, 200, 2e3, 2e4} {
		label := fmt.Sprint(hz)
		if hz >= 1000 {
			label = fmt.Sprint(hz/1000, "k")
		}
		ticks = append(ticks, plot.Tick{Value: hz, Label: label})
	}
	return ticks
}

// NoteTicks returns the frequencies of the notes C1 to C9, those of even octaves first.
func NoteTicks() (ticks []plot.Tick) {
	for _, octave := range []float64{4, 2, 6, 8, 3, 5, 7, 1, 9} {
		midi := 12 * (octave + 1)
		ticks = append(ticks, plot.Tick{Value: pitch.Hz(midi), Label: pitch.Name(midi)})
	}
	return ticks
}

// TimeTicks returns at most n + 1 round times within a span, as a clock shows them.
func TimeTicks(span plot.Span, n int) (ticks []plot.Tick) {
	var step float64
	for _, step = range []float64{0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21600, 86400} {
		if step*float64(n) >= span.Max-span.Min {
			break
		}
	}
	for i := math.Ceil(span.Min / step); i*step <= span.Max; i++ {
		t := math.Round(100*i*step) / 100
		ticks = append(ticks, plot.Tick{Value: t, Label: times.Format(t)})
	}
	return ticks
}

// TimeAxis has at most about n ticks, in plain seconds if it ends within two minutes.
func TimeAxis(span plot.Span, n int) plot.Axis {
	const longTime = 120
	axis := plot.Axis{Label: "Time (min:s)", Min: span.Min, Max: span.Max, Ticks: TimeTicks(span, n)}
	if span.Max <= longTime {
		axis.Label = "Time (s)"
		for i, t := range axis.Ticks {
			axis.Ticks[i].Label = fmt.Sprint(t.Value)
		}
	}
	return axis
}

func (o *Overview) hzAxis() plot.Axis {
	return plot.Axis{Label: "Frequency (Hz)", Min: o.Hz.Min, Max: o.Hz.Max, Log: true, Ticks: HzTicks(), Opposite: NoteTicks()}
}

// shared returns a without its texts, for a chart whose neighbour shows them.
func shared(a plot.Axis) plot.Axis {
	a.Label, a.Bare = "", true
	return a
}

// withoutNotes returns a frequency axis without its second scale.
func withoutNotes(a plot.Axis) plot.Axis {
	a.Opposite = nil
	return a
}

// tile lays charts out in rows of n, and leaves axis texts to those at the edges of the grid.
func tile(charts []*plot.Chart, n int) (rows [][]*plot.Chart) {
	for i, c := range charts {
		if i%n == 0 {
			rows = append(rows, nil)
		} else {
			c.Y = shared(c.Y)
		}
		if i+n < len(charts) {
			c.X = shared(c.X)
		}
		if i >= n {
			c.X = withoutNotes(c.X)
		}
		if i%n != n-1 {
			c.Y = withoutNotes(c.Y)
		}
		rows[i/n] = append(rows[i/n], c)
	}
	return rows
}
