package audiofile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"runtime"
	"slices"

	"github.com/mewkiz/flac/frame"
	"github.com/mewkiz/flac/meta"

	"separate/internal/parallel"
)

// One core decodes a stretch of so many bytes at a time, but no more than so many values: silence packs very well.
const flacStretch, flacStretchValues = 512 << 10, 2 << 20

// flacFrames reads a file's frames in turn. They do not state their sizes, so further cores guess where
// later ones begin, and a guess counts only if the frame before turns out to end there.
type flacFrames struct {
	in    *io.SectionReader
	info  *meta.StreamInfo
	at    int64 // the next frame's first byte
	ahead []flacFrame
}

type flacFrame struct {
	frame.Header
	from, to int64
	samples  []float32
	err      error
}

func startsFLACFrame(b []byte) bool { return len(b) > 1 && b[0] == 0xFF && b[1]&0xFE == 0xF8 }

// peek returns the next few bytes.
func (s *flacFrames) peek() []byte {
	head := make([]byte, 8)
	n, _ := s.in.ReadAt(head, s.at)
	return head[:n]
}

func (s *flacFrames) next() (flacFrame, error) {
	i := slices.IndexFunc(s.ahead, func(f flacFrame) bool { return f.from == s.at })
	if i < 0 {
		stretches := make([][]flacFrame, runtime.GOMAXPROCS(0))
		parallel.Each(len(stretches), func(i int) { stretches[i] = s.stretch(s.at+int64(i)*flacStretch, i > 0) })
		i, s.ahead = 0, slices.Concat(stretches...)
	}
	f := s.ahead[i]
	s.at, s.ahead = f.to, s.ahead[i+1:]
	return f, f.err
}

// stretch decodes the frames that begin in a stretch, up to the first that fails.
func (s *flacFrames) stretch(from int64, guess bool) (frames []flacFrame) {
	const mostGuesses = 20
	r := bufio.NewReaderSize(nil, 32<<10)
	var rest *io.SectionReader
	start := func(at int64) {
		rest = io.NewSectionReader(s.in, at, s.in.Size()-at)
		r.Reset(rest)
	}
	position := func() int64 {
		read, _ := rest.Seek(0, io.SeekCurrent)
		return s.in.Size() - rest.Size() + read - int64(r.Buffered())
	}
	start(min(from, s.in.Size()))
	for values, guesses := 0, 0; position() < from+flacStretch && values < flacStretchValues && guesses < mostGuesses; {
		if head, _ := r.Peek(2); guess && !startsFLACFrame(head) {
			if _, err := r.Discard(1); err != nil {
				break
			}
			continue
		}
		f := flacFrame{from: position()}
		f.err = recovered(func() error {
			parsed, err := readFLACFrame(r, s.info)
			if err == nil {
				f.Header, f.samples, f.to = parsed.Header, interleave(parsed), position()
			}
			return err
		})
		if guess && f.err != nil {
			guesses++
			start(f.from + 1)
			continue
		}
		if frames, values, guess = append(frames, f), values+len(f.samples), false; f.err != nil {
			break
		}
	}
	return frames
}

// loggedRates are the rates, by their codes, at which package frame prints a request for test files with every frame.
var loggedRates = map[byte]uint32{2: 176400, 7: 24000}

func readFLACFrame(r *bufio.Reader, info *meta.StreamInfo) (*frame.Frame, error) {
	// A logged rate is hidden from the package. That spoils its checksums, so we take our own.
	var in io.Reader = r
	var sum crc16
	var hidden uint32
	if head, _ := r.Peek(3); len(head) == 3 && head[0] == 0xFF && loggedRates[head[2]&15] != 0 {
		hidden = loggedRates[head[2]&15]
		in = io.MultiReader(bytes.NewReader([]byte{head[0], head[1], head[2] &^ 15}), io.TeeReader(r, &sum))
		_, _ = io.CopyN(&sum, r, 3)
	}
	f, err := frame.New(in)
	if err != nil && (hidden == 0 || isEOF(err)) {
		return nil, err
	}
	// 0 stands for that of the stream.
	f.SampleRate, f.BitsPerSample = cmp.Or(f.SampleRate, hidden, info.SampleRate), cmp.Or(f.BitsPerSample, info.BitsPerSample)
	switch err = f.Parse(); {
	case hidden != 0 && sum == 0:
		return f, nil
	case hidden != 0 && !isEOF(err):
		return nil, errors.New("wrong checksum")
	}
	return f, err
}

func isEOF(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

func interleave(f *frame.Frame) []float32 {
	channels := len(f.Subframes)
	dst := make([]float32, channels*int(f.BlockSize))
	scale := 1 / float32(int(1)<<(f.BitsPerSample-1))
	for c, subframe := range f.Subframes {
		for i, v := range subframe.Samples {
			dst[i*channels+c] = float32(v) * scale
		}
	}
	return dst
}

// A crc16 is the checksum of a frame (RFC 9639, 9.3). Over a whole frame it is 0.
type crc16 uint16

func (c *crc16) Write(p []byte) (int, error) {
	for _, b := range p {
		*c ^= crc16(b) << 8
		for range 8 {
			*c = *c<<1 ^ *c>>15*0x8005
		}
	}
	return len(p), nil
}
