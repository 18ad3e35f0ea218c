package audiofile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/mewkiz/flac/meta"

	"separate/sound"
	"separate/wavio"
)

// flacLayouts are the channel masks that FLAC implies, by number of channels (RFC 9639, 9.1.3).
var flacLayouts = [...]uint32{3: 0x7, 4: 0x33, 5: 0x607, 6: 0x60F, 7: 0x70F, 8: 0x63F}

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
	at, _ := in.Seek(0, io.SeekCurrent)
	frames := flacFrames{in: in, info: info, at: at - int64(r.Buffered())}
	order := flacOrder{out: out, stated: stated}
	if info.BlockSizeMin == info.BlockSizeMax { // else the first frame tells
		order.blockSize = int64(info.BlockSizeMax)
	}
	for {
		// The frames say where the samples end: the stated length may be missing or stale.
		next := frames.peek()
		if bytes.HasPrefix(next, []byte("fLaC")) {
			return out.refuse("it is several FLAC files end to end; join them with an audio editor")
		}
		if !startsFLACFrame(next) && (len(next) == 0 || startsTag(next) || stated > 0 && !order.isCutShort()) {
			if order.isCutShort() {
				out.warnCutShort()
			}
			break
		}
		f, err := frames.next()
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
		if err := order.add(f); err != nil {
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
		if mask, err := strconv.ParseUint(comment(body, layoutField), 0, 32); err == nil {
			format.Layout = uint32(mask)
		}
		out.place = parsePlace(comment(body, placeField))
	}
	return info, format, nil
}
