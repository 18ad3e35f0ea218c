package audiofile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"separate/wavio"
)

// sniffSize is how far into a file, after its tags, the first MP3 frames may lie.
const sniffSize = 32 << 10

// foreign, as an error, names a format that only ffmpeg reads. It is empty for
// content that is not recognised.
type foreign string

func (f foreign) Error() string { return string(f) + " needs ffmpeg" }

const deepFLAC foreign = "32-bit FLAC"

// signatures tell the common foreign formats, some of which may hold MP3 frames.
var signatures = []struct {
	at     int
	text   string
	format foreign
}{
	{8, "AIF", "AIFF"},
	{4, "ftyp", "M4A or MP4"},
	{28, "OpusHead", "Opus"},
	{0, "OggS", "this kind of Ogg"},
	{0, "caff", "CAF"},
	{0, "riff", "Wave64"},
	{8, "AVI ", "AVI"},
	{0, "\x1A\x45\xDF\xA3", "Matroska or WebM"},
	{0, "\x30\x26\xB2\x75", "WMA"},
	{0, "wvpk", "WavPack"},
	{0, ".snd", "AU"},
	{0, "\x00\x00\x01\xBA", "MPEG video"},
	{0, "FLV\x01", "Flash video"},
	{0, "\x06\x0E\x2B\x34", "MXF"},
	{0, "FRM8", "DSD"},
	{0, "DSD ", "DSD"},
	{0, "nut/", "NUT"},
	{4, "moov", "QuickTime"},
	{4, "mdat", "QuickTime"},
	{4, "wide", "QuickTime"},
}

// openNatively picks a reader by the file's content. It returns a foreign if there is none.
func (f *File) openNatively(ctx context.Context) error {
	start := afterID3(f.input, 0)
	body := io.NewSectionReader(f.input, start, max(0, f.size-start))
	head, err := io.ReadAll(io.NewSectionReader(body, 0, sniffSize))
	has := func(at int, text string) bool { return len(head) > at && bytes.HasPrefix(head[at:], []byte(text)) }
	switch {
	case err != nil:
		return cannotOpen(err)
	case wavio.Is(head):
		return f.openWAV(body, body.Size())
	case has(0, "fLaC"):
		return f.decode(ctx, "FLAC", decodeFLAC, body)
	case has(0, "OggS") && has(28, "\x01vorbis"):
		return f.decode(ctx, "Ogg Vorbis", decodeVorbis, body)
	}
	for _, s := range signatures {
		if has(s.at, s.text) {
			return s.format
		}
	}
	if isFreeFormat(head) {
		return errors.New("it is an MP3 with a free bit rate, which neither this program nor ffmpeg reads; convert it with mpg123 -w or lame --decode")
	}
	if isMP3(head) {
		return f.decode(ctx, "MP3", decodeMP3, body)
	}
	return foreign("")
}

// afterID3 returns the position after the ID3v2 tags, if any, at a position.
func afterID3(r io.ReaderAt, at int64) int64 {
	var head [id3HeaderSize]byte
	for {
		n, _ := r.ReadAt(head[:], at)
		size := id3Size(head[:n])
		if size == 0 {
			return at
		}
		at += int64(size)
	}
}

// startsTag reports whether b starts with one of the tags that follow the audio in a file.
func startsTag(b []byte) bool {
	return slices.ContainsFunc([]string{"TAG", "ID3", "APETAGEX", "LYRICS"}, func(name string) bool { return bytes.HasPrefix(b, []byte(name)) })
}

const id3HeaderSize = 10

// id3Size returns the size of the ID3v2 tag that starts b, or 0.
func id3Size(b []byte) int {
	if len(b) < id3HeaderSize || string(b[:3]) != "ID3" || b[3] > 4 || (b[6]|b[7]|b[8]|b[9])&0x80 != 0 {
		return 0
	}
	size := id3HeaderSize + (int(b[6])<<21 | int(b[7])<<14 | int(b[8])<<7 | int(b[9]))
	if hasFooter := b[5]&0x10 != 0; hasFooter {
		size += id3HeaderSize
	}
	return size
}
