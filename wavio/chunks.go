package wavio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"separate/sound"
)

const (
	riffHeaderSize  = 12  // "RIFF", a size, "WAVE"
	chunkHeaderSize = 8   // a name, a size
	ds64Size        = 28  // the sizes of the file and of the data, the length, an empty table
	bextSize        = 602 // without a coding history (EBU Tech 3285)
	timeReferenceAt = 338 // in it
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
	statedSize   int64 // of the data, where the header is wrong about it; else 0
	place        int64 // the bext chunk's time reference, or sound.Unplaced
	tags         sound.Tags
	id3          *io.SectionReader
}

// findChunks walks the file. It ignores the size in the RIFF header, which is often wrong.
func findChunks(r io.ReaderAt, size int64) (*riffFile, error) {
	f := &riffFile{r: r, size: size, order: binary.LittleEndian, place: sound.Unplaced}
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
		case "bext":
			if b, _ := f.read(c.start+timeReferenceAt, 8); len(b) == 8 && c.size >= timeReferenceAt+8 {
				f.place = max(sound.Unplaced, int64(f.order.Uint32(b[4:]))<<32|int64(f.order.Uint32(b)))
			}
		case "LIST":
			f.readInfo(c)
		case "id3 ", "ID3 ":
			f.id3 = io.NewSectionReader(r, c.start, c.size)
		case "fmt ":
			f.format = cmp.Or(f.format, c)
		case "data":
			if f.data.id == "" {
				c = f.measure(c)
				f.data = c
			}
		case "RIFF":
			if head, _ := f.read(c.start-chunkHeaderSize, riffHeaderSize); Is(head) && f.data.size > 0 {
				return nil, errors.New("it is several WAV files end to end; join them with an audio editor")
			}
		}
		c, ok = f.after(c)
	}
	switch {
	case f.format.id == "":
		return nil, damaged("it has no format chunk")
	case f.data.id == "":
		return nil, damaged("it has no data chunk")
	}
	return f, nil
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
	if c.size <= rest && f.endsSamples(c, open) {
		return c
	}
	if !open {
		f.statedSize = c.size
	}
	c.size = rest
	return c
}

// tagNames start what programs put after the samples, as a chunk or outside any.
var tagNames = strings.Fields("LIST RIFF JUNK junk ID3 id3 TAG APETAGEX bext iXML axml _PMX cue smpl")

// endsSamples reports whether all that follows the data chunk is something else
// than samples. One chunk header proves nothing, as music spells one at every
// fiftieth place: chunks must lead to the end of the file, or have a known name.
func (f *riffFile) endsSamples(data chunk, open bool) bool {
	const longestTag = 4 << 10 // bytes that a tagger may append outside any chunk
	last := data
	for range maxChunks {
		next, ok := f.after(last)
		if !ok || next.size > f.size-next.start {
			break
		}
		last = next
	}
	if f.size-last.start-last.size <= longestTag && (last != data || !open) {
		return true
	}
	head, _ := f.read(data.start+data.size, 9)
	isTag := func(name string) bool { return strings.HasPrefix(strings.TrimPrefix(string(head), "\x00"), name) }
	return !open && (slices.ContainsFunc(tagNames, isTag) || f.zeroFrom(data.start+data.size))
}

// zeroFrom reports whether the file is only padding from a position on.
func (f *riffFile) zeroFrom(at int64) bool {
	for ; at < f.size; at += blockSize {
		if b, err := f.read(at, blockSize); err != nil || bytes.Count(b, []byte{0}) < len(b) {
			return false
		}
	}
	return true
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
