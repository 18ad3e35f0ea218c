package wavio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "separate/internal/seeded"
	"separate/sound"
)

var le = binary.LittleEndian

// Parts of a mono file at 8 kHz, spelled out byte by byte.
const (
	riff    = "RIFF\x00\x00\x00\x00WAVE"
	fmt16   = "fmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1F\x00\x00\x80\x3E\x00\x00\x02\x00\x10\x00"
	fmt24   = "fmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1F\x00\x00\x00\x7D\x00\x00\x04\x00\x18\x00"
	halves  = "\x00\x40\x00\xC0" // 0.5, -0.5
	data16  = "data\x04\x00\x00\x00" + halves
	oddList = "LIST\x03\x00\x00\x00abc"
)

func open(file []byte) (*Reader, error) { return NewReader(bytes.NewReader(file), int64(len(file))) }

type fataler interface{ Fatal(...any) }

func load(t fataler, file []byte) (*Reader, []float32) {
	r, err := open(file)
	if err != nil {
		t.Fatal(err)
	}
	b, err := sound.Load(r)
	if err != nil {
		t.Fatal(err)
	}
	return r, b.Samples
}

var untidy = map[string]string{
	"plain":                  riff + fmt16 + data16,
	"odd chunk, padded":      riff + oddList + "\x00" + fmt16 + oddList + "\x00" + data16,
	"odd chunk, not padded":  riff + oddList + fmt16 + oddList + data16,
	"chunk after the data":   riff + fmt16 + data16 + oddList + "\x00",
	"format after the data":  riff + data16 + fmt16,
	"ID3v1 tag":              riff + fmt16 + data16 + "TAG" + strings.Repeat("x", 125),
	"size 0":                 riff + fmt16 + "data\x00\x00\x00\x00" + halves,
	"size left by ffmpeg":    riff + fmt16 + "data\xFF\xFF\xFF\xFF" + halves,
	"size left by sox":       riff + fmt16 + "data\x00\xF0\xFF\x7F" + halves,
	"size left by arecord":   riff + fmt16 + "data\x00\x00\x00\x80" + halves,
	"half a sample too many": riff + fmt16 + "data\x05\x00\x00\x00" + halves + "\x01",
	"RF64 on a pipe":         "RF64\xFF\xFF\xFF\xFFWAVEds64\x1C\x00\x00\x00" + strings.Repeat("\x00", 28) + fmt16 + "data\xFF\xFF\xFF\xFF" + halves,
	"24 bits high in 32":     riff + fmt24 + "data\x08\x00\x00\x00\x00\x00\x00\x40\x00\x00\x00\xC0",
}

func TestUntidyFilesReadLikePlainOnes(t *testing.T) {
	for name, file := range untidy {
		t.Run(name, func(t *testing.T) {
			r, got := load(t, []byte(file))
			if !slices.Equal(got, []float32{0.5, -0.5}) || r.Format() != (sound.Format{Rate: 8000, Channels: 1}) || r.Warnings != nil {
				t.Errorf("got %v as %+v, with warnings %q", got, r.Format(), r.Warnings)
			}
		})
	}
}

