package audiofile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"separate/sound"
	"separate/wavio"
)

// A decoder reads a compressed file into out: it calls start, then Write.
type decoder func(in *io.SectionReader, out *decoded) error

// decoded is the temporary WAV file that a decoder fills.
type decoded struct {
	ctx      context.Context
	temp     *tempFile
	writer   *wavio.Writer
	format   sound.Format
	length   int64
	place    int64 // the time reference, to be set before start
	warnings []string
	damage   damage
	repeats  []int64 // where data that came twice was left out
	err      error   // a failure that is no fault of the file's data
}

// start declares the samples, and the length that the file states, or 0. It
// discards whatever was written before.
func (d *decoded) start(f sound.Format, stated int64, e wavio.Encoding) error {
	if d.err = cmp.Or(checkLimits(f, stated), d.temp.empty()); d.err == nil {
		d.format, d.length, d.warnings, d.damage = f, 0, nil, damage{}
		d.writer, d.err = wavio.NewPlacedWriter(d.temp, f, wavio.UnknownLength, e, d.place)
	}
	return d.err
}

// Write implements sound.Writer.
func (d *decoded) Write(samples []float32) error {
	d.length += int64(len(samples) / d.format.Channels)
	if d.err = cmp.Or(d.ctx.Err(), checkLimits(d.format, d.length)); d.err != nil {
		return d.err
	}
	err := d.writer.Write(samples)
	d.err = d.temp.err
	return err
}

// writeSilence stands in for so many samples that are lost.
func (d *decoded) writeSilence(length int64) error {
	const block = 4096
	d.damage.add(d.length, length)
	d.err = checkLimits(d.format, length)
	err, zeros := d.err, make([]float32, block*d.format.Channels)
	for ; length > 0 && err == nil; length -= block {
		err = d.Write(zeros[:int(min(length, block))*d.format.Channels])
	}
	return err
}

// leaveOutRepeat notes that data comes here which has come before.
func (d *decoded) leaveOutRepeat() {
	if len(d.repeats) == 0 || d.repeats[len(d.repeats)-1] != d.length {
		d.repeats = append(d.repeats, d.length)
	}
}

func (d *decoded) seconds() float64 { return float64(d.length) / float64(d.format.Rate) }

// refuse returns an error that is no sign of damage.
func (d *decoded) refuse(format string, args ...any) error {
	d.err = fmt.Errorf(format, args...)
	return d.err
}

func (d *decoded) warnCutShort() {
	d.warnings = append(d.warnings, fmt.Sprintf("the file is cut short: it ends after %.2f s", d.seconds()))
}

// A damage is the stretches of a recording that are lost, and read as silence.
type damage struct {
	starts      []int64
	end, length int64
}

// add enters a stretch, after all earlier ones.
func (d *damage) add(at, length int64) {
	if d.starts == nil || at > d.end {
		d.starts = append(d.starts, at)
	}
	d.end, d.length = at+length, d.length+length
}

func (d *decoded) allWarnings() (warnings []string) {
	if d.damage.starts != nil {
		warnings = append(warnings, fmt.Sprintf("the file is damaged at %s: %.2f s in all are read as silence",
			d.times(d.damage.starts), float64(d.damage.length)/float64(d.format.Rate)))
	}
	if d.repeats != nil {
		warnings = append(warnings, fmt.Sprintf("the file is damaged at %s: data that belongs to an earlier time is left out", d.times(d.repeats)))
	}
	return append(warnings, d.warnings...)
}

// times spells the first few of some positions.
func (d *decoded) times(positions []int64) string {
	const listed = 5
	var times []string
	for _, at := range positions[:min(len(positions), listed)] {
		times = append(times, fmt.Sprintf("%.2f s", float64(at)/float64(d.format.Rate)))
	}
	if more := len(positions) - listed; more > 0 {
		times = append(times, fmt.Sprintf("and %d later places", more))
	}
	return strings.Join(times, ", ")
}

// decode makes what a decoder gives the source of samples.
func (f *File) decode(ctx context.Context, format string, run decoder, in *io.SectionReader) error {
	temp, err := f.opened.newTemp()
	if err != nil {
		return err
	}
	out := &decoded{ctx: ctx, temp: temp, place: id3Place(f.Bytes())}
	err = recovered(func() error { return run(in, out) })
	if _, isForeign := errors.AsType[foreign](err); isForeign || out.err != nil {
		return err
	}
	if err != nil {
		where := ""
		if out.length > 0 {
			where = fmt.Sprintf(" at %.2f s", out.seconds())
		}
		return fmt.Errorf("damaged %s file%s (%w); export or copy it again", format, where, err)
	}
	f.Warnings = out.allWarnings()
	return f.openWAV(temp.file, temp.size)
}

// recovered turns a panic of a decoding library into an error.
func recovered(run func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the decoder failed: %v", p)
		}
	}()
	return run()
}
