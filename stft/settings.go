package stft

import (
	"fmt"
	"math"
)

// The limits of Settings.Size.
const (
	MinSize = 4
	MaxSize = 1 << 17
)

// Settings say how a recording is cut into frames.
type Settings struct {
	Size   int    // samples in a frame
	Hop    int    // samples from one frame to the next
	Window Window // "" is Hann
}

// Default returns Hann windows of about 90 ms, a quarter of a window apart.
// The size is the nearest of 2ⁿ and 3·2ⁿ, with a preference for the faster 2ⁿ.
func Default(rate int) Settings {
	want := math.Log2(max(0.09*float64(rate), 16))
	size := 1 << int(math.Round(want))
	if math.Abs(want-math.Round(want)) > 0.3 {
		size = 3 << (int(want) - 1)
	}
	size = min(size, MaxSize)
	return Settings{Size: size, Hop: size / 4}
}

// WithDefaults returns s with a zero Size replaced by that of Default(rate),
// and a zero Hop by a quarter of the size.
func (s Settings) WithDefaults(rate int) Settings {
	if s.Size == 0 {
		s.Size = Default(rate).Size
	}
	if s.Hop == 0 {
		s.Hop = s.Size / 4
	}
	return s
}

// Bins returns the number of frequencies in a frame, from 0 Hz to half the rate.
func (s Settings) Bins() int { return s.Size/2 + 1 }

// Frames returns the number of frames of a recording of the given length. The
// last is centred on the last sample or beyond it.
func (s Settings) Frames(length int64) int {
	if length == 0 {
		return 0
	}
	hop := int64(s.Hop)
	return int((length-1+hop-1)/hop) + 1
}

// leastWeight is the least Σ w² that any sample may get. The inverse divides by
// it, and would magnify rounding errors and the edges of masked frames.
const leastWeight = 0.02

// Check reports why s cannot be used or cannot be inverted.
func (s Settings) Check() error {
	switch {
	case s.Size < MinSize || s.Size > MaxSize:
		return fmt.Errorf("the FFT size must be from %d to %d samples, not %d", MinSize, MaxSize, s.Size)
	case s.Hop < 1:
		return fmt.Errorf("the hop must be at least 1 sample, not %d", s.Hop)
	}
	w, err := s.Window.samples(s.Size)
	if err != nil {
		return err
	}
	if !covers(w, s.Hop) {
		return fmt.Errorf("windows of %d samples with a hop of %d leave gaps that cannot be inverted: use a hop of %d or less",
			s.Size, s.Hop, s.Size/2)
	}
	return nil
}

// covers reports whether copies of the window w, hop apart, give every sample
// enough weight.
func covers(w []float32, hop int) bool {
	if hop > len(w) {
		return false
	}
	for first := range hop {
		var weight float32
		for n := first; n < len(w); n += hop {
			weight += w[n] * w[n]
		}
		if weight < leastWeight {
			return false
		}
	}
	return true
}

// A Window is the taper of a frame.
type Window string

// The windows, all periodic.
const (
	Hann        Window = "hann"
	Hamming     Window = "hamming"
	Blackman    Window = "blackman"
	Rectangular Window = "rectangular"
)

// cosines holds each window as the a of w[n] = a₀ − a₁cos(2πn/N) + a₂cos(4πn/N).
var cosines = map[Window][3]float64{
	"":          {0.5, 0.5},
	Hann:        {0.5, 0.5},
	Hamming:     {0.54, 0.46},
	Blackman:    {0.42, 0.5, 0.08},
	Rectangular: {1},
}

func (w Window) samples(size int) ([]float32, error) {
	a, ok := cosines[w]
	if !ok {
		return nil, fmt.Errorf("unknown window %q: use %s, %s, %s or %s", w, Hann, Hamming, Blackman, Rectangular)
	}
	samples := make([]float32, size)
	for n := range samples {
		phase := 2 * math.Pi * float64(n) / float64(size)
		samples[n] = float32(a[0] - a[1]*math.Cos(phase) + a[2]*math.Cos(2*phase))
	}
	return samples, nil
}
