package audiofile

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	_ "separate/internal/seeded"
	"separate/sound"
	"separate/wavio"
)

// writeStems returns the files that hold the stems, and the gain.
func writeStems(dir string, o Output, f sound.Format, stems ...[]float32) ([]string, float64, error) {
	var paths []string
	for i := range stems {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i, o.Ext())))
	}
	gain, err := WriteAll(o, sound.NewBuffer(f, stems[0]), paths, os.Create, func(writers []sound.Writer) (err error) {
		for i, w := range writers {
			for block := range slices.Chunk(stems[i], 1000*f.Channels) {
				err = errors.Join(err, w.Write(block))
			}
		}
		return err
	})
	return paths, gain, err
}

var integerOutputs = []Output{{wavFormat, wavio.Int16}, {wavFormat, wavio.Int24}, {flacFormat, wavio.Int16}, {flacFormat, wavio.Int24}}

func TestStemsShareOneGainAndNeverClip(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		o := rapid.SampledFrom(integerOutputs).Draw(rt, "output")
		f := sound.Format{
			Rate:     rapid.SampledFrom([]int{8000, 44100, 100_001, 768_000}).Draw(rt, "rate"),
			Channels: rapid.IntRange(1, 8).Draw(rt, "channels"),
			Layout:   0x30,
		}
		level := rapid.SampledFrom([]float32{0.9, 1, 1.5, 1e6}).Draw(rt, "level")
		n := f.Channels * rapid.IntRange(1, 40).Draw(rt, "length")
		stems := rapid.SliceOfN(rapid.SliceOfN(rapid.Float32Range(-level, level), n, n), 1, 3).Draw(rt, "stems")
		paths, gain, err := writeStems(dir, o, f, stems...)
		if err != nil {
			rt.Fatal(err)
		}
		all, step := slices.Concat(stems...), math.Ldexp(2, -o.Bits())
		peak := float64(max(slices.Max(all), -slices.Min(all)))
		if gain > 1 || gain < 1 && (peak < 1-step || gain*peak < 0.998) {
			rt.Fatalf("gain %v for a peak of %v", gain, peak)
		}
		for i, path := range paths {
			got, _ := load(t, path)
			if got.Format() != f || !slices.EqualFunc(got.Samples, stems[i], func(a, b float32) bool {
				return math.Abs(float64(a)-gain*float64(b)) <= step
			}) {
				rt.Fatalf("stem %d is %v as %+v at gain %v", i, got.Samples, got.Format(), gain)
			}
		}
	})
}

func TestFloatIsNeverLowered(t *testing.T) {
	want := []float32{1e9, -3}
	paths, gain, err := writeStems(t.TempDir(), Output{}, sound.Format{Rate: 8000, Channels: 1}, want)
	if got, _ := load(t, paths[0]); err != nil || gain != 1 || !slices.Equal(got.Samples, want) {
		t.Errorf("got %v at gain %v, %v", got.Samples, gain, err)
	}
}

func TestNaNIsRefusedEvenAfterAClip(t *testing.T) {
	for _, o := range append(integerOutputs, Output{}) {
		_, _, err := writeStems(t.TempDir(), o, sound.Format{Rate: 8000, Channels: 1}, []float32{2, float32(math.NaN())})
		if !errors.Is(err, wavio.ErrNotFinite) {
			t.Errorf("%+v: got %v", o, err)
		}
	}
}

func TestFFmpegReadsOurFLAC(t *testing.T) {
	const flacBlock = 4096
	mix, _ := load(t, mixPath)
	for _, f := range []sound.Format{{Rate: 44100, Channels: 2, Layout: 3}, {Rate: 96000, Channels: 6, Layout: 0x3F}, {Rate: 768_000, Channels: 1}} {
		for bits, raw := range map[int]string{16: "-f s16le -", 24: "-f s24le -"} {
			want := slices.Concat(make([]float32, 6*flacBlock), mix.Samples[:6*flacBlock+6])
			o, _ := ParseOutput("FLAC", bits)
			paths, _, err := writeStems(t.TempDir(), o, f, want)
			if err != nil {
				t.Fatal(err)
			}
			const checksumAt = 26
			data, sum := read(t, paths[0]), md5.Sum(ffmpeg(t, paths[0], raw))
			if distance(decodeWithFFmpeg(t, paths[0]), want) > 0 || !bytes.HasPrefix(data[checksumAt:], sum[:]) {
				t.Errorf("%+v in %d bits: wrong samples or checksum", f, bits)
			}
			if len(data) > len(want)*bits/8/2 {
				t.Errorf("%+v in %d bits: %d bytes, though half is silence", f, bits, len(data))
			}
		}
	}
}

// fullDisk fails once it has taken room bytes.
type fullDisk struct {
	Destination
	room int
}

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func TestWriteErrorsComeBackAsTheyAre(t *testing.T) {
	mix, _ := load(t, mixPath)
	for _, o := range integerOutputs {
		_, err := WriteAll(o, mix, []string{filepath.Join(t.TempDir(), "stem")}, func(name string) (*fullDisk, error) {
			file, err := os.Create(name)
			return &fullDisk{file, 10_000}, err
		}, func(writers []sound.Writer) error { return writers[0].Write(mix.Samples) })
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("%+v: got %v", o, err)
		}
	}
}

func TestOutputsThatDoNotExist(t *testing.T) {
	for format, bits := range map[string]int{"aiff": 0, "mp3": 16, "flac": 32, "wav": 8} {
		if _, err := ParseOutput(format, bits); err == nil {
			t.Errorf("%s with %d bits was taken", format, bits)
		}
	}
	if (Output{format: flacFormat}).Check(sound.Format{Rate: 8000, Channels: 9}) == nil {
		t.Error("FLAC with 9 channels was taken")
	}
	if (Output{format: mp3Format}).Check(sound.Format{Rate: 8000, Channels: 3}) == nil {
		t.Error("MP3 with 3 channels was taken")
	}
}

// Each iteration writes a minute of stereo at 44.1 kHz.
func BenchmarkWriteFLAC(b *testing.B) {
	mix, _ := load(b, mixPath)
	minute, dir := slices.Repeat(mix.Samples, 12), b.TempDir()
	for b.Loop() {
		if _, _, err := writeStems(dir, Output{flacFormat, wavio.Int24}, sound.Format{Rate: 44100, Channels: 2}, minute); err != nil {
			b.Fatal(err)
		}
	}
}
