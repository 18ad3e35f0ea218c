package audiofile

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/tphakala/go-flac/pcm"

	"separate/sound"
	"separate/wavio"
)

const (
	flacMaxChannels = 8
	flacFrameRate   = 655_350 // the most that a frame can state, and that the encoder takes
	// flacLevel predicts by fixed polynomials. Fitted ones take twice as long to save a twentieth.
	flacLevel = 0
)

// A flacWriter is a sound.Writer.
type flacWriter struct {
	file      io.WriteSeeker
	encoder   *pcm.Encoder
	format    sound.Format
	encoding  wavio.Encoding
	commented bool
	bytes     [12 << 10]byte
}

func newFLACWriter(file io.WriteSeeker, f sound.Format, e wavio.Encoding, timeReference int64, tags sound.Tags) (*flacWriter, error) {
	rate := f.Rate
	if rate > flacFrameRate {
		rate = flacFrameRate - 1 // no frame can state this either, so each refers to the header, which Close corrects
	}
	encoder, err := pcm.NewEncoder(file, pcm.Config{SampleRate: rate, BitDepth: e.Bits(), Channels: f.Channels, CompressionLevel: flacLevel})
	if err != nil {
		return nil, err
	}
	// The encoder has written its only block, and writes no others.
	blocks := flacMetadata(f, timeReference, tags)
	_, err = file.Write(blocks)
	return &flacWriter{file: file, encoder: encoder, format: f, encoding: e, commented: blocks != nil}, err
}

// flacMetadata returns the blocks that follow the stream information (RFC 9639, 8.1), or nil.
func flacMetadata(f sound.Format, timeReference int64, tags sound.Tags) (blocks []byte) {
	const commentType, pictureType, isLast = 4, 6, 0x80
	fields := textFields(tags)
	if f.Layout != flacLayouts[f.Channels] { // a mask of 0 says that the channels are no speakers (8.6.2)
		fields = append(fields, [2]string{layoutField, fmt.Sprintf("0x%04X", f.Layout)})
	}
	if timeReference >= 0 {
		fields = append(fields, [2]string{placeField, fmt.Sprint(timeReference)})
	}
	add := func(kind uint32, body []byte) {
		blocks = append(binary.BigEndian.AppendUint32(blocks, kind<<24|uint32(len(body))), body...)
	}
	if picture := pictureBlock(tags.Cover); picture != nil {
		add(commentType, commentBlock(fields))
		add(isLast|pictureType, picture)
	} else if fields != nil {
		add(isLast|commentType, commentBlock(fields))
	}
	return blocks
}

// Write implements sound.Writer.
func (w *flacWriter) Write(samples []float32) error {
	width := w.encoding.Bits() / 8
	for some := range slices.Chunk(samples, len(w.bytes)/width) {
		bytes := w.bytes[:len(some)*width]
		if err := w.encoding.Encode(bytes, some); err != nil {
			return err
		}
		if _, err := w.encoder.Write(bytes); err != nil {
			return err
		}
	}
	return nil
}

// Close writes the last frame, then the length and the checksum into the header.
func (w *flacWriter) Close() error {
	if err := w.encoder.Close(); err != nil {
		return err
	}
	// The encoder takes its block for the last, and may count a short last frame as
	// the least block size, which RFC 9639 (8.2) excludes.
	const infoSize, block = 34, 4096
	head := []byte{0x80, 0, 0, infoSize, block >> 8, 0, block >> 8, 0}
	if w.commented {
		head[0] = 0
	}
	rate := binary.BigEndian.AppendUint32(nil, uint32(w.format.Rate<<12|(w.format.Channels-1)<<9|(w.encoding.Bits()-1)<<4))
	const headAt, rateAt = 4, 18
	return cmp.Or(w.patch(headAt, head), w.patch(rateAt, rate[:3]))
}

func (w *flacWriter) patch(at int64, bytes []byte) error {
	if _, err := w.file.Seek(at, io.SeekStart); err != nil {
		return err
	}
	_, err := w.file.Write(bytes)
	return err
}
