package figures

import (
	"fmt"
	"slices"

	"separate"
	"separate/cmd/separate/internal/plot"
	"separate/nmf"
)

// A Picture is a figure with the name of its file, less the extension.
type Picture struct {
	Name   string
	Figure *plot.Figure
}

// Pictures returns the pictures that apply to the model. They may be written concurrently.
func (o *Overview) Pictures() (pictures []Picture) {
	for _, p := range []Picture{
		{"factorisation", o.factorisation()},
		{"templates", o.templates()},
		{"activations", o.activations()},
		{"piano-roll", o.pianoRoll()},
		{"approximation", o.approximation()},
		{"stems", o.stems()},
		{"gains", o.gains()},
		{"loss", o.loss()},
	} {
		if p.Figure != nil {
			pictures = append(pictures, p)
		}
	}
	return pictures
}

// LetteredFor returns the overview with a number in place of each stem's name that pictures
// of a format cannot show. It lists those stems, as in "stem 2 is …".
func (o *Overview) LetteredFor(format plot.Format) (_ *Overview, numbered []string) {
	lettered := *o
	lettered.Stems, lettered.Components = slices.Clone(o.Stems), slices.Clone(o.Components)
	for i, s := range o.Stems {
		if !format.Shows(s.Name) {
			lettered.Stems[i].Name = fmt.Sprint("stem ", i+1)
			numbered = append(numbered, lettered.Stems[i].Name+" is "+s.Name)
		}
	}
	for i, c := range o.Components {
		if c.Stem != separate.Dropped {
			lettered.Components[i].StemName = lettered.Stems[c.Stem].Name
		}
	}
	return &lettered, numbered
}

// The levels that pictures show, in dB below the peak.
const (
	spectrogramRange = 80
	// TemplateRange is also the depth of the report's templates.
	TemplateRange = 60
)

// spectrogram returns a chart of magnitudes in the overview's bands, relative to the mix's peak.
func (o *Overview) spectrogram(title string, m *nmf.Matrix, ramp *plot.Ramp, bar string) *plot.Chart {
	return o.bandChart(title, plot.Heat{Data: m, Decibels: 20, Levels: plot.Span{Min: -spectrogramRange}, Ramp: ramp, Bar: bar})
}

// bandChart returns a chart of a matrix of bands × time.
func (o *Overview) bandChart(title string, heat plot.Heat) *plot.Chart {
	heat.X, heat.Y, heat.LogRows = o.edges, o.Hz, true
	return &plot.Chart{Title: title, X: TimeAxis(o.Time, 14), Y: o.hzAxis(), Layers: []plot.Layer{heat}}
}

// keys returns the legend of the stems' colours, unless they repeat.
func (o *Overview) keys() (keys []plot.Key) {
	if len(o.Stems) > plot.Colors {
		return nil
	}
	for _, s := range o.Stems {
		keys = append(keys, plot.Key{Name: s.title(), Color: s.Color})
	}
	if last := o.Components[len(o.Components)-1]; last.Stem < 0 {
		keys = append(keys, plot.Key{Name: last.StemName, Color: last.Color})
	}
	return keys
}

// Percent writes a share from 0 to 1.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.0005:
		return "<0.1%"
	case share < 0.1:
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Count writes a number of things: "1 stem", "2 stems".
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func widened(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}
