package figures

import (
	"fmt"
	"math"

	"separate/cmd/separate/internal/plot"
	"separate/internal/mask"
)

// templates gives each template a chart of its own.
func (o *Overview) templates() *plot.Figure {
	rank := len(o.Components)
	f := &plot.Figure{Title: "Templates", Subtitle: "The columns of W: the spectrum of each component, in dB below its own peak.", Keys: o.keys()}
	chart, across := o.spectrumChart, min(int(math.Ceil(math.Sqrt(float64(rank)/4))), 8)
	if o.Model.Lags > 1 {
		chart, across = o.lagChart, min(rank, 4+rank/16, 10)
		f.Subtitle = fmt.Sprintf("The columns of W: each component lasts %d frames. White is %d dB below its peak.", o.Model.Lags, TemplateRange)
	}
	charts := make([]*plot.Chart, rank)
	for i, c := range o.Components {
		charts[i] = chart(c)
		charts[i].Title = fmt.Sprintf("%d · %s · %s", c.Number, c.Name(), c.StemName)
	}
	f.Charts = tile(charts, across)
	rowHeight := 240
	switch {
	case o.Model.Lags > 1:
		rowHeight = max(600/len(f.Charts), 260)
	case across > 2:
		rowHeight, f.FontSize = 95, 14
	case across > 1:
		rowHeight = 160
	}
	f.Height = 220 + rowHeight*len(f.Charts)
	return f
}

func (o *Overview) spectrumChart(c Component) *plot.Chart {
	return &plot.Chart{
		X: o.hzAxis(),
		Y: plot.Axis{Label: "dB", Min: -TemplateRange, Max: 3, Ticks: []plot.Tick{{Value: 0, Label: "0"}, {Value: -40, Label: "−40"}, {Value: -20, Label: "−20"}}},
		Layers: []plot.Layer{plot.Line{X: o.bands.centres(), Y: Decibels(c.Template, TemplateRange),
			Color: c.Color, Width: 1.4, Fill: true, Base: -TemplateRange}},
	}
}

// lagChart shows a template that lasts several frames as a small spectrogram.
func (o *Overview) lagChart(c Component) *plot.Chart {
	m, pooled := o.Model, o.TemplateLags(c.Number-1)
	normalise(pooled.Data)
	mask.Raise(pooled.Data, 1/m.Power)
	step := 1000 * m.Seconds(1)
	return &plot.Chart{X: plot.Axis{Label: "Lag (ms)"}, Y: o.hzAxis(), Layers: []plot.Layer{plot.Heat{
		Data: pooled, X: plot.Span{Min: -step / 2, Max: step * (float64(m.Lags) - 0.5)}, Y: o.Hz, LogRows: true,
		Decibels: 20, Levels: plot.Span{Min: -TemplateRange}, Ramp: c.ramp,
	}}}
}
