package audiofile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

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
	at, _ := in.Seek(0, io.SeekCurrent)
	frames := flacFrames{in: in, info: info, at: at - int64(r.Buffered())}
	for {
		// The frames say where the samples end: the stated length may be missing or stale.
		next := frames.peek()
		if bytes.HasPrefix(next, []byte("fLaC")) {
			return out.refuse("it is several FLAC files end to end; join them with an audio editor")
		}
		if !startsFLACFrame(next) && (len(next) == 0 || startsTag(next) || stated > 0 && out.length >= stated) {
			if out.length < stated {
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
		if err := out.Write(f.samples); err != nil {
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
