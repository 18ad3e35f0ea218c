package wavio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-audio/wav"

	"separate/sound"
)

// Format tags.
const (
	tagPCM        = 1
	tagFloat      = 3
	tagALaw       = 6
	tagMuLaw      = 7
	tagExtensible = 0xFFFE
)

// Sizes of the format chunk.
const (
	plainSize      = 16
	extensibleSize = 40
)

// ErrCompressed is returned for a WAV file whose samples need a codec, such as
// ADPCM, GSM or MP3.
var ErrCompressed = errors.New("compressed WAV file")

// layout is what the format chunk says of the samples.
type layout struct {
	sound.Format
	tag   int // of an extensible chunk, that of its subformat
	bits  int
	width int // bytes that hold one sample
}

func (f *riffFile) parseFormat() (layout, error) {
	body, err := f.read(f.format.start, min(f.format.size, extensibleSize))
	if err != nil {
		return layout{}, err
	}
	if len(body) < plainSize {
		return layout{}, damaged("its format chunk is too short")
	}
	d := wav.NewDecoder(bytes.NewReader(f.plainHeader(body)))
	if d.ReadInfo(); d.Err() != nil {
		return layout{}, damaged(d.Err().Error())
	}
	if d.NumChans == 0 || d.SampleRate == 0 || d.SampleRate > math.MaxInt32 {
		return layout{}, damaged(fmt.Sprintf("its header says %d channels at %d Hz", d.NumChans, d.SampleRate))
	}
	l := layout{
		Format: sound.Format{Rate: int(d.SampleRate), Channels: int(d.NumChans)},
		tag:    int(d.WavAudioFormat),
		bits:   int(d.BitDepth),
	}
	l.width = sampleWidth(l.bits, l.Channels, int(f.order.Uint16(body[12:])))
	if l.tag != tagExtensible {
		return l, nil
	}
	if len(body) < extensibleSize {
		return layout{}, damaged("its extensible format chunk is too short")
	}
	l.Layout = f.order.Uint32(body[20:])
	// The tag is the first field of a GUID, which RIFX writers swap as 32 or as 16 bits.
	l.tag = int(f.order.Uint16(body[24:]) | f.order.Uint16(body[26:]))
	return l, nil
}

// plainHeader returns the first 16 bytes of a format chunk as the one kind of
// file that package wav reads safely: little-endian RIFF with nothing else in it.
func (f *riffFile) plainHeader(body []byte) []byte {
	fields := slices.Clone(body[:plainSize])
	if f.order == binary.BigEndian {
		rest := fields
		for _, size := range []int{2, 2, 4, 4, 2, 2} {
			slices.Reverse(rest[:size])
			rest = rest[size:]
		}
	}
	return appendChunk(nil, "RIFF", appendChunk([]byte("WAVE"), "fmt ", fields))
}

// sampleWidth returns the bytes of one sample: the block's share where that is
// possible, as for 24 bits in 32, and otherwise the fewest that hold the bits.
func sampleWidth(bits, channels, block int) int {
	least := (bits + 7) / 8
	if bits > 16 && block == 4*channels {
		return max(least, 4)
	}
	return least
}

func appendChunk(b []byte, id string, body []byte) []byte {
	b = binary.LittleEndian.AppendUint32(append(b, id...), uint32(len(body)))
	return append(b, body...)
}
