package audiofile

import (
	"errors"
	"io"
	"math"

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
	length    int64 // samples in each channel, those of the gaps included
	bytes     int64 // of those frames
	gaps      []mp3Gap
	largest   int  // bytes of a frame
	misjudged bool // package mp3 gets the size of some frame wrong
}

// An mp3Gap is a damaged stretch of a file.
type mp3Gap struct {
	after  int64 // so many frames of sound
	bytes  int
	frames int64 // that it stands for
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
	var at int64 // samples of each channel decoded so far
	channels, perFrame := int64(s.format.Channels), s.length/s.total()
	q := mp3Queue{fresh: mp3Decoder{channels: s.format.Channels, repack: s.misjudged, headroom: headroom}}
	q.deliver = func(d *mp3Decoder) error {
		if d.clipped && headroom < maxHeadroom {
			return errNoHeadroom
		}
		for _, failed := range d.failed {
			out.damage.add(max(at+int64(failed)/channels-from, 0), perFrame)
		}
		n := int64(len(d.samples)) / channels
		first, last := min(max(from-at, 0), n), min(max(to-at, 0), n)
		at += n
		return out.Write(d.samples[first*channels : last*channels])
	}
	var seen int64
	gaps := s.gaps
	err := newMP3Scanner(in).each(func(h mp3Header, frame []byte, _ int) error {
		if _, isSummary := parseMP3Summary(h, frame); isSummary {
			return nil
		}
		var err error
		fill := func() { // a frame without bytes fails, and so is silent
			for ; len(gaps) > 0 && gaps[0].after == seen; gaps = gaps[1:] {
				for i := gaps[0].frames; i > 0 && err == nil; i-- {
					err = q.add(h, nil)
				}
			}
		}
		if fill(); err == nil {
			err = q.add(h, frame)
		}
		seen++
		fill()
		return err
	})
	if err == nil {
		err = q.flush()
	}
	if s.total() < s.frames {
		out.warnCutShort()
	}
	return err
}

func surveyMP3(in *io.SectionReader) (s mp3Survey, err error) {
	scanner := newMP3Scanner(in)
	err = scanner.each(func(h mp3Header, frame []byte, stray int) error {
		if stray > 0 {
			s.gaps = append(s.gaps, mp3Gap{after: s.found, bytes: stray})
		}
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
		case h.hasIntensityStereo(): // package mp3 gets its channels wrong
			return foreign("MP3 with intensity stereo")
		}
		s.format = sound.Format{Rate: h.rate(), Channels: max(s.format.Channels, h.channels())}
		s.largest, s.misjudged = max(s.largest, h.size()), s.misjudged || misjudged(h)
		s.found, s.bytes, s.length = s.found+1, s.bytes+int64(h.size()), s.length+int64(h.length())
		return nil
	})
	switch {
	case err != nil:
		return s, err
	case s.found == 0:
		return s, errors.New("no frame holds sound")
	case s.misjudged && s.largest > largestRepacked:
		return s, foreign("MP3 at 22.05 kHz with this bit rate")
	case s.frames == 0 && len(s.gaps) > 10 && int64(len(s.gaps)) > s.found/25:
		return s, foreign("MP3 with other data all through it") // the packets of a container
	}
	counted := s.found <= s.frames && !scanner.cut
	if counted && scanner.stray > 0 {
		s.gaps = append(s.gaps, mp3Gap{after: s.found, bytes: scanner.stray})
	}
	s.measureGaps(counted)
	return s, nil
}

// measureGaps says how many frames each gap has swallowed: as many as fit its
// bytes or, where the file counts its frames, its share of those that are missing.
func (s *mp3Survey) measureGaps(counted bool) {
	const mostBeyond = 2000 // frames that may be missing without a trace: about a minute
	var stray, sum float64
	for _, g := range s.gaps {
		stray += float64(g.bytes)
	}
	perByte := float64(s.found) / float64(s.bytes)
	if missing := float64(s.frames - s.found); counted && missing <= 10*perByte*stray+mostBeyond {
		perByte = missing / stray
	}
	for i, g := range s.gaps {
		before := math.Round(sum * perByte)
		sum += float64(g.bytes)
		s.gaps[i].frames = int64(math.Round(sum*perByte) - before)
	}
	s.length = s.length / s.found * s.total()
}

// total returns the frames of sound, with those that are lost.
func (s mp3Survey) total() int64 {
	n := s.found
	for _, g := range s.gaps {
		n += g.frames
	}
	return n
}

// span returns which of the decoded samples the encoder was given.
func (s mp3Survey) span() (from, to int64) {
	if !s.gapless {
		return 0, s.length
	}
	from, to = min(s.delay+decoderDelay, s.length), s.length
	if s.total() == s.frames {
		to -= max(0, s.padding-decoderDelay)
	}
	return from, max(from, to)
}
