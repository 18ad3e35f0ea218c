package figures

import (
	"fmt"
	"math"

	"separate/cmd/separate/internal/plot"
	"separate/nmf"
)

// differenceRange is the greatest difference shown, in dB.
const differenceRange = 15

// approximation shows Y, WH and where they differ.
func (o *Overview) approximation() *plot.Figure {
	// Both have the pictures' floor added, so that differences too quiet to show in them do not show here.
	floor := float32(math.Pow(10, -spectrogramRange/20))
	excess := nmf.NewMatrix(o.Y.Rows, o.Y.Cols)
	for i, y := range o.Y.Data {
		excess.Data[i] = float32(20 * math.Log10(float64((y+floor)/(o.wh.Data[i]+floor))))
	}
	difference := plot.Heat{Data: excess, Mean: true, Levels: plot.Span{Min: -differenceRange, Max: differenceRange}, Ramp: plot.Diverging, Bar: "Difference (dB)"}
	return &plot.Figure{
		Title: "The spectrogram and its approximation",
		Charts: tile([]*plot.Chart{
			o.spectrogram("Y, the mix", o.Y, plot.Magma, "Level (dB)"),
			o.spectrogram(fmt.Sprintf("WH, at rank %d", len(o.Components)), o.wh, plot.Magma, "Level (dB)"),
			o.bandChart("Y − WH in dB: red where the model has too little, blue where it has too much", difference),
		}, 1),
		Height: 1200,
	}
}

// stems shows each stem's spectrogram beside its mask.
func (o *Overview) stems() *plot.Figure {
	pairs := min(parts(len(o.Stems), detailedStems), 4) // in a row
	f := &plot.Figure{Title: "Stems and masks", Subtitle: "A mask is the share of the mix that goes to a stem."}
	levelBar, shareBar, rowHeight := "Level (dB)", "Share", min(max(900/len(o.Stems), 230), 500)
	if pairs > 1 {
		f.Subtitle += fmt.Sprintf(" From white to dark: −%d to 0 dB, and 0 to 1.", spectrogramRange)
		levelBar, shareBar, rowHeight, f.FontSize = "", "", 120+80/pairs, 14
	}
	var charts []*plot.Chart
	for _, s := range o.Stems {
		charts = append(charts,
			o.spectrogram(s.title(), s.Spectrogram, s.ramp, levelBar),
			o.bandChart("Mask of "+s.Name, plot.Heat{Data: s.Mask, Mean: true, Levels: plot.Span{Max: 1}, Ramp: s.ramp, Bar: shareBar}))
	}
	for _, c := range charts {
		c.X = TimeAxis(o.Time, 2+6/pairs)
		if pairs > 1 {
			c.Y.Label = "Hz"
		}
	}
	f.Charts = tile(charts, 2*pairs)
	f.Height = 170 + rowHeight*len(f.Charts)
	return f
}
