package audiofile

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"separate/sound"
)

// fuzzDecoder checks that any bytes give a recording that can be read to its end, or an
// error of one line. A panic counts against us unless it is that of a decoding library.
func fuzzDecoder(t *testing.T, run decoder, data []byte) {
	const mostBytes = 1 << 20
	var f File
	defer f.Close()
	temp, err := f.opened.newTemp()
	if err != nil {
		t.Fatal(err)
	}
	out := &decoded{ctx: untilFull{t.Context(), temp, mostBytes}, temp: temp}
	if err := run(section(data), out); err != nil {
		if strings.Contains(err.Error(), "\n") {
			t.Fatalf("more than a line: %q", err)
		}
		return
	}
	if err := f.openWAV(temp.file, temp.size); err != nil {
		t.Fatal(err)
	}
	if _, err := sound.Load(f); err != nil || f.Len() != out.length {
		t.Fatalf("%d samples of %d: %v", f.Len(), out.length, err)
	}
	out.allWarnings()
}

// untilFull ends a decoding that has written much, as a few bytes can stand for hours of silence.
type untilFull struct {
	context.Context
	temp *tempFile
	most int64
}

func (c untilFull) Err() error {
	if c.temp.size > c.most {
		return errors.New("enough")
	}
	return nil
}

// tiny returns a file of a few frames.
func tiny(f *testing.F, options string) []byte {
	return read(f, encode(f, "-t 0.02 -fflags +bitexact "+options))
}

func FuzzFLACFrames(f *testing.F) {
	f.Add(tiny(f, "-f flac -frame_size 64 -ar 8000 -metadata_header_padding 0 -metadata time_reference=5"))
	f.Add(tiny(f, "-f flac -frame_size 128 -ar 24000 -ac 1 -metadata_header_padding 0"))
	f.Fuzz(func(t *testing.T, data []byte) { fuzzDecoder(t, decodeFLAC, data) })
}

// The second page stays as it is: it has the setup header, which is package vorbis's to read.
func FuzzOggPages(f *testing.F) {
	pages := bytes.SplitAfterN(tiny(f, "-f ogg -c:a libvorbis -ar 8000 -ac 1 -t 0.3 -page_duration 30000"), []byte("OggS"), 4)
	f.Add(slices.Concat(pages[0], pages[1]), pages[3])
	f.Fuzz(func(t *testing.T, first, later []byte) {
		fuzzDecoder(t, decodeVorbis, withChecksums(slices.Concat(first, pages[2], later)))
	})
}

func TestAStreamThatEndsWithinItsHeadersIsNamed(t *testing.T) {
	const flagsAt, firstAndLast = 5, 2 | 4
	file := read(t, encode(t, "-f ogg -c:a libvorbis"))
	file[flagsAt] = firstAndLast
	wantError(t, save(t, withChecksums(file[:1+bytes.Index(file[1:], []byte("OggS"))])), "damaged Ogg Vorbis file (it ends within its headers)")
}

func TestAWrongCountOfCommentsDoesNoHarm(t *testing.T) {
	path := encode(t, "-f ogg -c:a libvorbis")
	want, _ := load(t, path)
	file := read(t, path)
	vendor := file[bytes.Index(file, []byte("\x03vorbis"))+len("\x03vorbis"):]
	copy(vendor[4+vendor[0]:], "\xFF\xFF\xFF\xFF")
	if got, _ := load(t, save(t, withChecksums(file))); distance(got.Samples, want.Samples) > 0 {
		t.Error("the samples differ")
	}
}

// Package vorbis would ask for 16 GiB.
func TestACodebookWithoutEntriesIsRefused(t *testing.T) {
	file := read(t, encode(t, "-f ogg -c:a libvorbis"))
	const entriesAt = len("\x05vorbis") + 1 + 3 + 2
	clear(file[bytes.Index(file, []byte("\x05vorbis"))+entriesAt:][:3])
	wantError(t, save(t, withChecksums(file)), "a codebook is impossible")
}

// withChecksums returns a copy in which each page has its checksum, so that a change gets past that.
func withChecksums(file []byte) []byte {
	const headerSize = 27
	file = slices.Clone(file)
	for page := file; len(page) >= headerSize && len(page) >= headerSize+int(page[26]); {
		size := headerSize + int(page[26])
		for _, segment := range page[headerSize:size] {
			size += int(segment)
		}
		if size > len(page) {
			break
		}
		binary.LittleEndian.PutUint32(page[22:], oggChecksum(page[:size]))
		page = page[size:]
	}
	return file
}
