package wavio

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/go-audio/audio"

	"separate/sound"
)

// blockSize is the most bytes converted at once: few enough to stay in the cache.
const blockSize = 128 << 10

var blocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// A Reader reads any span of a WAV file. It is safe for concurrent use.
type Reader struct {
	// Warnings says what is wrong with a file that can be read nevertheless.
	Warnings []string
	// Tags are those of the INFO list, which has no cover.
	Tags sound.Tags
	// ID3 is the chunk in which other programs keep their tags, or nil.
	ID3 *io.SectionReader

	layout layout
	data   *io.SectionReader
	decode decoder
	place  int64
}

// NewReader reads the header of a WAV file of size bytes. A file that is shorter
// or longer than its header states is read as far as it goes, with a warning.
func NewReader(r io.ReaderAt, size int64) (*Reader, error) {
	f, err := findChunks(r, size)
	if err != nil {
		return nil, err
	}
	l, err := f.parseFormat()
	if err != nil {
		return nil, err
	}
	decode, err := l.decoder()
	if err != nil {
		return nil, err
	}
	switch {
	case f.order == binary.BigEndian:
		decode = swapped(decode, l.width)
	case l.tag == tagPCM && l.bits == 24 && l.width == 4:
		// The header cannot tell the two apart, so the middle of the recording does.
		middle := f.data.size / 8 * 4
		probe, err := f.read(f.data.start+middle, min(f.data.size-middle, 1<<20))
		if err != nil {
			return nil, err
		}
		if holdsLow24(probe) {
			decode = decodeLow24
		}
	}
	return &Reader{f.warnings(l), f.tags, f.id3, l, io.NewSectionReader(r, f.data.start, f.data.size), decode, f.place}, nil
}

func (f *riffFile) warnings(l layout) []string {
	seconds := func(bytes int64) float64 { return float64(bytes) / float64(l.width*l.Channels) / float64(l.Rate) }
	switch {
	case f.statedSize > f.data.size:
		return []string{fmt.Sprintf("the file is cut short: it holds %.2f s of the %.2f s that its header states",
			seconds(f.data.size), seconds(f.statedSize))}
	case f.statedSize > 0:
		return []string{fmt.Sprintf("the file goes on after the %.2f s that its header states, as when a recorder stops unexpectedly: all %.2f s are read",
			seconds(f.statedSize), seconds(f.data.size))}
	}
	return nil
}

// TimeReference implements sound.Placed.
func (r *Reader) TimeReference() int64 { return r.place }

// Format implements sound.Source.
func (r *Reader) Format() sound.Format { return r.layout.Format }

// Len implements sound.Source.
func (r *Reader) Len() int64 { return r.data.Size() / int64(r.layout.width*r.layout.Channels) }

// ReadAt implements sound.Source.
func (r *Reader) ReadAt(dst []float32, at int64) error {
	width, channels := r.layout.width, int64(r.layout.Channels)
	if at < 0 || at > r.Len() || int64(len(dst)) > (r.Len()-at)*channels {
		return fmt.Errorf("wavio: %d values from position %d lie outside the recording", len(dst), at)
	}
	block := blocks.Get().(*[blockSize]byte)
	defer blocks.Put(block)
	for offset := at * channels * int64(width); len(dst) > 0; {
		n := min(len(dst), blockSize/width)
		src := block[:n*width]
		if got, err := r.data.ReadAt(src, offset); got < len(src) {
			return fmt.Errorf("the file changed or became unreadable while it was in use: %w", err)
		}
		r.decode(dst[:n], src)
		dst, offset = dst[n:], offset+int64(len(src))
	}
	return nil
}

// Buffer returns the samples from position from up to position to, for programs
// that work with the go-audio packages.
func (r *Reader) Buffer(from, to int64) (*audio.Float32Buffer, error) {
	if from < 0 || to < from || to > r.Len() {
		return nil, fmt.Errorf("wavio: positions %d to %d lie outside the recording", from, to)
	}
	b := &audio.Float32Buffer{
		Format:         &audio.Format{NumChannels: r.layout.Channels, SampleRate: r.layout.Rate},
		Data:           make([]float32, (to-from)*int64(r.layout.Channels)),
		SourceBitDepth: r.layout.bits,
	}
	return b, r.ReadAt(b.Data, from)
}
