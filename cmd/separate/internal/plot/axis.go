package plot

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// An Axis maps values to positions along one side of a chart.
type Axis struct {
	Label    string
	Min, Max float64 // at the left (or bottom) and right (or top), so Min > Max turns the axis round; equal: fit the layers
	Log      bool
	Whole    bool   // automatic ticks fall on whole numbers only
	Ticks    []Tick // nil: round numbers. A label that would touch an earlier one is left out
	Opposite []Tick // a second scale on the top or right side
	Bare     bool   // no tick labels, as when a neighbour shows the same axis
}

// A Tick is a labelled value on an axis.
type Tick struct {
	Value float64
	Label string
}

// Numbered returns ticks with the given labels at 1, 2, 3 and so on, where a
// Heat has its rows and columns by default.
func Numbered(labels []string) []Tick {
	ticks := make([]Tick, len(labels))
	for i, l := range labels {
		ticks[i] = Tick{float64(i + 1), l}
	}
	return ticks
}

// A Span is the values from Min to Max.
type Span struct{ Min, Max float64 }

var emptySpan = Span{math.Inf(1), math.Inf(-1)}

func (s Span) with(v float64) Span { return Span{min(s.Min, v), max(s.Max, v)} }

// shows reports whether v has a position on an axis of this kind.
func (a Axis) shows(v float64) bool {
	return !math.IsNaN(v) && !math.IsInf(v, 0) && (v > 0 || !a.Log)
}

// fitted returns a with a range: its own, or s widened by the share pad at each end.
func (a Axis) fitted(s Span, pad float64) Axis {
	if a.Min != a.Max {
		return a
	}
	if s == emptySpan {
		s = Span{1, 1}
	}
	a.Min, a.Max = s.Min, s.Max
	switch {
	case s.Min != s.Max:
		a.Min, a.Max = a.value(-pad), a.value(1+pad)
	case a.Log:
		a.Min, a.Max = s.Min/2, s.Max*2
	default:
		half := max(math.Abs(s.Min)/10, 1)
		a.Min, a.Max = s.Min-half, s.Max+half
	}
	return a
}

// position returns where v lies: 0 at Min, 1 at Max.
func (a Axis) position(v float64) float64 {
	if a.Log {
		return math.Log(v/a.Min) / math.Log(a.Max/a.Min)
	}
	return (v - a.Min) / (a.Max - a.Min)
}

// value is the inverse of position.
func (a Axis) value(t float64) float64 {
	if a.Log {
		return a.Min * math.Pow(a.Max/a.Min, t)
	}
	return a.Min + t*(a.Max-a.Min)
}

// inside returns the ticks that lie in the axis's range.
func (a Axis) inside(ticks []Tick) []Tick {
	return slices.DeleteFunc(slices.Clone(ticks), func(t Tick) bool {
		return !(math.Abs(a.position(t.Value)-0.5) <= 0.5+1e-9)
	})
}

// ticks returns the axis's own ticks, or at most about n round numbers.
func (a Axis) ticks(n float64) []Tick {
	low, high := min(a.Min, a.Max), max(a.Min, a.Max)
	switch {
	case a.Ticks != nil:
		return a.inside(a.Ticks)
	case a.Log && high/low >= 8:
		return a.inside(logTicks(low, high, n))
	}
	step := roundAbove((high - low) / max(n, 2))
	if a.Whole {
		step = max(step, 1)
	}
	var ticks []Tick
	for i := range int(n) + 4 {
		v := (math.Floor(low/step) + float64(i)) * step
		ticks = append(ticks, Tick{v, number(v)})
	}
	return a.inside(ticks)
}

// roundAbove returns the least of 1, 2 and 5 times a power of ten that reaches v.
func roundAbove(v float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(v)))
	for _, m := range []float64{1, 2, 5} {
		if m*unit >= v {
			return m * unit
		}
	}
	return 10 * unit
}

// logTicks returns the powers of ten, then as many of their multiples as n leaves room for.
func logTicks(low, high, n float64) []Tick {
	multiples := []float64{1, 2, 5, 3, 7}
	switch perDecade := n / math.Log10(high/low); {
	case perDecade < 2:
		multiples = multiples[:1]
	case perDecade < 6:
		multiples = multiples[:3]
	}
	var ticks []Tick
	for _, m := range multiples {
		for e := math.Floor(math.Log10(low)); e <= math.Log10(high)+1e-9; e++ {
			v := m * math.Pow10(int(e))
			ticks = append(ticks, Tick{v, number(v)})
		}
	}
	return ticks
}

// number formats v without the noise of binary fractions, and with a true minus sign.
func number(v float64) string {
	if v == 0 {
		return "0"
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 10, 64), 64)
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−").Replace(strconv.FormatFloat(v, 'g', -1, 64))
}
