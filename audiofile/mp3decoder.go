package audiofile

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"

	"github.com/hajimehoshi/go-mp3"
)

// An mp3Decoder hands package mp3 one frame at a time, so that a damaged frame costs only itself.
type mp3Decoder struct {
	channels int
	repack   bool  // give every frame all of its main data, in a frame of the largest size
	headroom int   // bits by which to lower the level inside the decoder
	failed   []int // where in samples each frame starts that could not be decoded
	clipped  bool

	decoder *mp3.Decoder
	// reservoir is the main data so far that a later frame may begin in.
	reservoir []byte
	feed      bytes.Buffer
	pcm       [1152 * 4]byte // always two channels of 16 bits
	samples   []float32
}

// misjudged reports whether package mp3 takes the frame for a byte shorter than
// it is: for MPEG-2 it halves the padding along with the size.
func misjudged(h mp3Header) bool {
	return h.version() == mpeg2 && (144*h.bitRate()/h.rate()+h.padding())/2 != h.size()
}

// largestRepacked is the largest MPEG-2 frame at 22.05 kHz that, with a full
// reservoir of 255 bytes, fits into one of 160 kbit/s.
const largestRepacked = 522 - 255

// decode appends the interleaved samples of a frame to d.samples.
func (d *mp3Decoder) decode(h mp3Header, frame []byte) {
	pcm := d.pcm[:4*h.length()]
	err := recovered(func() (err error) {
		if frame == nil {
			return io.EOF
		}
		d.load(h, frame)
		if d.decoder == nil {
			if d.decoder, err = mp3.NewDecoder(&d.feed); err != nil {
				return err
			}
		}
		_, err = io.ReadFull(d.decoder, pcm)
		return err
	})
	if err != nil {
		d.decoder, d.reservoir = nil, nil
		d.failed = append(d.failed, len(d.samples))
		clear(pcm)
	}
	scale := float32(int(1)<<d.headroom) * 0x1p-15
	for i := 0; i < len(pcm); i += 4 / d.channels {
		v := int16(binary.LittleEndian.Uint16(pcm[i:]))
		d.clipped = d.clipped || v == math.MaxInt16 || v == -math.MaxInt16
		d.samples = append(d.samples, float32(v)*scale)
	}
}

// load puts a frame into the feed. One whose main data begins before what has
// been read, as at the start of a file cut from a stream, is made silent.
func (d *mp3Decoder) load(h mp3Header, frame []byte) {
	from, to := h.sideInfo()
	d.feed.Reset()
	d.feed.Write(frame[:to])
	head := d.feed.Bytes()
	lowerGains(h, head[from:], d.headroom)

	// The side information starts with how many bytes back the main data begins, in 9 or 8 bits.
	shift := 7
	if h.version() != mpeg1 {
		shift = 8
	}
	back := int(binary.BigEndian.Uint16(head[from:]) >> shift)
	if back > len(d.reservoir) {
		back = len(d.reservoir)
		clear(head[from:])
		binary.BigEndian.PutUint16(head[from:], uint16(back<<shift))
	}
	d.reservoir = append(d.reservoir[len(d.reservoir)-back:], frame[to:]...)
	if !d.repack {
		d.feed.Write(frame[to:])
		return
	}
	const bitRateAndPadding, highestBitRate = 0xF200, 0xE000
	large := h&^bitRateAndPadding | highestBitRate
	binary.BigEndian.PutUint32(head, uint32(large))
	head[from] = 0
	d.feed.Write(d.reservoir)
	d.feed.Write(make([]byte, large.size()-d.feed.Len()))
}

// lowerGains halves the level of a frame some times, exactly: each granule of
// each channel has a global gain of 8 bits, in steps of 2^(1/4).
func lowerGains(h mp3Header, sideInfo []byte, times int) {
	const gainAt = 21 // bits into a granule's part
	start, size := 8+h.channels(), 63
	if h.version() == mpeg1 {
		start, size = 16+2*h.channels(), 59
	}
	for i := range h.length() / 576 * h.channels() {
		bit := start + i*size + gainAt
		pair, shift := binary.BigEndian.Uint16(sideInfo[bit/8:]), 8-bit%8
		binary.BigEndian.PutUint16(sideInfo[bit/8:], pair-min(pair>>shift&0xFF, uint16(4*times))<<shift)
	}
}
