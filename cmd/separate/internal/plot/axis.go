package plot

import (
	"math"
	"slices"
	"strconv"
	"strings"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// An Axis maps values to positions along one side of a chart.
type Axis struct {
	Label    string
	Min, Max float64 // at the left (or bottom) and right (or top), so Min > Max turns the axis round; equal: fit the lines and heat maps
	Log      bool
	Whole    bool   // automatic ticks fall on whole numbers only
	Ticks    []Tick // nil: round numbers. A label that would touch an earlier one is left out
	Opposite []Tick // a second scale on the top or right side
	Bare     bool   // no tick labels, as when a neighbour shows the same axis
}

// A Tick is a labelled value on an axis.
type Tick = gonum.Tick

// A Span is the values from Min to Max.
type Span struct{ Min, Max float64 }

// shows reports whether v has a position on an axis of this kind.
func (a Axis) shows(v float64) bool {
	return !math.IsNaN(v) && !math.IsInf(v, 0) && (v > 0 || !a.Log)
}

// fitted returns a with a range: its own, or that of the values and the share pad at each end.
func (a Axis) fitted(values []float64, pad float64) Axis {
	if a.Min != a.Max {
		return a
	}
	a.Min, a.Max = 1, 1
	if values = slices.DeleteFunc(values, func(v float64) bool { return !a.shows(v) }); len(values) > 0 {
		a.Min, a.Max = slices.Min(values), slices.Max(values)
	}
	switch half := max(math.Abs(a.Min)/10, 1); {
	case a.Max-a.Min > 1e-8*math.Abs(a.Max)+1e-100:
		a.Min, a.Max = a.value(-pad), a.value(1+pad)
	case a.Log:
		a.Min, a.Max = a.Min/2, a.Max*2
	default:
		a.Min, a.Max = a.Min-half, a.Max+half
	}
	return a
}

// Position returns where v lies: 0 at Min, 1 at Max.
func (a Axis) Position(v float64) float64 {
	if a.Log {
		return math.Log(v/a.Min) / math.Log(a.Max/a.Min)
	}
	return (v - a.Min) / (a.Max - a.Min)
}

// Normalize makes the axis a scale of gonum's.
func (a Axis) Normalize(_, _, v float64) float64 { return a.Position(v) }

// value is the inverse of Position.
func (a Axis) value(t float64) float64 {
	if a.Log {
		return a.Min * math.Pow(a.Max/a.Min, t)
	}
	return a.Min + t*(a.Max-a.Min)
}

// ticks returns the axis's own ticks, or at most about n round numbers, the
// roundest first. gonum's would be too few, and such as 50, 125 and 200.
func (a Axis) ticks(n float64) (ticks []Tick) {
	if a.Ticks != nil {
		return a.Ticks
	}
	add := func(v float64) {
		if a.holds(v) {
			ticks = append(ticks, Tick{Value: v, Label: typeset.Replace(strconv.FormatFloat(v, 'g', 10, 64))})
		}
	}
	low, high := min(a.Min, a.Max), max(a.Min, a.Max)
	if decades := math.Log10(high / low); a.Log && decades > 0.9 {
		for _, m := range []float64{1, 2, 5} {
			for e := math.Floor(math.Log10(low)); e <= math.Log10(high)+1e-9 && (m == 1 || n > 2*decades); e++ {
				add(m * math.Pow10(int(e)))
			}
		}
		return ticks
	}
	least := (high - low) / max(n, 2)
	if a.Whole {
		least = max(least, 1)
	}
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * unit
	for _, m := range []float64{5, 2, 1} {
		if m*unit >= least {
			step = m * unit
		}
	}
	for i := range int(n) + 4 {
		add((math.Floor(low/step) + float64(i)) * step)
	}
	return ticks
}

var typeset = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")

func (a Axis) holds(v float64) bool { return math.Abs(a.Position(v)-0.5) <= 0.5+1e-9 }

// legible returns the ticks within the axis whose labels touch no earlier one.
func (a Axis) legible(ticks []Tick, style text.Style, length vg.Length, upright bool) (kept []Tick) {
	half := func(t Tick) float64 {
		if upright {
			return float64(style.Font.Size / 2 / length)
		}
		return float64((style.Width(t.Label)/2 + 0.3*style.Font.Size) / length)
	}
	var taken []Span
	for _, t := range ticks {
		t.Label = shortened(style, t.Label, 14*style.Font.Size)
		at, half := a.Position(t.Value), half(t)
		if a.holds(t.Value) && !slices.ContainsFunc(taken, func(s Span) bool { return at-half < s.Max && at+half > s.Min }) {
			taken, kept = append(taken, Span{at - half, at + half}), append(kept, t)
		}
	}
	return kept
}

// set makes dst show the axis along a frame's side of the given length.
func (a Axis) set(dst *gonum.Axis, s styles, length vg.Length, upright bool) {
	dst.Min, dst.Max, dst.Scale = min(a.Min, a.Max), max(a.Min, a.Max), a
	dst.Width, dst.Padding = 0, 0
	dst.Label.Text, dst.Label.Padding = shortened(s.plain, a.Label, length+2*s.em), 0.4*s.em
	dst.Label.TextStyle.Font, dst.Label.TextStyle.Color = s.plain.Font, ink
	dst.Tick.LineStyle, dst.Tick.Length = hairline(Gray), tickLength*s.em
	dst.Tick.Label.Font, dst.Tick.Label.Color = s.small.Font, s.small.Color
	spacing := 5 * s.em
	if dst.Tick.Label.YAlign *= 1.2; upright {
		spacing = 2.5 * s.em
	}
	ticks := a.legible(a.ticks(float64(length/spacing)), s.small, length, upright)
	for i := 0; a.Bare && i < len(ticks); i++ {
		ticks[i].Label, dst.Tick.Label.Font.Size = " ", 0 // without any, it would lose its grid line
	}
	dst.Tick.Marker = gonum.ConstantTicks(ticks)
}
