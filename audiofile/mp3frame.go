package audiofile

import (
	"bytes"
	"encoding/binary"
)

// An mp3Header is the first four bytes of a Layer III frame (ISO 11172-3 and 13818-3).
type mp3Header uint32

// Values of the version field.
const (
	mpeg25 = 0
	mpeg2  = 2
	mpeg1  = 3
)

const mp3HeaderSize = 4

// parseMP3Header returns the header that starts b, if it is one of Layer III with a stated bit rate.
func parseMP3Header(b []byte) (mp3Header, bool) {
	if len(b) < mp3HeaderSize {
		return 0, false
	}
	h := mp3Header(binary.BigEndian.Uint32(b))
	const sync, layer3, reserved = 0x7FF, 1, 1
	bitRate := h >> 12 & 15
	return h, h>>21 == sync && h.version() != reserved && h>>17&3 == layer3 && bitRate != 0 && bitRate != 15 && h>>10&3 != 3
}

func (h mp3Header) version() int { return int(h >> 19 & 3) }

func (h mp3Header) padding() int { return int(h >> 9 & 1) }

func (h mp3Header) rate() int {
	return [...]int{44100, 48000, 32000}[h>>10&3] / [...]int{mpeg25: 4, mpeg2: 2, mpeg1: 1}[h.version()]
}

func (h mp3Header) channels() int {
	if h>>6&3 == 3 {
		return 1
	}
	return 2
}

func (h mp3Header) hasIntensityStereo() bool {
	const jointStereo = 1
	return h>>6&3 == jointStereo && h>>4&1 == 1
}

// length returns the samples of each channel in the frame.
func (h mp3Header) length() int {
	if h.version() == mpeg1 {
		return 1152
	}
	return 576
}

func (h mp3Header) bitRate() int {
	if h.version() == mpeg1 {
		return 1000 * [...]int{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}[h>>12&15]
	}
	return 1000 * [...]int{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}[h>>12&15]
}

// size returns the bytes of the frame, with its header.
func (h mp3Header) size() int { return h.length()/8*h.bitRate()/h.rate() + h.padding() }

// sideInfo returns where the side information lies in the frame. The main data follows it.
func (h mp3Header) sideInfo() (from, to int) {
	from = mp3HeaderSize
	if hasCRC := h>>16&1 == 0; hasCRC {
		from += 2
	}
	if h.version() == mpeg1 {
		return from, from + [...]int{1: 17, 2: 32}[h.channels()]
	}
	return from, from + [...]int{1: 9, 2: 17}[h.channels()]
}

// startsFrames reports whether b starts with count frames of one rate.
func startsFrames(b []byte, count int) bool {
	first, _ := parseMP3Header(b)
	for range count {
		h, ok := parseMP3Header(b)
		if !ok || h.rate() != first.rate() {
			return false
		}
		b = b[min(len(b), h.size()):]
	}
	return true
}

// mp3Run is how many headers in a row tell frames from chance, and mp3Lookahead the bytes that hold them.
const (
	mp3Run       = 3
	mp3Lookahead = 4096
)

// isMP3 reports whether head, the start of a file, holds frames.
func isMP3(head []byte) bool {
	for at := range head {
		if startsFrames(head[at:], mp3Run) {
			return true
		}
	}
	return false
}

// isFreeFormat reports whether head starts with frames that state no bit rate.
func isFreeFormat(head []byte) bool {
	const someBitRate, padded = 0x10, 0x02
	if len(head) < mp3HeaderSize || head[2]>>4 != 0 {
		return false
	}
	_, ok := parseMP3Header([]byte{head[0], head[1], head[2] | someBitRate, head[3]})
	return ok && bytes.Count(head, head[:3])+bytes.Count(head, []byte{head[0], head[1], head[2] ^ padded}) >= mp3Run
}

// An mp3Summary is what an encoder puts in a first frame that holds no sound.
type mp3Summary struct {
	frames         int64 // that follow; 0 when not stated
	delay, padding int64 // samples that the encoder added at the start and at the end
	gapless        bool  // delay and padding are stated
}

// parseMP3Summary reads a Xing, Info or VBRI frame, with LAME's extension.
func parseMP3Summary(h mp3Header, frame []byte) (s mp3Summary, ok bool) {
	const vbriAt = 36
	if len(frame) > vbriAt && bytes.HasPrefix(frame[vbriAt:], []byte("VBRI")) {
		return s, true
	}
	// The tag lies where the main data would without a CRC, even if there is one.
	from, to := h.sideInfo()
	b := frame[min(len(frame), mp3HeaderSize+to-from):]
	if len(b) < 12 || string(b[:4]) != "Xing" && string(b[:4]) != "Info" {
		return s, false
	}
	flags := binary.BigEndian.Uint32(b[4:])
	b = b[8:]
	if flags&1 != 0 {
		s.frames = int64(binary.BigEndian.Uint32(b))
	}
	for bit, size := range []int{4, 4, 100, 4} { // frames, bytes, seek table, quality
		if flags>>bit&1 != 0 {
			b = b[min(len(b), size):]
		}
	}
	const delayAt = 21 // after the encoder's name and its settings
	if len(b) >= delayAt+3 && b[0] != 0 {
		both := int64(b[delayAt])<<16 | int64(b[delayAt+1])<<8 | int64(b[delayAt+2])
		s.delay, s.padding, s.gapless = both>>12, both&0xFFF, true
	}
	return s, true
}
