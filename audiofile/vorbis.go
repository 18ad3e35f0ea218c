package audiofile

import (
	"bufio"
	"errors"
	"io"

	"github.com/jfreymuth/vorbis"

	"separate/sound"
	"separate/wavio"
)

// decodeVorbis reads a chain of streams, one after the other. It does without
// package oggvorbis, which clips at full scale and stops at the first stream.
func decodeVorbis(in *io.SectionReader, out *decoded) error {
	pages := oggReader{r: bufio.NewReader(in), partial: map[uint32][]byte{}}
	var stream *vorbisStream
	for {
		page, err := pages.next()
		if out.length > 0 && isEOF(err) {
			out.warnCutShort()
			return nil
		}
		if err != nil {
			return err
		}
		if page.first && len(page.packets) > 0 && vorbis.IsHeader(page.packets[0]) {
			stream = &vorbisStream{serial: page.serial}
		}
		if stream == nil || page.serial != stream.serial {
			return foreign("Ogg with several kinds of stream")
		}
		if page.repeat {
			out.leaveOutRepeat()
		}
		if err := stream.decode(page, out); err != nil {
			return err
		}
		if page.last && out.writer == nil {
			return errors.New("it ends within its headers")
		}
		if next, _ := pages.r.Peek(4); page.last && string(next) != "OggS" {
			return nil
		}
	}
}

type vorbisStream struct {
	serial   uint32
	decoder  vorbis.Decoder
	buffer   []float32 // for one packet; nil until the headers are read
	samples  []float32 // of one page
	position int64
	begun    bool
}

func (s *vorbisStream) decode(page oggPage, out *decoded) error {
	s.samples = s.samples[:0]
	for _, packet := range page.packets {
		if s.buffer == nil {
			if err := s.readHeader(packet, out); err != nil {
				return err
			}
			continue
		}
		var samples []float32
		err := recovered(func() (err error) {
			samples, err = s.decoder.DecodeInto(packet, s.buffer)
			return err
		})
		if err != nil {
			return err
		}
		s.samples = append(s.samples, samples...)
	}
	if len(s.samples) == 0 {
		return nil
	}
	// A granule position short of what was decoded trims the end on the last
	// page, and the start on the first (Vorbis I, A.2).
	channels := int64(s.decoder.Channels())
	length := int64(len(s.samples)) / channels
	keep := channels * min(max(page.granule-s.position, 0), length)
	samples := s.samples
	switch {
	case page.last:
		samples = samples[:keep]
	case !s.begun:
		samples = samples[length*channels-keep:]
	}
	if lost := page.granule - s.position - length; s.begun && page.afterGap && lost > 0 {
		if err := out.writeSilence(lost); err != nil {
			return err
		}
	}
	s.position, s.begun = page.granule, true
	return out.Write(samples)
}

// The types of the second header and of the third.
const vorbisComments, vorbisSetup = 3, 5

func (s *vorbisStream) readHeader(packet []byte, out *decoded) error {
	switch packet[0] {
	case vorbisComments:
		if out.writer == nil {
			out.place = parsePlace(comment(packet, placeField))
		}
		packet = append([]byte("\x03vorbis"), commentBlock(nil)...) // package vorbis makes room for as many as are claimed
	case vorbisSetup:
		if err := checkCodebooks(packet); err != nil {
			return err
		}
	}
	if err := recovered(func() error { return s.decoder.ReadHeader(packet) }); err != nil {
		return err
	}
	format := sound.Format{Rate: s.decoder.SampleRate(), Channels: s.decoder.Channels()}
	if format.Channels > 2 {
		return foreign("Ogg Vorbis with more than two channels")
	}
	if !s.decoder.HeadersRead() {
		return nil
	}
	s.buffer = make([]float32, s.decoder.BufferSize())
	if out.writer == nil {
		return out.start(format, 0, wavio.Float32)
	}
	if format != out.format {
		return foreign("Ogg Vorbis whose format changes")
	}
	return nil
}
