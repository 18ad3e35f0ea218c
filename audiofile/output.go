package audiofile

import (
	"context"
	"fmt"
	"strings"

	"separate/sound"
	"separate/wavio"
)

// An Output is a kind of file to write. The zero value is 32-bit float WAV.
type Output struct {
	format   outputFormat
	encoding wavio.Encoding // of a lossy format, what its encoder is given
}

type outputFormat int

const (
	wavFormat outputFormat = iota
	flacFormat
	mp3Format
	m4aFormat
	opusFormat
)

// OutputFormats returns the names that ParseOutput takes.
func OutputFormats() []string { return []string{"wav", "flac", "mp3", "m4a", "opus"} }

// ParseOutput returns the output of a format. WAV has samples of 16, 24 or 32 bits,
// and FLAC of 16 or 24; 0 bits stands for the most. The lossy formats take only 0.
func ParseOutput(format string, bits int) (Output, error) {
	for i, name := range OutputFormats() {
		if strings.EqualFold(format, name) {
			return Output{format: outputFormat(i)}.withBits(bits)
		}
	}
	return Output{}, fmt.Errorf("stems cannot be written as %q; choose one of %s", format, strings.Join(OutputFormats(), ", "))
}

func (o Output) withBits(bits int) (Output, error) {
	switch {
	case o.Lossy() && bits != 0:
		return o, fmt.Errorf("%s has no number of bits; leave that out, or choose wav or flac", o)
	case bits == 16:
		o.encoding = wavio.Int16
	case bits == 24 || bits == 0 && o.format != wavFormat:
		o.encoding = wavio.Int24
	case o.format == flacFormat:
		return o, fmt.Errorf("FLAC cannot be written with %d bits; choose 16 or 24", bits)
	case bits != 0 && bits != 32:
		return o, fmt.Errorf("WAV cannot be written with %d bits; choose 16, 24 or 32 (float)", bits)
	}
	return o, nil
}

// String returns the format's name, as ParseOutput takes it.
func (o Output) String() string { return OutputFormats()[o.format] }

// Ext returns the extension of a file, with its dot.
func (o Output) Ext() string { return "." + o.String() }

// Lossy reports whether the format is MP3, M4A or Opus, which ffmpeg writes.
func (o Output) Lossy() bool { return o.format >= mp3Format }

// Bits returns the size of a sample, or 0 for a lossy format.
func (o Output) Bits() int {
	if o.Lossy() {
		return 0
	}
	return o.encoding.Bits()
}

// Check reports whether the output can hold a recording of that format.
func (o Output) Check(f sound.Format) error {
	switch {
	case o.format == flacFormat && f.Channels > flacMaxChannels:
		return fmt.Errorf("it has %d channels, and FLAC holds at most %d; write the stems as WAV", f.Channels, flacMaxChannels)
	case o.Lossy() && f.Channels > 2:
		return fmt.Errorf("it has %d channels, and %s is written only in mono and stereo; write the stems as WAV or FLAC", f.Channels, o)
	}
	return checkLimits(f, 0)
}

// CheckEncoder reports whether this machine has what it takes to write the format.
func (o Output) CheckEncoder(ctx context.Context) error {
	switch codec := lossyCodecs[o.format]; {
	case !o.Lossy():
	case !hasFFmpeg():
		return fmt.Errorf("writing %s needs ffmpeg, which is not on PATH; install ffmpeg, or choose wav or flac", o)
	case !ffmpegHasEncoder(ctx, codec.encoder):
		return fmt.Errorf("writing %s needs an ffmpeg with %s, and the one on PATH lacks it; install another, or choose another format", o, codec.encoder)
	}
	return nil
}
