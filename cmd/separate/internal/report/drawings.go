package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strconv"

	"separate/cmd/separate/internal/figures"
	"separate/cmd/separate/internal/plot"
	"separate/internal/parallel"
)

// A tick is a label at a percentage of the way along an axis.
type tick struct {
	Percent float64
	Label   string
}

// placed returns the ticks that lie within a span.
func placed(ticks []plot.Tick, span plot.Span, log bool) (inside []tick) {
	for _, t := range ticks {
		if share := (plot.Axis{Min: span.Min, Max: span.Max, Log: log}).Position(t.Value); share >= 0 && share <= 1 {
			inside = append(inside, tick{math.Round(1e4*share) / 100, t.Label})
		}
	}
	return inside
}

// A curve is an SVG path through one point at each x from 0 to Last, closed
// along y = Height. cards.js reads the points back.
type curve struct {
	Path         string
	Last, Height int
}

// newCurve returns the curve through values from 0, at the bottom, to 1.
func newCurve(values []float64, height int) curve {
	path := []byte("M0," + strconv.Itoa(height) + "L")
	for x, v := range values {
		path = append(strconv.AppendInt(path, int64(x), 10), ',')
		path = append(strconv.AppendInt(path, int64(math.Round((1-v)*float64(height))), 10), ' ')
	}
	return curve{string(path) + "V" + strconv.Itoa(height), max(len(values)-1, 1), height}
}

// stepsPerDecibel is the resolution of a template's curve; cards.js has its inverse.
const stepsPerDecibel = 2

func templateCurve(c figures.Component) curve {
	levels := figures.Decibels(c.Template, figures.TemplateRange)
	for i := range levels {
		levels[i] = 1 + levels[i]/figures.TemplateRange
	}
	return newCurve(levels, stepsPerDecibel*figures.TemplateRange)
}

// activationPoints is the most points in an activation's curve.
const activationPoints = 350

func activationCurve(c figures.Component) curve {
	peaks := make([]float64, min(len(c.Activation), activationPoints))
	for i := range peaks {
		n := len(c.Activation)
		peaks[i] = float64(slices.Max(c.Activation[i*n/len(peaks) : (i+1)*n/len(peaks)]))
	}
	return newCurve(peaks, 60)
}

// layers returns the player's spectrogram as images to lay over each other: one
// for each stem, or the mix alone where stems would have to share colours.
func layers(o *figures.Overview) ([]template.URL, error) {
	stems := o.Stems
	if len(stems) > plot.Colors {
		stems = []figures.Stem{{Color: plot.Gray, Spectrogram: o.Y}}
	}
	urls := make([]template.URL, len(stems))
	return urls, parallel.For(len(stems), func(i int) error {
		var file bytes.Buffer
		err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, layer(stems[i]))
		urls[i] = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes()))
		return err
	})
}

// A layer has so many shades, over so many dB below the mix's peak.
const layerShades, layerRange = 32, 70

// leadingShare is the share of the mix below which a stem fades, so that the
// stem on top does not hide a stronger one below.
const leadingShare = 0.6

// layer draws a stem's spectrogram. The mix has no mask.
func layer(s figures.Stem) image.Image {
	m, shades := s.Spectrogram, make(color.Palette, layerShades)
	for i := range shades {
		t := float64(i) / (layerShades - 1)
		c := plot.Blend(s.Color, color.RGBA{}, 0.5*t*t*t)
		shades[i] = color.NRGBA{R: c.R, G: c.G, B: c.B, A: uint8(255 * min(1.25*t, 1))}
	}
	img := image.NewPaletted(image.Rect(0, 0, m.Cols, m.Rows), shades)
	for x := range m.Cols {
		for band, level := range figures.Decibels(m.Col(x), layerRange) {
			shade := min(1+level/layerRange, 1)
			if s.Mask != nil {
				lead := min(s.Mask.At(band, x)/leadingShare, 1)
				shade *= lead * lead
			}
			img.SetColorIndex(x, m.Rows-1-band, uint8(shade*(layerShades-1)))
		}
	}
	return img
}
