package figures

import (
	"fmt"
	"slices"

	"separate/cmd/separate/internal/plot"
)

// loss gives each fit a chart, since their losses measure different matrices.
func (o *Overview) loss() *plot.Figure {
	var charts []*plot.Chart
	for _, stage := range o.Model.Loss {
		if len(stage.Loss) == 0 {
			continue
		}
		chart := LossChart("Divergence", stage.Loss)
		chart.Title = fmt.Sprintf("%s: ends at %.5g", stage.Name, stage.Loss[len(stage.Loss)-1])
		charts = append(charts, chart)
	}
	if charts == nil {
		return nil
	}
	rows := slices.Collect(slices.Chunk(charts, 3))
	return &plot.Figure{
		Title:    "Loss",
		Subtitle: "The divergence of WH from Y after each iteration, on a log scale.",
		Charts:   rows,
		Width:    min(800+400*len(charts), 1600),
		Height:   300 + 350*len(rows),
	}
}

// LossChart shows the loss at the start and after each iteration.
func LossChart(label string, loss []float64) *plot.Chart {
	return &plot.Chart{
		X:      plot.Axis{Label: "Iteration", Whole: true},
		Y:      plot.Axis{Label: label, Log: slices.Min(loss) > 0},
		Layers: []plot.Layer{plot.Line{Y: loss, Color: plot.Gray, Dots: len(loss) <= 40}},
	}
}
