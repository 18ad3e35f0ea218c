package audiofile

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"separate/sound"
	"separate/wavio"
)

// decoderDelay is the samples by which every Layer III decoder's output is late.
const decoderDelay = 529

// An mp3Survey is what the headers of all frames say.
type mp3Survey struct {
	mp3Summary
	format    sound.Format
	found     int64 // frames of sound
	length    int64 // their samples in each channel
	gaps      int
	largest   int  // bytes of a frame
	misjudged bool // package mp3 gets the size of some frame wrong
}

// maxHeadroom is the most bits by which an MP3 may exceed full scale.
const maxHeadroom = 3

var errNoHeadroom = errors.New("the samples reach full scale")

// decodeMP3 decodes again, 6 dB lower inside the decoder, for as long as its 16
// bits clip: a loud master exceeds full scale once it is encoded.
func decodeMP3(in *io.SectionReader, out *decoded) error {
	survey, err := surveyMP3(in)
	if err != nil {
		return err
	}
	for headroom := 0; ; headroom++ {
		if err := survey.decode(in, out, headroom); !errors.Is(err, errNoHeadroom) {
			return err
		}
	}
}

func (s mp3Survey) decode(in *io.SectionReader, out *decoded, headroom int) error {
	from, to := s.span()
	encoding := wavio.Int16
	if headroom > 0 {
		encoding = wavio.Float32
	}
	if err := out.start(s.format, to-from, encoding); err != nil {
		return err
	}
	var at int64 // values of all channels decoded so far
	var failed int
	from, to = from*int64(s.format.Channels), to*int64(s.format.Channels)
	q := mp3Queue{fresh: mp3Decoder{channels: s.format.Channels, repack: s.misjudged, headroom: headroom}}
	q.deliver = func(d *mp3Decoder) error {
		if d.clipped && headroom < maxHeadroom {
			return errNoHeadroom
		}
		n := int64(len(d.samples))
		first, last := min(max(from-at, 0), n), min(max(to-at, 0), n)
		at, failed = at+n, failed+d.failed
		return out.Write(d.samples[first:last])
	}
	_, err := eachMP3Frame(in, func(h mp3Header, frame []byte) error {
		if _, isSummary := parseMP3Summary(h, frame); isSummary {
			return nil
		}
		return q.add(h, frame)
	})
	if err == nil {
		err = q.flush()
	}
	if s.found < s.frames && s.gaps == 0 {
		out.warnCutShort()
	}
	if s.gaps > 0 || failed > 0 {
		out.warnings = append(out.warnings, fmt.Sprintf(
			"the file is damaged: %d gaps between frames were skipped, and %d frames are read as silence", s.gaps, failed))
	}
	return err
}

func eachMP3Frame(in *io.SectionReader, visit func(mp3Header, []byte) error) (gaps int, err error) {
	s := mp3Scanner{r: bufio.NewReaderSize(io.NewSectionReader(in, 0, in.Size()), 64<<10)}
	for {
		h, frame, err := s.next()
		if errors.Is(err, io.EOF) {
			return s.gaps, nil
		}
		if err == nil {
			err = visit(h, frame)
		}
		if err != nil {
			return s.gaps, err
		}
	}
}

func surveyMP3(in *io.SectionReader) (s mp3Survey, err error) {
	s.gaps, err = eachMP3Frame(in, func(h mp3Header, frame []byte) error {
		if summary, ok := parseMP3Summary(h, frame); ok {
			if s.found == 0 {
				s.mp3Summary = summary
			}
			return nil
		}
		switch {
		case s.found > 0 && h.rate() != s.format.Rate:
			return foreign("MP3 whose sample rate changes")
		case h.version() == mpeg25:
			return foreign("MP3 below 16 kHz")
		}
		s.format = sound.Format{Rate: h.rate(), Channels: max(s.format.Channels, h.channels())}
		s.largest, s.misjudged = max(s.largest, h.size()), s.misjudged || misjudged(h)
		s.found++
		s.length += int64(h.length())
		return nil
	})
	switch {
	case err == nil && s.found == 0:
		err = errors.New("no frame holds sound")
	case err == nil && s.misjudged && s.largest > largestRepacked:
		err = foreign("MP3 at 22.05 kHz with this bit rate")
	}
	return s, err
}

// span returns which of the decoded samples the encoder was given.
func (s mp3Survey) span() (from, to int64) {
	if !s.gapless {
		return 0, s.length
	}
	from, to = min(s.delay+decoderDelay, s.length), s.length
	if s.found == s.frames {
		to -= max(0, s.padding-decoderDelay)
	}
	return from, max(from, to)
}
