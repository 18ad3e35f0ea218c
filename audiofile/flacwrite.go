package audiofile

import (
	"fmt"
	"io"
	"math/bits"

	"github.com/mewkiz/flac"
	"github.com/mewkiz/flac/frame"
	"github.com/mewkiz/flac/meta"

	"separate/sound"
	"separate/wavio"
)

const (
	flacBlock       = 4096 // samples of each channel in a frame
	flacMaxChannels = 8
)

// A flacWriter is a sound.Writer.
type flacWriter struct {
	encoder  *flac.Encoder
	sink     *flacSink
	encoding wavio.Encoding
	pending  []int32 // interleaved; less than a frame between calls
	planes   [][]int32
}

func newFLACWriter(w io.WriteSeeker, f sound.Format, e wavio.Encoding, timeReference int64) (*flacWriter, error) {
	info := &meta.StreamInfo{
		BlockSizeMin: flacBlock, BlockSizeMax: flacBlock,
		SampleRate: uint32(f.Rate), NChannels: uint8(f.Channels), BitsPerSample: uint8(e.Bits()),
	}
	comment := &meta.VorbisComment{Vendor: "separate"}
	if f.Layout != 0 && f.Layout != flacLayouts[f.Channels] {
		comment.Tags = append(comment.Tags, [2]string{layoutField, fmt.Sprintf("0x%04X", f.Layout)})
	}
	if timeReference >= 0 {
		comment.Tags = append(comment.Tags, [2]string{placeField, fmt.Sprint(timeReference)})
	}
	var blocks []*meta.Block
	if comment.Tags != nil {
		// The encoder works out any length but 0.
		blocks = append(blocks, &meta.Block{Header: meta.Header{Type: meta.TypeVorbisComment, Length: 1}, Body: comment})
	}
	sink := &flacSink{file: w}
	encoder, err := flac.NewEncoder(sink, info, blocks...)
	if err != nil {
		return nil, err
	}
	encoder.EnablePredictionAnalysis(false)
	planes := make([][]int32, f.Channels)
	for c := range planes {
		planes[c] = make([]int32, flacBlock)
	}
	return &flacWriter{encoder, sink, e, make([]int32, 0, flacBlock*f.Channels), planes}, sink.flush()
}

// Write implements sound.Writer.
func (w *flacWriter) Write(samples []float32) error {
	for len(samples) > 0 {
		have := len(w.pending)
		n := min(len(samples), cap(w.pending)-have)
		w.pending = w.pending[:have+n]
		if err := w.encoding.Quantize(w.pending[have:], samples[:n]); err != nil {
			return err
		}
		if samples = samples[n:]; len(w.pending) == cap(w.pending) {
			if err := w.writeFrame(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close writes the last frame, then the length and the checksum into the header.
func (w *flacWriter) Close() error {
	if len(w.pending) > 0 {
		if err := w.writeFrame(); err != nil {
			return err
		}
	}
	if err := w.encoder.Close(); err != nil {
		return err
	}
	// The encoder counts the short last frame as the least block size, which RFC 9639 (8.2) excludes.
	const blockSizesAt = 8
	_, _ = w.sink.Seek(blockSizesAt, io.SeekStart)
	_, _ = w.sink.Write([]byte{flacBlock >> 8, flacBlock & 0xFF, flacBlock >> 8, flacBlock & 0xFF})
	return w.sink.flush()
}

func (w *flacWriter) writeFrame() error {
	channels := len(w.planes)
	n := len(w.pending) / channels
	f := &frame.Frame{Header: frame.Header{
		HasFixedBlockSize: true, BlockSize: uint16(n), SampleRate: frameRate(w.encoder.Info.SampleRate),
		Channels: frame.Channels(channels - 1), BitsPerSample: w.encoder.Info.BitsPerSample,
	}}
	for c, plane := range w.planes {
		for i := range n {
			plane[i] = w.pending[i*channels+c]
		}
		f.Subframes = append(f.Subframes, &frame.Subframe{SubHeader: predict(plane[:n]), Samples: plane[:n], NSamples: n})
	}
	w.pending = w.pending[:0]
	if err := w.encoder.WriteFrame(f); err != nil {
		return err
	}
	return w.sink.flush()
}

// frameRate returns the rate for a frame's header: 0, which refers to the stream's, where it does not fit.
func frameRate(rate uint32) uint32 {
	if rate <= 0xFFFF || rate%10 == 0 && rate/10 <= 0xFFFF {
		return rate
	}
	return 0
}

// predict picks the fixed predictor with the least absolute residual, and the
// Rice parameter for that residual's mean. The predictor of order k leaves the
// kth differences. The encoder's own analysis is off: it tries 75 codings of
// every frame, and none with the Rice parameters above 14 that 24 bits need.
func predict(samples []int32) frame.SubHeader {
	const maxOrder = 4
	if len(samples) <= maxOrder {
		return frame.SubHeader{Pred: frame.PredVerbatim}
	}
	var sums, last [maxOrder + 1]int64
	constant := true
	for i, s := range samples {
		constant = constant && s == samples[0]
		d := int64(s)
		for k := range min(i, maxOrder) + 1 {
			sums[k] += max(d, -d)
			d, last[k] = d-last[k], d
		}
	}
	if constant {
		return frame.SubHeader{Pred: frame.PredConstant}
	}
	order := 0
	for k, sum := range sums {
		if sum < sums[order] {
			order = k
		}
	}
	parameter := uint(bits.Len64(uint64(sums[order]) / uint64(len(samples))))
	method := frame.ResidualCodingMethodRice1
	if parameter > 14 {
		method = frame.ResidualCodingMethodRice2
	}
	return frame.SubHeader{
		Pred: frame.PredFixed, Order: order, ResidualCodingMethod: method,
		RiceSubframe: &frame.RiceSubframe{Partitions: []frame.RicePartition{{Param: parameter}}},
	}
}

// A flacSink gathers the encoder's small writes. Errors of the file come from
// flush, and so do not pass through the encoder, which rewords them.
type flacSink struct {
	file     io.WriteSeeker
	gathered []byte
	err      error
}

func (s *flacSink) Write(p []byte) (int, error) {
	s.gathered = append(s.gathered, p...)
	return len(p), nil
}

func (s *flacSink) Seek(offset int64, whence int) (at int64, _ error) {
	if s.flush() == nil {
		at, s.err = s.file.Seek(offset, whence)
	}
	return at, nil
}

func (s *flacSink) flush() error {
	if s.err == nil {
		_, s.err = s.file.Write(s.gathered)
	}
	s.gathered = s.gathered[:0]
	return s.err
}
