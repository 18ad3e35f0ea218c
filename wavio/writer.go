package wavio

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"separate/sound"
)

// UnknownLength is the length that makes a Writer leave the sizes in the header
// open, as on a pipe: readers take all that follows for samples.
const UnknownLength = -1

// A Writer writes a WAV file from the first byte to the last.
type Writer struct {
	w        io.Writer
	encoding Encoding
	want     int64 // values of all channels; negative when unknown
	written  int64
}

// NewWriter writes the header of a file with length samples in each channel.
// A file of more than 4 GiB is RF64.
func NewWriter(w io.Writer, f sound.Format, length int64, e Encoding) (*Writer, error) {
	return NewPlacedWriter(w, f, length, e, sound.Unplaced)
}

// NewPlacedWriter is NewWriter for a Broadcast WAV file, which states its time
// reference (see [sound.Placed]), unless that is sound.Unplaced.
func NewPlacedWriter(w io.Writer, f sound.Format, length int64, e Encoding, timeReference int64) (*Writer, error) {
	return NewTaggedWriter(w, f, length, e, timeReference, sound.Tags{})
}

// NewTaggedWriter is NewPlacedWriter with a title, an artist and an album.
func NewTaggedWriter(w io.Writer, f sound.Format, length int64, e Encoding, timeReference int64, tags sound.Tags) (*Writer, error) {
	if e < Float32 || e > Int24 {
		return nil, fmt.Errorf("wavio: unknown encoding %d", e)
	}
	block := int64(f.Channels) * int64(e.Bits()/8)
	if block < 1 || block > math.MaxUint16 || f.Rate < 1 || int64(f.Rate) > math.MaxUint32/block {
		return nil, fmt.Errorf("a WAV file cannot hold %d channels at %d Hz", f.Channels, f.Rate)
	}
	if _, err := w.Write(header(f, length, e, timeReference, tags)); err != nil {
		return nil, err
	}
	return &Writer{w: w, encoding: e, want: length * int64(f.Channels)}, nil
}

// Write implements sound.Writer. It returns ErrClip or ErrNotFinite for a
// sample that the encoding cannot hold; the file is then incomplete.
func (w *Writer) Write(samples []float32) error {
	if w.want >= 0 && w.written+int64(len(samples)) > w.want {
		return fmt.Errorf("wavio: more than the %d values that the header states", w.want)
	}
	block := blocks.Get().(*[blockSize]byte)
	defer blocks.Put(block)
	for width := w.encoding.Bits() / 8; len(samples) > 0; {
		n := min(len(samples), blockSize/width)
		if err := w.encoding.Encode(block[:n*width], samples[:n]); err != nil {
			return err
		}
		if _, err := w.w.Write(block[:n*width]); err != nil {
			return err
		}
		samples, w.written = samples[n:], w.written+int64(n)
	}
	return nil
}

// Close ends the file, and fails if samples are missing. It leaves the
// underlying writer open.
func (w *Writer) Close() error {
	if w.written < w.want {
		return fmt.Errorf("wavio: %d of the %d values that the header states were written", w.written, w.want)
	}
	if w.want > 0 && w.want*int64(w.encoding.Bits()/8)%2 == 1 {
		_, err := w.w.Write([]byte{0})
		return err
	}
	return nil
}

// header returns all that comes before the first sample.
func header(f sound.Format, length int64, e Encoding, timeReference int64, tags sound.Tags) []byte {
	le := binary.LittleEndian
	chunks := appendChunk(nil, "fmt ", formatChunk(f, e))
	if e == Float32 && length >= 0 {
		chunks = appendChunk(chunks, "fact", le.AppendUint32(nil, uint32(min(length, openSize))))
	}
	if timeReference >= 0 {
		bext := make([]byte, bextSize)
		le.PutUint64(bext[timeReferenceAt:], uint64(timeReference))
		chunks = appendChunk(chunks, "bext", bext)
	}
	chunks = appendInfo(chunks, tags)
	dataSize := length * int64(f.Channels*e.Bits()/8)
	riffSize := int64(len("WAVE")+len(chunks)+chunkHeaderSize) + dataSize + dataSize%2
	id := "RIFF"
	switch {
	case length < 0:
		riffSize, dataSize = openSize, openSize
	case riffSize >= openSize:
		var sizes []byte
		for _, size := range []int64{riffSize + chunkHeaderSize + ds64Size, dataSize, length} {
			sizes = le.AppendUint64(sizes, uint64(size))
		}
		chunks = append(appendChunk(nil, "ds64", le.AppendUint32(sizes, 0)), chunks...)
		id, riffSize, dataSize = "RF64", openSize, openSize
	}
	b := append(le.AppendUint32([]byte(id), uint32(riffSize)), "WAVE"...)
	b = append(append(b, chunks...), "data"...)
	return le.AppendUint32(b, uint32(dataSize))
}

// formatChunk is plain, which more programs read, unless there is a channel layout to keep.
func formatChunk(f sound.Format, e Encoding) []byte {
	const mono, stereo = 0x4, 0x3 // channel masks
	const guidTail = "\x00\x00\x00\x00\x10\x00\x80\x00\x00\xAA\x00\x38\x9B\x71"
	le := binary.LittleEndian
	tag, block := uint16(tagPCM), f.Channels*e.Bits()/8
	if e == Float32 {
		tag = tagFloat
	}
	b := le.AppendUint16(nil, tag)
	b = le.AppendUint16(b, uint16(f.Channels))
	b = le.AppendUint32(b, uint32(f.Rate))
	b = le.AppendUint32(b, uint32(f.Rate)*uint32(block))
	b = le.AppendUint16(b, uint16(block))
	b = le.AppendUint16(b, uint16(e.Bits()))

	plain := f.Channels == 1 && f.Layout&^mono == 0 || f.Channels == 2 && (f.Layout == 0 || f.Layout == stereo)
	if !plain {
		le.PutUint16(b, tagExtensible)
		b = le.AppendUint16(b, extensibleSize-plainSize-2)
		b = le.AppendUint16(b, uint16(e.Bits()))
		b = le.AppendUint32(b, f.Layout)
		b = append(le.AppendUint16(b, tag), guidTail...)
	}
	if e == Float32 {
		// The size of an empty extension. SoX looks for it after the extensible fields too.
		b = le.AppendUint16(b, 0)
	}
	return b
}
