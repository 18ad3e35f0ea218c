package animate

import (
	"context"
	"io"
	"slices"

	"separate"
	"separate/cmd/separate/internal/figures"
	"separate/cmd/separate/internal/plot"
	"separate/matrix"
	"separate/nmf"
	"separate/sound"
)

// An Audio is the film of a recording: its spectrogram beside WH, above the
// templates and the activations.
type Audio struct {
	mix  sound.Source
	view *spectrogram
	film *Film
}

// NewAudio returns an empty film of the separation of a mix with these options.
func NewAudio(mix sound.Source, o separate.Options) *Audio {
	v := &spectrogram{lowest: 1 / float64(min(o.STFT.WithDefaults(mix.Format().Rate).Bins()-1, 400))}
	return &Audio{mix, v, NewFilm(v)}
}

// Record is to be called by the options' Progress.
func (a *Audio) Record(p separate.Progress) {
	if p.Step != nil {
		a.film.Record(p.Stage, *p.Step)
	}
}

// Write writes the film as a GIF that ends with the finished model. start is
// the time in the input file at which the mix begins.
func (a *Audio) Write(ctx context.Context, w io.Writer, m *separate.Model, start float64) error {
	y, err := a.pooledY(m)
	if err != nil {
		return err
	}
	v := a.view
	hz := plot.Span{Min: v.lowest * m.Hz(m.Bins()-1), Max: m.Hz(m.Bins() - 1)}
	time := plot.Span{Min: start, Max: start + m.Seconds(m.Frames())}
	v.rows = plot.Axis{Label: "Frequency (Hz)", Min: hz.Min, Max: hz.Max, Log: true, Ticks: figures.HzTicks()}
	v.cols = figures.TimeAxis(time, 6)
	v.y = plot.Heat{X: time, Y: hz, LogRows: true, Decibels: 20 / m.Power, Levels: plot.Span{Min: -70}, Bar: "Level (dB)"}
	if v.peak = slices.Max(y.Data); v.peak == 0 {
		v.peak = 1
	}
	v.y.Data = divided(y, v.peak)

	final := v.reduce(nmf.Factors{W: m.W, H: m.H, Lags: m.Lags})
	text := "The finished model"
	for _, stage := range m.Loss {
		if last := len(stage.Loss) - 1; last >= 0 {
			text = title(stage.Name+", finished", last, stage.Loss[last])
		}
	}
	return writeGIF(ctx, w, a.film.shots(frame{final, text}))
}

// pooledY returns Y in bands, each column the mean of at most four of its frames.
func (a *Audio) pooledY(m *separate.Model) (*nmf.Matrix, error) {
	bands, columns := a.view.bands(m.Bins()), evenRuns(m.Frames(), mostCols)
	pooled := nmf.NewMatrix(len(bands), len(columns))
	for j, r := range columns {
		frames := matrix.Spread(r.to-r.from, 4)
		for i := range frames {
			frames[i] += r.from
		}
		y, err := m.Y(a.mix, frames)
		if err != nil {
			return nil, err
		}
		copy(pooled.Col(j), poolCols(poolRows(y, bands, 0), []run{{0, y.Cols}}, 0).Data)
	}
	return pooled, nil
}

// A spectrogram is the view of a recording. Its board and peak are set once the
// model is known.
type spectrogram struct {
	board
	lowest float64 // frequency that is shown, as a share of the highest
	peak   float32 // of the pooled Y
}

// bands returns the picture's rows in a spectrum of so many bins. The recipe may choose that number.
func (v *spectrogram) bands(bins int) []run {
	return logRuns(v.lowest*float64(bins-1), float64(bins-1), mostRows)
}

func (v *spectrogram) reduce(f nmf.Factors) factors {
	return pool(f, v.bands(f.W.Rows/max(f.Lags, 1)), evenRuns(f.H.Cols, mostCols))
}

func (v *spectrogram) figure(f factors) *plot.Figure {
	f.wh = divided(f.wh, v.peak)
	return v.board.figure(f)
}

func divided(m *nmf.Matrix, by float32) *nmf.Matrix {
	m = m.Clone()
	for i := range m.Data {
		m.Data[i] /= by
	}
	return m
}
