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
		charts = append(charts, &plot.Chart{
			Title:  fmt.Sprintf("%s: ends at %.5g", stage.Name, stage.Loss[len(stage.Loss)-1]),
			X:      plot.Axis{Label: "Iteration", Whole: true},
			Y:      plot.Axis{Label: "Divergence", Log: slices.Min(stage.Loss) > 0},
			Layers: []plot.Layer{plot.Line{Y: stage.Loss, Color: plot.Gray, Dots: len(stage.Loss) <= 40}},
		})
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
