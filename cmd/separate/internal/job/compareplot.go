package job

import (
	"fmt"
	"slices"

	"separate/cmd/separate/internal/plot"
)

// comparisonFigure draws the measures against the rank, and below them each
// divergence's falling loss. The trials come divergence by divergence.
func comparisonFigure(name string, trials [][]Trial) *plot.Figure {
	charts := []*plot.Chart{
		measureChart("Loud bins: higher is better", "SNR of WH (dB)", trials, func(t Trial) float64 { return t.SNR }),
		measureChart("All bins alike: lower is better", "log distance (dB)", trials, func(t Trial) float64 { return t.LogDistance }),
	}
	if trials[0][0].Gain != nil {
		charts = append(charts, measureChart("Separation: higher is better", "SI-SDR gain (dB)", trials, func(t Trial) float64 { return *t.Gain }))
	}
	for _, row := range trials {
		charts = append(charts, lossChart(row))
	}
	if len(charts)%2 == 1 {
		charts = append(charts, nil)
	}
	return &plot.Figure{
		Title: "How well WH fits Y", Subtitle: name,
		Charts: slices.Collect(slices.Chunk(charts, 2)), Height: 100 + 225*len(charts),
	}
}

func measureChart(title, label string, trials [][]Trial, measure func(Trial) float64) *plot.Chart {
	first, last := float64(trials[0][0].Rank), float64(trials[0][len(trials[0])-1].Rank)
	c := &plot.Chart{
		Title: title,
		X:     plot.Axis{Label: "rank", Log: true, Min: first / 1.15, Max: last * 1.15},
		Y:     plot.Axis{Label: label},
	}
	for _, t := range trials[0] {
		c.X.Ticks = append(c.X.Ticks, plot.Tick{Value: float64(t.Rank), Label: fmt.Sprint(t.Rank)})
	}
	for _, row := range trials {
		line := plot.Line{Name: row[0].Divergence.String(), Dots: true}
		for _, t := range row {
			line.X, line.Y = append(line.X, float64(t.Rank)), append(line.Y, measure(t))
		}
		c.Layers = append(c.Layers, line)
	}
	return c
}

func lossChart(trials []Trial) *plot.Chart {
	c := &plot.Chart{
		Title: "Loss: " + trials[0].Divergence.String(),
		X:     plot.Axis{Label: "iteration", Whole: true},
		Y:     plot.Axis{Label: "loss", Log: true},
	}
	for i, t := range trials {
		// Ranks are ordered, so they take a ramp and leave the palette to the divergences.
		shade := plot.Magma.At(0.75 * float64(len(trials)-1-i) / float64(max(len(trials)-1, 1)))
		line := plot.Line{Name: fmt.Sprint("rank ", t.Rank), Color: shade}
		// The start's loss is so high that it would flatten the rest.
		for iteration := min(1, t.Iterations); iteration <= t.Iterations; iteration++ {
			line.X, line.Y = append(line.X, float64(iteration)), append(line.Y, t.curve[iteration])
		}
		c.Layers = append(c.Layers, line)
	}
	return c
}
