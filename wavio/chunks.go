package wavio

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
)

const (
	riffHeaderSize  = 12 // "RIFF", a size, "WAVE"
	chunkHeaderSize = 8  // a name, a size
	ds64Size        = 28 // the sizes of the file and of the data, the length, an empty table
	maxChunks       = 10_000

	// openSize stands for a size that is unknown, or that is in the ds64 chunk.
	openSize = math.MaxUint32
)

// ErrNotWAV is returned for content that does not start like a WAV file.
var ErrNotWAV = errors.New("not a WAV file")

// Is reports whether head, the first 12 bytes or more of a file, starts a WAV file.
func Is(head []byte) bool {
	if len(head) < riffHeaderSize || string(head[8:12]) != "WAVE" {
		return false
	}
	id := string(head[:4])
	return id == "RIFF" || id == "RIFX" || id == "RF64" || id == "BW64"
}

// A chunk is a named span of the file, without its header.
type chunk struct {
	id          string
	start, size int64
}

// riffFile is where the chunks of a file lie.
type riffFile struct {
	r     io.ReaderAt
	size  int64
	order binary.ByteOrder

	format, data chunk
	wideSize     int64 // of the data, from the ds64 chunk
	missing      int64 // bytes of data that the header promises and the file lacks
	unexplained  int64 // bytes after the data that are no chunk
}

// findChunks walks the file until it has seen the format and the data. It
// ignores the size in the RIFF header, which is often wrong.
func findChunks(r io.ReaderAt, size int64) (*riffFile, error) {
	f := &riffFile{r: r, size: size, order: binary.LittleEndian}
	head, err := f.read(0, riffHeaderSize)
	if err != nil {
		return nil, err
	}
	if !Is(head) {
		return nil, ErrNotWAV
	}
	if string(head[:4]) == "RIFX" {
		f.order = binary.BigEndian
	}
	c, ok := f.chunkAt(riffHeaderSize)
	for n := 0; ok && n < maxChunks; n++ {
		switch c.id {
		case "ds64":
			if body, _ := f.read(c.start, ds64Size); len(body) == ds64Size {
				f.wideSize = max(0, int64(f.order.Uint64(body[8:])))
			}
		case "fmt ":
			f.format = c
		case "data":
			c = f.measure(c)
			f.data = c
		}
		if f.format.id != "" && f.data.id != "" {
			return f, nil
		}
		c, ok = f.after(c)
	}
	if f.format.id == "" {
		return nil, damaged("it has no format chunk")
	}
	return nil, damaged("it has no data chunk")
}

// read returns n bytes from a position, or as many as the file has there.
func (f *riffFile) read(at, n int64) ([]byte, error) {
	b := make([]byte, max(0, min(n, f.size-at)))
	_, err := io.ReadFull(io.NewSectionReader(f.r, at, int64(len(b))), b)
	return b, err
}

// chunkAt returns the chunk whose header is at a position, if one is there.
func (f *riffFile) chunkAt(at int64) (chunk, bool) {
	b, err := f.read(at, chunkHeaderSize)
	if err != nil || len(b) < chunkHeaderSize {
		return chunk{}, false
	}
	for _, letter := range b[:4] {
		if letter < ' ' || letter > '~' {
			return chunk{}, false
		}
	}
	return chunk{string(b[:4]), at + chunkHeaderSize, int64(f.order.Uint32(b[4:]))}, true
}

// after returns the chunk that follows c. A chunk of odd size should be
// followed by a pad byte, which some programs leave out.
func (f *riffFile) after(c chunk) (chunk, bool) {
	end := c.start + c.size
	for _, at := range []int64{end + c.size%2, end} {
		if next, ok := f.chunkAt(at); ok && (next.id == "data" || next.size <= f.size-next.start) {
			return next, true
		}
	}
	return chunk{}, false
}

// measure returns the data chunk with the size that it really has.
func (f *riffFile) measure(c chunk) chunk {
	rest := f.size - c.start
	open := isPlaceholder(c.size)
	switch {
	case f.wideSize > 0 && c.size == openSize:
		c.size, open = f.wideSize, false
	case !open && rest > c.size:
		c.size += (rest - c.size) >> 32 << 32 // a plain header on more than 4 GiB has wrapped around
	}
	if c.size <= rest {
		if _, ok := f.after(c); ok {
			return c
		}
	}
	switch {
	case open:
		c.size = rest
	case c.size > rest:
		f.missing, c.size = c.size-rest, rest
	default:
		f.unexplained = rest - c.size
	}
	return c
}

// isPlaceholder reports whether size is one that programs write when they
// cannot seek back to the header: 0, or about 2 or 4 GiB.
func isPlaceholder(size int64) bool {
	const slack = 1 << 16
	return size == 0 || size >= openSize-slack || size >= 1<<31-slack && size <= 1<<31
}

func damaged(why string) error {
	return errors.New("damaged WAV file: " + why + "; export or copy it again")
}
