package audiofile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"regexp"
	"strconv"
	"sync"

	"github.com/mewkiz/flac/frame"
	"github.com/mewkiz/flac/meta"

	"separate/sound"
	"separate/wavio"
)

// flacLayouts are the channel masks that FLAC implies, by number of channels (RFC 9639, 9.1.3).
var flacLayouts = [...]uint32{3: 0x7, 4: 0x33, 5: 0x607, 6: 0x60F, 7: 0x70F, 8: 0x63F}

// layoutField is the comment that states any other channel mask.
const layoutField = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK"

var layoutComment = regexp.MustCompile(`(?i)` + layoutField + `=0x([0-9a-f]{1,8})`)

func decodeFLAC(in *io.SectionReader, out *decoded) error {
	r := bufio.NewReaderSize(in, 64<<10)
	info, format, err := readFLACHeader(r)
	if err != nil {
		return err
	}
	encoding := wavio.Int16
	switch {
	case info.BitsPerSample > 24:
		return foreign("32-bit FLAC")
	case info.BitsPerSample > 16:
		encoding = wavio.Int24
	}
	if format.Rate == 24000 || format.Rate == 176400 {
		muteFLACLog()
	}
	stated := int64(info.NSamples) // 0 when unknown
	if err := out.start(format, stated, encoding); err != nil {
		return err
	}
	var block []float32
	for stated == 0 || out.length < stated {
		if _, err := r.Peek(1); stated == 0 && errors.Is(err, io.EOF) {
			break
		}
		f, err := readFLACFrame(r, info)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			out.warnCutShort()
			break
		}
		if err != nil {
			return err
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
func readFLACHeader(r *bufio.Reader) (*meta.StreamInfo, sound.Format, error) {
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
		if field := layoutComment.FindSubmatch(body); field != nil {
			mask, _ := strconv.ParseUint(string(field[1]), 16, 32)
			format.Layout = uint32(mask)
		}
	}
	return info, format, nil
}

func readFLACFrame(r io.Reader, info *meta.StreamInfo) (*frame.Frame, error) {
	f, err := frame.New(r)
	if err != nil {
		return nil, err
	}
	if f.BitsPerSample == 0 { // stands for that of the stream
		f.BitsPerSample = info.BitsPerSample
	}
	if f.Channels.Count() != int(info.NChannels) || f.BitsPerSample != info.BitsPerSample {
		return nil, fmt.Errorf("a frame has %d channels of %d bits, unlike the stream", f.Channels.Count(), f.BitsPerSample)
	}
	return f, f.Parse()
}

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

// muteFLACLog keeps from the standard logger the request for test files that
// package frame prints for every frame at two sample rates. Other lines pass.
var muteFLACLog = sync.OnceFunc(func() { log.SetOutput(withoutFLAC{log.Writer()}) })

type withoutFLAC struct{ io.Writer }

func (w withoutFLAC) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("frame.Frame.parseHeader:")) {
		return len(line), nil
	}
	return w.Writer.Write(line)
}
