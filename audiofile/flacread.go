package audiofile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"

	"github.com/mewkiz/flac/frame"
	"github.com/mewkiz/flac/meta"

	"separate/sound"
	"separate/wavio"
)

// flacLayouts are the channel masks that FLAC implies, by number of channels (RFC 9639, 9.1.3).
var flacLayouts = [...]uint32{3: 0x7, 4: 0x33, 5: 0x607, 6: 0x60F, 7: 0x70F, 8: 0x63F}

// The comments that state any other channel mask, and the time reference.
const layoutField, placeField = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK", "TIME_REFERENCE"

// comment returns the number in a field of a block of comments (RFC 9639, 8.6).
func comment(block []byte, field string) (int64, bool) {
	at := regexp.MustCompile(`(?i)\x00{3}` + field + `=`).FindIndex(block)
	if at == nil || at[0] == 0 {
		return 0, false
	}
	end := min(at[0]+3+int(block[at[0]-1]), len(block)) // by its length, of which the zeros are the upper bytes
	v, err := strconv.ParseInt(string(block[at[1]:max(end, at[1])]), 0, 64)
	return v, err == nil
}

func decodeFLAC(in *io.SectionReader, out *decoded) error {
	r := bufio.NewReaderSize(in, 64<<10)
	info, format, err := readFLACHeader(r, out)
	if err != nil {
		return err
	}
	encoding := wavio.Int16
	switch {
	case info.BitsPerSample > 24:
		return deepFLAC
	case info.BitsPerSample > 16:
		encoding = wavio.Int24
	}
	stated := int64(info.NSamples) // 0 when unknown
	if err := out.start(format, stated, encoding); err != nil {
		return err
	}
	var block []float32
	for {
		// The frames say where the samples end: the stated length may be missing or stale.
		next, _ := r.Peek(8)
		isFrame := len(next) > 1 && next[0] == 0xFF && next[1]&0xFE == 0xF8
		if bytes.HasPrefix(next, []byte("fLaC")) {
			return out.refuse("it is several FLAC files end to end; join them with an audio editor")
		}
		if !isFrame && (len(next) == 0 || startsTag(next) || stated > 0 && out.length >= stated) {
			if out.length < stated {
				out.warnCutShort()
			}
			break
		}
		f, err := readFLACFrame(r, info)
		if isEOF(err) {
			out.warnCutShort()
			break
		}
		if err != nil {
			return err
		}
		if f.SampleRate != info.SampleRate || f.Channels.Count() != format.Channels || f.BitsPerSample > info.BitsPerSample {
			return out.refuse("at %.2f s it changes from %d Hz and %d × %d bits to %d Hz and %d × %d bits; export it in one format",
				out.seconds(), format.Rate, format.Channels, info.BitsPerSample, f.SampleRate, f.Channels.Count(), f.BitsPerSample)
		}
		block = interleave(block[:0], f)
		if err := out.Write(block); err != nil {
			return err
		}
	}
	return nil
}

// readFLACHeader reads the metadata blocks. Only the first is parsed by package
// meta, which allocates whatever the others claim.
func readFLACHeader(r *bufio.Reader, out *decoded) (*meta.StreamInfo, sound.Format, error) {
	if _, err := r.Discard(len("fLaC")); err != nil {
		return nil, sound.Format{}, err
	}
	block, err := meta.New(r)
	if err != nil || block.Type != meta.TypeStreamInfo || block.Parse() != nil {
		return nil, sound.Format{}, errors.New("no stream information")
	}
	info := block.Body.(*meta.StreamInfo)
	format := sound.Format{Rate: int(info.SampleRate), Channels: int(info.NChannels), Layout: flacLayouts[info.NChannels]}
	for !block.IsLast {
		if block, err = meta.New(r); err != nil {
			return nil, format, err
		}
		body, err := io.ReadAll(io.LimitReader(r, block.Length))
		if err != nil {
			return nil, format, err
		}
		if block.Type != meta.TypeVorbisComment {
			continue
		}
		if mask, ok := comment(body, layoutField); ok {
			format.Layout = uint32(mask)
		}
		if place, ok := comment(body, placeField); ok {
			out.place = place
		}
	}
	return info, format, nil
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

func interleave(dst []float32, f *frame.Frame) []float32 {
	channels := len(f.Subframes)
	dst = append(dst, make([]float32, channels*int(f.BlockSize))...)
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
