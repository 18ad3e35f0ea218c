package audiofile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// An mp3Scanner finds the frames of a file among its tags and any other bytes.
type mp3Scanner struct {
	r     *bufio.Reader
	rate  int  // of the last frame
	stray int  // bytes since the last frame that belong to no frame or tag
	cut   bool // those start with a frame that the file has no room for
}

func newMP3Scanner(in *io.SectionReader) *mp3Scanner {
	return &mp3Scanner{r: bufio.NewReaderSize(io.NewSectionReader(in, 0, in.Size()), 64<<10)}
}

// each visits every frame, with the stray bytes between it and the one before.
// The frame is valid only during the visit.
func (s *mp3Scanner) each(visit func(h mp3Header, frame []byte, stray int) error) error {
	for inStep := true; ; {
		b, err := s.r.Peek(mp3Lookahead)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(b) == 0 {
			return nil
		}
		h, ok := parseMP3Header(b)
		skip := tagSize(b, inStep)
		switch {
		case ok && h.size() <= len(b) && (inStep && (s.rate == 0 || h.rate() == s.rate) || startsFrames(b, mp3Run)):
			if err := visit(h, b[:h.size()], s.stray); err != nil {
				return err
			}
			skip, inStep, s.rate, s.stray, s.cut = h.size(), true, h.rate(), 0, false
		case skip == 0:
			if s.stray == 0 {
				s.cut = ok || len(b) < mp3HeaderSize
			}
			if skip, inStep = 1, false; s.rate != 0 { // a recording of a stream may start anywhere
				s.stray++
			}
		}
		_, _ = s.r.Discard(skip) // the next Peek meets any error again
	}
}

// tagSize returns the size of the tag that starts b, or 0. ID3v1's mark is too
// short to be trusted except right after a frame or another tag.
func tagSize(b []byte, inStep bool) int {
	const apeHeaderSize, isHeader = 32, 0x20
	switch {
	case inStep && bytes.HasPrefix(b, []byte("TAG")):
		return 128
	case len(b) >= apeHeaderSize && bytes.HasPrefix(b, []byte("APETAGEX")) && b[23]&isHeader != 0:
		return apeHeaderSize + int(binary.LittleEndian.Uint32(b[12:])&0xFFFFFFF)
	}
	return id3Size(b)
}
