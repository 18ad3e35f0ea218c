package audiofile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"separate/sound"
	"separate/wavio"
)

// An Output is a kind of file to write. The zero value is 32-bit float WAV.
type Output struct {
	flac     bool
	encoding wavio.Encoding
}

// ParseOutput returns the output of a format, "wav" or "flac", with samples of
// 16, 24 or 32 bits. 0 bits stands for the most that the format has.
func ParseOutput(format string, bits int) (Output, error) {
	o := Output{flac: strings.EqualFold(format, "flac")}
	switch {
	case !o.flac && !strings.EqualFold(format, "wav"):
		return o, fmt.Errorf("stems cannot be written as %q; choose wav or flac", format)
	case bits == 16:
		o.encoding = wavio.Int16
	case bits == 24 || bits == 0 && o.flac:
		o.encoding = wavio.Int24
	case o.flac:
		return o, fmt.Errorf("FLAC cannot be written with %d bits; choose 16 or 24", bits)
	case bits != 0 && bits != 32:
		return o, fmt.Errorf("WAV cannot be written with %d bits; choose 16, 24 or 32 (float)", bits)
	}
	return o, nil
}

// String returns the format's name, as ParseOutput takes it.
func (o Output) String() string {
	if o.flac {
		return "flac"
	}
	return "wav"
}

// Ext returns the extension of a file, with its dot.
func (o Output) Ext() string { return "." + o.String() }

// Bits returns the size of a sample.
func (o Output) Bits() int { return o.encoding.Bits() }

// Check reports whether the output can hold a recording of that format.
func (o Output) Check(f sound.Format) error {
	if o.flac && f.Channels > flacMaxChannels {
		return fmt.Errorf("it has %d channels, and FLAC holds at most %d; write the stems as WAV", f.Channels, flacMaxChannels)
	}
	return checkLimits(f, 0)
}

// A Destination is a file being written, such as an *os.File.
type Destination interface {
	io.WriteSeeker
	io.Closer
}

// WriteAll writes one file for each name, with the format, length and time
// reference of mix.
// create opens an empty file, and render fills the writers, which are in the
// order of names and may be used concurrently with each other.
//
// If a sample of any file would clip, WriteAll calls create and render a second
// time and lowers every file by the same gain, so that they still add up to the
// mix times that gain. It returns the gain: 1, or a whole number of hundredths
// of a decibel below.
func WriteAll[D Destination](o Output, mix sound.Source, names []string,
	create func(name string) (D, error), render func([]sound.Writer) error,
) (gain float64, err error) {
	if err := o.Check(mix.Format()); err != nil {
		return 0, err
	}
	open := func(name string) (Destination, error) { return create(name) }
	peak, err := o.writeAll(mix, names, 1, open, render)
	if err != nil || peak == 0 {
		return 1, err
	}
	fullScale := 1 - math.Ldexp(2, 1-o.Bits()) // a step below the largest code, for the rounding of float32
	gain = math.Pow(10, math.Floor(2000*math.Log10(fullScale/float64(peak)))/2000)
	if peak, err = o.writeAll(mix, names, gain, open, render); peak != 0 {
		err = wavio.ErrClip
	}
	return gain, err
}

// writeAll returns the largest magnitude among the files that clipped, or 0.
func (o Output) writeAll(mix sound.Source, names []string, gain float64,
	create func(string) (Destination, error), render func([]sound.Writer) error,
) (peak float32, err error) {
	tracks := make([]track, len(names))
	writers := make([]sound.Writer, len(names))
	for i, name := range names {
		file, createErr := create(name)
		if createErr != nil {
			return 0, createErr
		}
		defer func() {
			if closeErr := file.Close(); err == nil {
				err = closeErr
			}
		}()
		tracks[i].gain, writers[i] = gain, &tracks[i]
		if tracks[i].encoder, err = o.newEncoder(file, mix); err != nil {
			return 0, err
		}
	}
	if err := render(writers); err != nil {
		return 0, err
	}
	for _, t := range tracks {
		if peak = max(peak, t.peak); t.peak == 0 && err == nil {
			err = t.encoder.Close()
		}
	}
	if math.IsNaN(float64(peak)) || math.IsInf(float64(peak), 0) {
		return 0, wavio.ErrNotFinite
	}
	return peak, err
}

type encoder interface {
	sound.Writer
	io.Closer
}

func (o Output) newEncoder(w io.WriteSeeker, mix sound.Source) (encoder, error) {
	if o.flac {
		return newFLACWriter(w, mix.Format(), o.encoding, sound.TimeReference(mix))
	}
	return wavio.NewPlacedWriter(w, mix.Format(), mix.Len(), o.encoding, sound.TimeReference(mix))
}

// A track passes samples to its encoder until one clips. From then on it only finds their peak.
type track struct {
	encoder encoder
	gain    float64
	scaled  []float32
	peak    float32
}

func (t *track) Write(samples []float32) error {
	if t.gain != 1 {
		t.scaled = t.scaled[:0]
		for _, x := range samples {
			t.scaled = append(t.scaled, float32(float64(x)*t.gain))
		}
		samples = t.scaled
	}
	if t.peak == 0 {
		if err := t.encoder.Write(samples); !errors.Is(err, wavio.ErrClip) {
			return err
		}
	}
	for _, x := range samples {
		t.peak = max(t.peak, x, -x)
	}
	return nil
}
