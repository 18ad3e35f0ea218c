package audiofile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"separate/internal/parallel"
	"separate/sound"
	"separate/wavio"
)

// A Destination is a file being written, such as an *os.File.
type Destination interface {
	io.WriteSeeker
	io.Closer
}

// A Track is a file to write.
type Track struct {
	Name      string
	Tags      sound.Tags // a WAV file has no place for the cover
	Semitones int        // by which ffmpeg moves the pitch, at the same tempo
}

// WriteAll is WriteTracks for files that have only a name.
func WriteAll[D Destination](o Output, mix sound.Source, names []string,
	create func(name string) (D, error), render func([]sound.Writer) error,
) (gain float64, err error) {
	tracks := make([]Track, len(names))
	for i, name := range names {
		tracks[i].Name = name
	}
	return WriteTracks(context.Background(), o, mix, tracks, create, render)
}

// WriteTracks writes one file for each track, with the format, length and time
// reference of mix. create opens an empty file, and render fills the writers,
// which are in the order of the tracks and may be used concurrently with each other.
//
// If a sample of any file would clip, WriteTracks calls create and render a second
// time and lowers every file by the same gain, so that they still add up to the
// mix times that gain. It returns the gain: 1, or a whole number of hundredths
// of a decibel below.
func WriteTracks[D Destination](ctx context.Context, o Output, mix sound.Source, tracks []Track,
	create func(name string) (D, error), render func([]sound.Writer) error,
) (gain float64, err error) {
	if err := o.Check(mix.Format()); err != nil {
		return 0, err
	}
	w := writing{o, mix, tracks, func(name string) (Destination, error) { return create(name) }, render}
	peak, err := w.at(ctx, 1)
	if err != nil || peak == 0 {
		return 1, err
	}
	fullScale := 1 - math.Ldexp(2, 1-o.encoding.Bits()) // a step below the largest code, for the rounding of float32
	gain = math.Pow(10, math.Floor(2000*math.Log10(fullScale/float64(peak)))/2000)
	if peak, err = w.at(ctx, gain); peak != 0 {
		err = wavio.ErrClip
	}
	return gain, err
}

// A writing is the arguments of WriteTracks.
type writing struct {
	output Output
	mix    sound.Source
	tracks []Track
	create func(name string) (Destination, error)
	render func([]sound.Writer) error
}

// at writes every file at a gain. It returns the largest magnitude among those that clipped, or 0.
func (w writing) at(ctx context.Context, gain float64) (peak float32, err error) {
	var opened closers
	defer func() { err = cmp.Or(ctx.Err(), err, opened.close()) }()
	gates := make([]gate, len(w.tracks))
	writers := make([]sound.Writer, len(w.tracks))
	var transposers []*transposer
	for i, t := range w.tracks {
		gates[i].gain = gain
		if gates[i].encoder, err = w.newEncoder(ctx, t, &opened); err != nil {
			return 0, err
		}
		writers[i] = &gates[i]
		if t.Semitones == 0 {
			continue
		}
		moved, err := newTransposer(&gates[i], w.mix, t.Semitones, &opened)
		if err != nil {
			return 0, err
		}
		writers[i], transposers = moved, append(transposers, moved)
	}
	if err := w.render(writers); err != nil {
		return 0, err
	}
	if err := parallel.For(len(transposers), func(i int) error { return transposers[i].flush(ctx) }); err != nil {
		return 0, err
	}
	for _, g := range gates {
		peak = max(peak, g.peak)
	}
	switch {
	case math.IsNaN(float64(peak)) || math.IsInf(float64(peak), 0):
		return 0, wavio.ErrNotFinite
	case peak > 0:
		return peak, nil
	}
	return 0, parallel.For(len(gates), func(i int) error { return gates[i].encoder.Close() })
}

type encoder interface {
	sound.Writer
	io.Closer
}

// newEncoder creates a track's file. It adds to opened all that must be closed in any case.
func (w writing) newEncoder(ctx context.Context, t Track, opened *closers) (encoder, error) {
	file, err := w.create(t.Name)
	if err != nil {
		return nil, err
	}
	*opened = append(*opened, file)
	o, place := w.output, sound.TimeReference(w.mix)
	switch o.format {
	case wavFormat:
		return wavio.NewTaggedWriter(file, w.mix.Format(), w.mix.Len(), o.encoding, place, t.Tags)
	case flacFormat:
		return newFLACWriter(file, w.mix.Format(), o.encoding, place, t.Tags)
	}
	return newLossyWriter(ctx, file, o, w.mix, t.Tags, opened)
}

// A gate passes samples to its encoder until one clips. From then on it only finds their peak.
type gate struct {
	encoder encoder
	gain    float64
	scaled  []float32
	peak    float32
}

func (g *gate) Write(samples []float32) error {
	if g.gain != 1 {
		g.scaled = g.scaled[:0]
		for _, x := range samples {
			g.scaled = append(g.scaled, float32(float64(x)*g.gain))
		}
		samples = g.scaled
	}
	if g.peak == 0 {
		if err := g.encoder.Write(samples); !errors.Is(err, wavio.ErrClip) {
			return err
		}
	}
	for _, x := range samples {
		g.peak = max(g.peak, x, -x)
	}
	return nil
}
