package figures

import (
	"fmt"
	"math"
	"slices"

	"separate/cmd/separate/internal/plot"
	"separate/nmf"
)

// Up to these ranks a picture shows components as curves; above, as stripes of colour.
const (
	mostCurvesBeside = 8  // beside the spectrogram
	mostCurvesAlone  = 24 // in a picture of their own
)

// laneFill is the share of its lane that a curve may fill.
const laneFill = 0.88

// factorisation is the classic figure: Y with W at its side and H above it.
func (o *Overview) factorisation() *plot.Figure {
	rank := float64(len(o.Components))
	h, w := o.activationChart(mostCurvesBeside), o.templateChart()
	y := o.spectrogram("Spectrogram Y", o.Y, plot.Magma, "Level (dB)")
	h.Title, h.X, y.Y = "Activations H", shared(h.X), shared(y.Y)
	switch {
	case len(o.Stems) > plot.Colors:
		h.Y.Ticks, w.X.Ticks = everyFifth(h.Y.Ticks), everyFifth(w.X.Ticks)
	case rank > mostCurvesAlone:
		h.Y.Ticks, w.X.Ticks = o.stemTicks(), o.stemTicks()
		h.Y.Label, w.X.Label = "Components", "By stem and note"
	}
	scales := "Each template and each activation is scaled to its own peak."
	if o.Model.Combs != nil {
		scales = "Each template is scaled to its own peak, and the activations are on one scale."
	}
	above := min(90+40*rank, 410)
	return &plot.Figure{
		Title:    "Y ≈ WH",
		Subtitle: fmt.Sprintf("%s in %s. %s", Count(len(o.Components), "component"), Count(len(o.Stems), "stem"), scales),
		Keys:     o.keys(),
		Charts:   [][]*plot.Chart{{nil, h}, {w, y}},
		Widths:   []float64{min(0.14+0.025*rank, 0.42), 1},
		Heights:  []float64{above, 600},
		Height:   int(above) + 860,
	}
}

// activations shows H alone.
func (o *Overview) activations() *plot.Figure {
	rank := len(o.Components)
	f := plot.Single("Activations", o.activationChart(mostCurvesAlone))
	f.Subtitle = "The rows of H: how loud each component is over time, each scaled to its own peak."
	if o.Model.Combs != nil {
		f.Subtitle = "The rows of H: how loud each note is over time, all on one scale."
	}
	f.Keys, f.Height = o.keys(), 220+min(max(min(130*rank, 900), 17*rank), 2200)
	return f
}

// laneAxis puts the components at 1, 2, 3 and so on, in the overview's order.
func (o *Overview) laneAxis(label func(Component) string) plot.Axis {
	axis := plot.Axis{Label: "Component", Min: 0.5, Max: float64(len(o.Components)) + 0.5}
	for i, c := range o.Components {
		axis.Ticks = append(axis.Ticks, plot.Tick{Value: float64(i + 1), Label: label(c)})
	}
	return axis
}

func everyFifth(ticks []plot.Tick) []plot.Tick {
	return slices.DeleteFunc(ticks, func(t plot.Tick) bool { return int(t.Value)%5 != 0 })
}

// stemTicks names each stem in the middle of its components' lanes.
func (o *Overview) stemTicks() (ticks []plot.Tick) {
	first := 0
	for i, c := range o.Components {
		if i+1 == len(o.Components) || o.Components[i+1].Stem != c.Stem {
			ticks = append(ticks, plot.Tick{Value: float64(first+i)/2 + 1, Label: c.StemName})
			first = i + 1
		}
	}
	return ticks
}

// activationChart gives each activation a lane: curves from the top down like
// a list, stripes from the bottom up so that higher notes lie higher.
func (o *Overview) activationChart(mostCurves int) *plot.Chart {
	chart := &plot.Chart{X: TimeAxis(o.Time, 14), Y: o.laneAxis(Component.label)}
	if len(o.Components) > mostCurves {
		rows := nmf.NewMatrix(len(o.Components), len(o.Components[0].Activation))
		for i, c := range o.Components {
			for j, h := range c.Activation {
				rows.Col(j)[i] = h
			}
		}
		chart.Layers = []plot.Layer{plot.Heat{Data: rows, X: o.edges, Levels: plot.Span{Max: 1},
			RampAt: func(row, _ int) *plot.Ramp { return o.Components[row].ramp }}}
		return chart
	}
	chart.Y.Min, chart.Y.Max = chart.Y.Max, chart.Y.Min
	times := o.columnTimes(len(o.Components[0].Activation))
	for i, c := range o.Components {
		line := plot.Line{X: times, Y: widened(c.Activation), Color: c.Color, Width: 1.3, Fill: true, Base: float64(i) + 1.5}
		for j, h := range line.Y {
			line.Y[j] = line.Base - laneFill*h
		}
		chart.Layers = append(chart.Layers, line)
	}
	return chart
}

// columnTimes returns the centres of n columns.
func (o *Overview) columnTimes(n int) []float64 {
	times := make([]float64, n)
	for j := range times {
		times[j] = o.edges.Min + (float64(j)+0.5)/float64(n)*(o.edges.Max-o.edges.Min)
	}
	return times
}

// besideRange is the depth in dB of the templates beside the spectrogram.
const besideRange = 40

// templateChart gives each template an upright lane.
func (o *Overview) templateChart() *plot.Chart {
	number := func(c Component) string { return fmt.Sprint(c.Number) }
	chart := &plot.Chart{Title: "Templates W (dB)", X: o.laneAxis(number), Y: withoutNotes(o.hzAxis())}
	if len(o.Components) > mostCurvesBeside {
		columns := nmf.NewMatrix(bandCount, len(o.Components))
		for j, c := range o.Components {
			copy(columns.Col(j), c.Template)
		}
		chart.Layers = []plot.Layer{plot.Heat{Data: columns, Y: o.Hz, LogRows: true, Decibels: 20, Levels: plot.Span{Min: -besideRange},
			RampAt: func(_, col int) *plot.Ramp { return o.Components[col].ramp }}}
		return chart
	}
	hz := append(append([]float64{o.Hz.Min}, o.bands.centres()...), o.Hz.Max)
	for j, c := range o.Components {
		// The curve starts and ends on its lane's edge, which closes the shading there.
		edge := float64(j) + 0.5
		x := []float64{edge}
		for _, level := range Decibels(c.Template, besideRange) {
			x = append(x, edge+laneFill*(1+level/besideRange))
		}
		chart.Layers = append(chart.Layers, plot.Line{X: append(x, edge), Y: hz, Color: c.Color, Width: 1.3, Fill: true, Base: o.Hz.Min})
	}
	return chart
}

// Decibels returns the levels of magnitudes, none below -depth.
func Decibels(magnitudes []float32, depth float64) []float64 {
	levels := widened(magnitudes)
	for i, v := range levels {
		levels[i] = max(20*math.Log10(v), -depth)
	}
	return levels
}
