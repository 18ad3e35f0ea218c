package audiofile

import (
	"bytes"
	"io"
	"slices"
	"testing"
)

// silentFrame is 128 kbit/s at 44.1 kHz: 144·128000/44100 bytes, rounded down.
var silentFrame = append([]byte{0xFF, 0xFB, 0x90, 0x00}, make([]byte, 413)...)

// infoFrame states 3 frames, a delay of 576 and a padding of 1000.
func infoFrame() []byte {
	frame := slices.Clone(silentFrame)
	copy(frame[36:], "Info\x00\x00\x00\x01\x00\x00\x00\x03LAME3.100")
	copy(frame[36+12+21:], []byte{0x24, 0x03, 0xE8})
	return frame
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func TestSpanLeavesOutTheDelayAndThePadding(t *testing.T) {
	s, err := surveyMP3(section(slices.Concat([]byte("junk"), infoFrame(), bytes.Repeat(silentFrame, 3))))
	if from, to := s.span(); err != nil || from != 576+529 || to-from != 3*1152-576-1000 {
		t.Errorf("got %d to %d, %v", from, to, err)
	}
}

func FuzzMP3Frames(f *testing.F) {
	small := append([]byte{0xFF, 0xF3, 0x14, 0xC0}, make([]byte, 20)...) // 8 kbit/s at 24 kHz
	f.Add(slices.Concat(infoFrame(), bytes.Repeat(silentFrame, 3)))
	f.Add(slices.Concat([]byte("ID3\x04\x00\x10\x00\x00\x00\x01"), bytes.Repeat(small, 5), []byte("TAG")))
	f.Fuzz(func(t *testing.T, data []byte) {
		isMP3(data)
		afterID3(section(data), 0)
		s, err := surveyMP3(section(data))
		if err != nil {
			return
		}
		if from, to := s.span(); from < 0 || to < from || to > s.length || s.found*int64(len(small)) > int64(len(data)) {
			t.Fatalf("span %d to %d of %+v in %d bytes", from, to, s, len(data))
		}
		fuzzDecoder(t, decodeMP3, data)
	})
}
