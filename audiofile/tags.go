package audiofile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"image"
	_ "image/jpeg" // the two kinds of cover that every tagged format takes
	_ "image/png"
	"io"
	"strings"

	"github.com/dhowden/tag"

	"separate/sound"
	"separate/wavio"
)

// maxCover is the bytes of the largest cover that is kept. A block of FLAC holds 16 MiB.
const maxCover = 15 << 20

// Tags returns the file's title, artist, album and cover. What is damaged counts as absent.
func (f *File) Tags(ctx context.Context) sound.Tags {
	var t sound.Tags
	block := f.Bytes()
	switch source := f.Source.(type) {
	case foreignSource:
		t = source.header.Tags
		t.Cover, _ = f.reading(ctx, 0).add("-map 0:v -map -0:V -codec copy -frames 1 -f image2pipe pipe:1").Output()
	case *wavio.Reader:
		t, block = source.Tags, cmp.Or(source.ID3, block)
	}
	if m := readTags(block); m != nil {
		t.Title, t.Artist, t.Album = cmp.Or(m.Title(), t.Title), cmp.Or(m.Artist(), t.Artist), cmp.Or(m.Album(), t.Album)
		if picture := m.Picture(); picture != nil {
			t.Cover = picture.Data
		}
	}
	if pictureBlock(t.Cover) == nil {
		t.Cover = nil
	}
	for _, text := range []*string{&t.Title, &t.Artist, &t.Album} {
		*text = strings.ToValidUTF8(strings.TrimSpace(strings.ReplaceAll(*text, "\x00", " ")), "\uFFFD")
	}
	return t
}

// readTags returns nil if the file has no tags that package tag can read.
func readTags(file *io.SectionReader) (m tag.Metadata) {
	err := recovered(func() (err error) {
		m, err = tag.ReadFrom(io.NewSectionReader(file, 0, file.Size()))
		return err
	})
	if err != nil {
		return nil
	}
	return m
}

// id3Place returns the time reference that a DAW has put into an ID3 tag, or sound.Unplaced.
func id3Place(file *io.SectionReader) int64 {
	if m := readTags(file); m != nil {
		for _, frame := range m.Raw() {
			if field, ok := frame.(*tag.Comm); ok && strings.EqualFold(field.Description, placeField) {
				return parsePlace(strings.Trim(field.Text, "\x00"))
			}
		}
	}
	return sound.Unplaced
}

// textFields returns the tags of text as Vorbis comments, whose names ffmpeg takes too.
func textFields(t sound.Tags) (fields [][2]string) {
	for _, field := range [][2]string{{"TITLE", t.Title}, {"ARTIST", t.Artist}, {"ALBUM", t.Album}} {
		if field[1] != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

// pictureBlock returns a front cover as FLAC and Opus hold it (RFC 9639, 8.8),
// or nil unless it is a JPEG or PNG file that fits.
func pictureBlock(cover []byte) []byte {
	const frontCover, bitsPerPixel = 3, 24
	size, kind, err := image.DecodeConfig(bytes.NewReader(cover))
	if err != nil || kind != "jpeg" && kind != "png" || len(cover) > maxCover {
		return nil
	}
	mime := "image/" + kind
	block, _ := binary.Append(nil, binary.BigEndian, []uint32{frontCover, uint32(len(mime))})
	// No description, and no palette.
	block, _ = binary.Append(append(block, mime...), binary.BigEndian,
		[]uint32{0, uint32(size.Width), uint32(size.Height), bitsPerPixel, 0, uint32(len(cover))})
	return append(block, cover...)
}
