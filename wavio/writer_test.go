package wavio

import (
	"bytes"
	"errors"
	"io"
	"math"
	"testing"

	"pgregory.net/rapid"

	"separate/sound"
)

func write(t fataler, f sound.Format, e Encoding, samples []float32) []byte {
	var file bytes.Buffer
	w, err := NewWriter(&file, f, int64(len(samples)/f.Channels), e)
	if err != nil {
		t.Fatal(err)
	}
	cut := len(samples) / 3
	if err := errors.Join(w.Write(samples[:cut]), w.Write(samples[cut:]), w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := Encoding(rapid.IntRange(0, 2).Draw(t, "encoding"))
		f := sound.Format{
			Rate:     rapid.IntRange(1, 768_000).Draw(t, "rate"),
			Channels: rapid.IntRange(1, 32).Draw(t, "channels"),
			Layout:   rapid.SampledFrom([]uint32{0, 0x8, 0x30, 0x60F}).Draw(t, "layout"),
		}
		values, halfStep := rapid.Float32Range(-1, 1-0x1p-15), math.Ldexp(1, -e.Bits())
		if e == Float32 {
			values, halfStep = rapid.Float32(), 0
		}
		n := f.Channels * rapid.IntRange(0, 9).Draw(t, "length")
		want := rapid.SliceOfN(values, n, n).Draw(t, "samples")
		file := write(t, f, e, want)
		r, got := load(t, file)
		if r.Format() != f || len(got) != n || len(file)%2 != 0 || int(le.Uint32(file[4:])) != len(file)-8 {
			t.Fatalf("got %d values of %+v in %q", len(got), r.Format(), file)
		}
		for i := range want {
			if math.Abs(float64(got[i])-float64(want[i])) > halfStep {
				t.Fatalf("%v reads back as %v", want[i], got[i])
			}
		}
	})
}

func TestSamplesThatDoNotFitAreRefused(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(-1))
	for _, c := range []struct {
		e    Encoding
		x    float32
		want error
	}{
		{Int16, 1, ErrClip}, {Int16, -1.0001, ErrClip}, {Int24, 1, ErrClip}, {Int24, 1e30, ErrClip},
		{Int16, nan, ErrNotFinite}, {Int24, inf, ErrNotFinite}, {Float32, nan, ErrNotFinite}, {Float32, inf, ErrNotFinite},
		{Int16, -1, nil}, {Int24, 1 - 0x1p-23, nil}, {Float32, -math.MaxFloat32, nil},
	} {
		for at := range 3 {
			samples := make([]float32, 3)
			samples[at] = c.x
			w, _ := NewWriter(io.Discard, sound.Format{Rate: 8000, Channels: 1}, 3, c.e)
			if err := w.Write(samples); !errors.Is(err, c.want) {
				t.Errorf("%v in %d bits: got %v, want %v", samples, c.e.Bits(), err, c.want)
			}
		}
	}
}

func TestTheStatedLengthIsEnforced(t *testing.T) {
	w, _ := NewWriter(io.Discard, sound.Format{Rate: 8000, Channels: 2}, 2, Float32)
	if w.Write(make([]float32, 6)) == nil {
		t.Error("too many samples were taken")
	}
	if w.Write(make([]float32, 2)) != nil || w.Close() == nil {
		t.Error("too few samples were taken")
	}
}

// Each iteration is a minute of 44.1 kHz stereo.
func BenchmarkBlocks(b *testing.B) {
	f := sound.Format{Rate: 44100, Channels: 2}
	samples := make([]float32, 2*44100*60)
	for i := range samples {
		samples[i] = float32(math.Sin(float64(i))) / 2
	}
	for name, e := range map[string]Encoding{"float": Float32, "16": Int16, "24": Int24} {
		b.Run("write/"+name, func(b *testing.B) {
			for b.Loop() {
				w, _ := NewWriter(io.Discard, f, UnknownLength, e)
				if err := w.Write(samples); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run("read/"+name, func(b *testing.B) {
			r, dst := load(b, write(b, f, e, samples))
			for b.Loop() {
				if err := r.ReadAt(dst, 0); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
