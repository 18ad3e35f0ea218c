package figures

import (
	"fmt"

	"separate/cmd/separate/internal/plot"
	"separate/internal/kernel"
)

// gains shows how a tensor's components are spread over the channels: a bar chart for each.
func (o *Overview) gains() *plot.Figure {
	gains := o.Model.Gains
	if gains == nil {
		return nil
	}
	charts := make([]*plot.Chart, gains.Rows)
	for channel := range charts {
		chart := &plot.Chart{Title: fmt.Sprint("Channel ", channel+1), X: o.laneAxis(Component.label), Y: plot.Axis{Label: "Share", Max: 1}}
		for i, c := range o.Components {
			column := gains.Col(c.Number - 1)
			share := float64(column[channel] / kernel.Sum(column))
			left, right := float64(i+1)-0.35, float64(i+1)+0.35
			chart.Layers = append(chart.Layers,
				plot.Line{X: []float64{left, left, right, right}, Y: []float64{0, share, share, 0}, Color: c.Color, Fill: true})
		}
		charts[channel] = chart
	}
	return &plot.Figure{
		Title:    "Channel gains",
		Subtitle: "The share of each component that sounds in each channel.",
		Keys:     o.keys(),
		Charts:   tile(charts, 1),
		Height:   200 + max(130*len(charts), 500),
	}
}
