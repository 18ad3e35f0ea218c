package stft_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"pgregory.net/rapid"

	_ "separate/internal/seeded"
	"separate/matrix"
	"separate/sound"
	"separate/stft"
)

func noise(channels, length int) *sound.Buffer {
	random := rand.New(rand.NewPCG(1, uint64(length)))
	samples := make([]float32, channels*length)
	for i := range samples {
		samples[i] = 2*random.Float32() - 1
	}
	return sound.NewBuffer(sound.Format{Rate: 8000, Channels: channels}, samples)
}

func spectrogram(t rapid.TB, src sound.Source, s stft.Settings) *stft.Spectrogram {
	t.Helper()
	spec, err := stft.New(src, s)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

// reference returns a frame by gonum. Its windows are symmetric, so the
// periodic one is the start of one a sample longer.
func reference(src *sound.Buffer, s stft.Settings, taper func([]float64) []float64, channel, frame int) []complex128 {
	x := make([]float64, s.Size+1)
	for n := range x {
		if at := frame*s.Hop - s.Size/2 + n; at >= 0 && at < int(src.Len()) {
			x[n] = float64(src.Samples[at*src.Format().Channels+channel])
		}
	}
	return fourier.NewFFT(s.Size).Coefficients(nil, taper(x)[:s.Size])
}

func TestSpectraMatchGonum(t *testing.T) {
	tapers := map[stft.Window]func([]float64) []float64{
		"": window.Hann, stft.Hamming: window.Hamming, stft.Blackman: window.Blackman, stft.Rectangular: window.Rectangular,
	}
	for name, taper := range tapers {
		for i, size := range []int{4, 15, 64, 101, 768, 1000, 1536, 2048, 3072, 4096, 8192, 16384} {
			s := stft.Settings{Size: size, Hop: size / 4, Window: name}
			src := noise(1+i%3, 3*size+1)
			spec := spectrogram(t, src, s)
			frames := []int{spec.Frames() - 1, 0, 1, 2, 7, 3}
			spectra, err := spec.Spectra(frames)
			if err != nil {
				t.Fatal(err)
			}
			for c, x := range spectra {
				for j, frame := range frames {
					for bin, want := range reference(src, s, taper, c, frame) {
						if got := complex128(x[j*spec.Bins()+bin]); cmplx.Abs(got-want) > 1e-5*math.Sqrt(float64(size)) {
							t.Fatalf("%+v, channel %d, frame %d, bin %d: got %v, want %v", s, c, frame, bin, got, want)
						}
					}
				}
			}
		}
	}
}

func TestMagnitudesAreThoseOfTheChannels(t *testing.T) {
	src, s := noise(3, 3000), stft.Settings{Size: 64, Hop: 16}
	spec := spectrogram(t, src, s)
	frames := stft.Range(0, spec.Frames())
	y, err := spec.Magnitude(frames)
	if err != nil {
		t.Fatal(err)
	}
	stacked, err := spec.Magnitudes(frames)
	if err != nil {
		t.Fatal(err)
	}
	for frame := range frames {
		mean := make([]float64, spec.Bins())
		for c := range 3 {
			for bin, x := range reference(src, s, window.Hann, c, frame) {
				mean[bin] += cmplx.Abs(x) / 3
				if got := stacked.At(c*spec.Bins()+bin, frame); math.Abs(got-cmplx.Abs(x)) > 1e-5 {
					t.Fatalf("channel %d, bin %d, frame %d: got %v, want %v", c, bin, frame, got, cmplx.Abs(x))
				}
			}
		}
		for bin, want := range mean {
			if got := y.At(bin, frame); math.Abs(got-want) > 1e-5 {
				t.Fatalf("bin %d, frame %d: got %v, want %v", bin, frame, got, want)
			}
		}
	}
}

// invert returns the samples from up to to, by way of their frames.
func invert(t rapid.TB, spec *stft.Spectrogram, inverse *stft.Inverse, from, to int64) []float32 {
	reader := spec.NewReader()
	for _, frame := range stft.Range(inverse.Start(from, to)) {
		x, err := reader.Frame(frame)
		if err != nil {
			t.Fatal(err)
		}
		for c := range x {
			if err := inverse.Add(0, c, frame, x[c]); err != nil {
				t.Fatal(err)
			}
		}
	}
	return inverse.Finish(nil, 0)
}

func TestEverySettingThatIsAcceptedInverts(t *testing.T) {
	windows := []stft.Window{stft.Hann, stft.Hamming, stft.Blackman, stft.Rectangular}
	rapid.Check(t, func(t *rapid.T) {
		s := stft.Settings{Size: rapid.IntRange(stft.MinSize, 300).Draw(t, "size"), Window: rapid.SampledFrom(windows).Draw(t, "window")}
		s.Hop = s.Size - rapid.IntRange(0, s.Size-1).Draw(t, "overlap")
		if err := s.Check(); err != nil {
			if s.Hop <= s.Size/2 {
				t.Fatalf("half an overlap is refused: %v", err)
			}
			return
		}
		src := noise(rapid.IntRange(1, 3).Draw(t, "channels"), rapid.IntRange(1, 1500).Draw(t, "length"))
		spec := spectrogram(t, src, s)
		inverse := spec.NewInverse(1)
		whole := invert(t, spec, inverse, 0, src.Len())
		for i, want := range src.Samples {
			if !(math.Abs(float64(whole[i]-want)) < 2e-5) {
				t.Fatalf("sample %d: got %v, want %v", i, whole[i], want)
			}
		}
		if cut := rapid.Int64Range(0, src.Len()-1).Draw(t, "cut"); cut > 0 {
			if !slices.Equal(append(invert(t, spec, inverse, 0, cut), invert(t, spec, inverse, cut, src.Len())...), whole) {
				t.Fatal("two spans differ from one")
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	for s, want := range map[stft.Settings]string{
		{Size: 1024, Hop: 1024}:        "cannot be inverted: use a hop of 512 or less",
		{Size: 1024, Hop: math.MaxInt}: "cannot be inverted",
		{Size: 1024, Hop: -1}:          "hop must be at least 1",
		{Size: 2}:                      "FFT size",
		{Size: math.MaxInt}:            "FFT size",
		{Window: "kaiser"}:             "unknown window",
	} {
		if _, err := stft.New(noise(1, 10), s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
}

func TestDefaultSizes(t *testing.T) {
	for rate, size := range map[int]int{
		1: 16, 8000: 768, 11025: 1024, 16000: 1536, 22050: 2048, 32000: 3072, 44100: 4096, 48000: 4096, 96000: 8192, 192000: 16384,
	} {
		if got := stft.Default(rate); got != (stft.Settings{Size: size, Hop: size / 4}) {
			t.Errorf("at %d Hz: got %+v, want a size of %d", rate, got, size)
		}
	}
}

func TestSpreadIsEven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		total, most := rapid.IntRange(1, 5000).Draw(t, "total"), rapid.IntRange(1, 500).Draw(t, "most")
		frames := matrix.Spread(total, most)
		if len(frames) != min(total, most) {
			t.Fatalf("%d frames", len(frames))
		}
		previous := -1
		for _, frame := range append(frames, total) {
			if gap := frame - previous; gap < 1 || gap > total/most+1 {
				t.Fatalf("frame %d follows %d", frame, previous)
			}
			previous = frame
		}
	})
}
