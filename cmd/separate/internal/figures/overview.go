// Package figures draws a mix and its model.
//
// All pictures, and the report, are made from one Overview, which has about as
// many values as a picture has pixels, however long the recording is.
package figures

import (
	"context"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"separate"
	"separate/cmd/separate/internal/plot"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/nmf"
	"separate/record"
	"separate/score"
	"separate/sound"
)

// An Overview is a mix and its model at the resolution of a picture. Its
// spectra are magnitudes, whatever the model's power, in bands that are evenly
// spaced in log Hz. Its spectrograms are bands × columns, with Y's peak at 1.
type Overview struct {
	Mix   sound.Source
	Model *separate.Model
	Time  plot.Span // in seconds of the input file
	Hz    plot.Span

	Y          *nmf.Matrix
	Stems      []Stem
	Components []Component // by stem, then from low to high; the dropped come last
	Notes      *score.Score
	Signature  string // the tempo, the metre and the key, in words

	wh    *nmf.Matrix
	bands *bands
	edges plot.Span // the times at which the first column starts and the last ends
}

// A Stem is the overview of one stem.
type Stem struct {
	Name        string
	Instrument  separate.Sound // unless the name says it
	Color       color.RGBA
	Share       float64 // of the energy
	Spectrogram *nmf.Matrix
	Mask        *nmf.Matrix // its share of the mix in each cell; 0 in silence

	ramp *plot.Ramp
}

// title returns the stem's name, and what it is.
func (s Stem) title() string {
	if s.Instrument == "" {
		return s.Name
	}
	return fmt.Sprintf("%s (%s)", s.Name, s.Instrument)
}

// A Component is the overview of one component.
type Component struct {
	separate.Component
	Number     int // from 1
	StemName   string
	Color      color.RGBA
	Template   []float32 // the peak in each band, over all lags; at most 1
	Activation []float32 // the peak in each column; at most 1

	ramp *plot.Ramp
}

func (c Component) label() string {
	if c.Pitched || c.Name() != c.Note {
		return fmt.Sprintf("%d · %s", c.Number, c.Name())
	}
	return fmt.Sprint(c.Number)
}

// mostColumns is the width of an overview.
const mostColumns = 1400

// NewOverview reduces a mix and its model. The colours and the shares are those of the model's record.
func NewOverview(ctx context.Context, mix sound.Source, m *separate.Model, run *record.Run) (*Overview, error) {
	o, start := &Overview{Mix: mix, Model: m, Notes: m.Notes(), Signature: run.Signature(), bands: newBands(m.Bins(), m.Hz(1))}, run.Input.Start()
	o.Hz, o.Time = o.bands.hz, plot.Span{Min: start, Max: start + max(sound.Seconds(mix), 1/float64(m.Rate))}
	o.edges = plot.Span{Min: start - m.Seconds(1)/2, Max: start + m.Seconds(m.Frames()) - m.Seconds(1)/2}
	for i, number := range record.Colors(run.Stems) {
		s := run.Stems[i]
		if strings.EqualFold(s.Name, s.Instrument) {
			s.Instrument = ""
		}
		o.Stems = append(o.Stems, Stem{Name: s.Name, Instrument: separate.Sound(s.Instrument), Share: s.Share, Color: plot.Color(number), ramp: plot.Tint(plot.Color(number))})
	}
	o.addComponents(run.Components)
	if err := o.addSpectrograms(ctx); err != nil {
		return nil, err
	}
	return o, nil
}

func (o *Overview) addComponents(recorded []record.Component) {
	m := o.Model
	activations := peakColumns(m.H, mostColumns).Transposed()
	mask.Raise(activations.Data, 1/m.Power)
	scaleActivations(activations, m)
	dropped := Stem{Name: "dropped", Color: plot.Gray, ramp: plot.Tint(plot.Gray)}
	for i, description := range m.Describe() {
		stem := dropped
		if description.Share = recorded[i].Share; description.Stem != separate.Dropped {
			stem = o.Stems[description.Stem]
		}
		c := Component{
			Component: description, Number: i + 1, StemName: stem.Name, Color: stem.Color, ramp: stem.ramp,
			Template: make([]float32, bandCount), Activation: activations.Col(i),
		}
		o.bands.pool(c.Template, m.Template(i), peak)
		mask.Raise(c.Template, 1/m.Power)
		normalise(c.Template)
		o.Components = append(o.Components, c)
	}
	slices.SortStableFunc(o.Components, func(a, b Component) int { return slices.Compare(a.sortKey(), b.sortKey()) })
}

// scaleActivations brings the peak of each activation to 1. Those of combs are a piano roll, in
// which a note that is not played must stay low, so they get one scale for their amplitudes.
func scaleActivations(activations *nmf.Matrix, m *separate.Model) {
	if m.Combs == nil {
		for c := range activations.Cols {
			normalise(activations.Col(c))
		}
		return
	}
	for c := range activations.Cols {
		template := m.Template(c)
		mask.Raise(template, 1/m.Power)
		kernel.Scale(activations.Col(c), activations.Col(c), float32(math.Sqrt(kernel.Dot64(template, template))))
	}
	normalise(activations.Data)
}

// sortKey orders by stem, with the notes before the unpitched, each from low to high.
func (c Component) sortKey() []float64 {
	stem := float64(c.Stem)
	if c.Stem == separate.Dropped {
		stem = math.Inf(1)
	}
	if c.Pitched {
		return []float64{stem, 0, c.Pitch}
	}
	return []float64{stem, 1, c.Pitch}
}