func TestTwentyFourBitsLowInThirtyTwo(t *testing.T) {
	_, got := load(t, []byte(riff+fmt24+"data\x08\x00\x00\x00\x00\x00\x40\x00\x01\x00\xC0\xFF"))
	if want := []float32{0.5, -0.5 + 0x1p-23}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWrongSizesLoseNoSamples(t *testing.T) {
	more := strings.Repeat("\x01", 8000)
	for _, c := range []struct {
		data    string
		length  int
		warning string
	}{
		{"data\x00\x00\x00\xC0" + halves, 2, "cut short"},
		{data16 + more, 4002, "goes on after"},
		{data16 + lookalike + more, 4006, "goes on after"},
		{"data\x00\x00\x00\x00" + lookalike + more, 4004, ""},
		{data16 + "ID3\x03" + more, 2, ""},
		{data16 + strings.Repeat("\x00", 8000), 2, ""},
	} {
		r, got := load(t, []byte(riff+fmt16+c.data))
		if all := strings.Join(r.Warnings, ""); len(got) != c.length || !strings.Contains(all, c.warning) || c.warning == "" && all != "" {
			t.Errorf("%.20q: got %d samples and warnings %q, want %d and %q", c.data, len(got), r.Warnings, c.length, c.warning)
		}
	}
}

// lookalike is samples that spell the header of a chunk.
const lookalike = "a#Zq\x10\x00\x00\x00"

// strewn is a file of any size in which, after its head, any read up to 4 GiB finds a lookalike.
type strewn []byte

func (s strewn) ReadAt(p []byte, at int64) (int, error) {
	clear(p)
	if copy(p, s[min(at, int64(len(s))):]) == 0 && at < 1<<32+100 {
		copy(p, lookalike)
	}
	return len(p), nil
}

func TestTimeReference(t *testing.T) {
	const late = 5 << 30
	var file bytes.Buffer
	w, err := NewPlacedWriter(&file, sound.Format{Rate: 8000, Channels: 1}, 1, Int16, late)
	if err != nil || w.Write([]float32{0}) != nil {
		t.Fatal(err)
	}
	bext := "bext\x5A\x02\x00\x00" + strings.Repeat(" ", 338) + "\x07\x00\x00\x00\x01\x00\x00\x00" + strings.Repeat("\x00", 256)
	for file, want := range map[string]int64{file.String(): late, riff + fmt16 + data16 + bext: 1<<32 + 7, untidy["plain"]: sound.Unplaced} {
		if r, _ := load(t, []byte(file)); r.TimeReference() != want {
			t.Errorf("got %d, want %d", r.TimeReference(), want)
		}
	}
}

func TestRefusals(t *testing.T) {
	with := func(at int, field string) string {
		return riff + fmt16[:8+at] + field + fmt16[8+at+len(field):] + data16
	}
	for want, file := range map[string]string{
		"not a WAV":       "RIFF\x00\x00\x00\x00AVI ",
		"no format chunk": riff + data16,
		"end to end":      untidy["plain"] + untidy["plain"],
		"no data chunk":   riff + fmt16,
		"0 channels":      with(2, "\x00\x00"),
		"at 0 Hz":         with(4, "\x00\x00"),
		"of 48 bits":      with(14, "\x30"),
		"compressed":      with(0, "\x11"),
		"extensible":      with(0, "\xFE\xFF"),
	} {
		if _, err := open([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMoreThanFourGiB(t *testing.T) {
	const length = 5 << 29 // 5 GiB of 16 bits
	mono := sound.Format{Rate: 8000, Channels: 1}
	for name, head := range map[string][]byte{
		"RF64":    header(mono, length, Int16, sound.Unplaced, sound.Tags{}),
		"open":    header(mono, UnknownLength, Int16, sound.Unplaced, sound.Tags{}),
		"wrapped": []byte(riff + fmt16 + "data\x00\x00\x00\x40"),
	} {
		r, err := NewReader(strewn(head), int64(len(head))+2*length)
		if err != nil || r.Len() != length || r.Warnings != nil || r.ReadAt(make([]float32, 1), length-1) != nil {
			t.Errorf("%s: got %+v, %v", name, r, err)
		}
	}
}

func TestAnySpanEqualsThatPartOfTheWhole(t *testing.T) {
	whole := make([]float32, 3*40_000) // several blocks
	for i := range whole {
		whole[i] = float32(i%60_001-30_000) * 0x1p-15
	}
	for _, e := range []Encoding{Float32, Int16, Int24} {
		r, _ := load(t, write(t, sound.Format{Rate: 8000, Channels: 3}, e, whole))
		rapid.Check(t, func(t *rapid.T) {
			from := rapid.Int64Range(0, r.Len()).Draw(t, "from")
			to := rapid.Int64Range(from, r.Len()).Draw(t, "to")
			if b, err := r.Buffer(from, to); err != nil || !slices.Equal(b.Data, whole[3*from:3*to]) {
				t.Fatalf("%d bits: wrong samples, or %v", e.Bits(), err)
			}
		})
		if r.ReadAt(make([]float32, 6), r.Len()-1) == nil || r.ReadAt(nil, -1) == nil {
			t.Error("a span outside the recording was read")
		}
	}
}

func TestAFileThatShrinksIsAnError(t *testing.T) {
	file := untidy["plain"]
	r, err := NewReader(strings.NewReader(file[:len(file)-1]), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := sound.Load(r); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func FuzzReader(f *testing.F) {
	for _, file := range untidy {
		f.Add([]byte(file))
	}
	f.Add(append(header(sound.Format{Rate: 48000, Channels: 6}, 1<<33, Float32, sound.Unplaced, sound.Tags{}), make([]byte, 48)...))
	f.Add([]byte("RIFX\x00\x00\x00\x00WAVEfmt \x00\x00\x00\x10\x00\x01\x00\x01\x00\x00\x1F\x40\x00\x00\x3E\x80\x00\x02\x00\x10data\x00\x00\x00\x02\x40\x00"))
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := open(file)
		if err != nil {
			return
		}
		if format := r.Format(); format.Rate < 1 || r.Len() < 0 || r.Len()*int64(format.Channels) > int64(len(file)) {
			t.Fatalf("%d samples of %+v in %d bytes", r.Len(), format, len(file))
		}
		_, samples := load(t, file)
		for _, x := range samples {
			if r.layout.tag != tagFloat && !(math.Abs(float64(x)) <= 1) {
				t.Fatalf("an integer sample reads as %v", x)
			}
		}
	})
}
