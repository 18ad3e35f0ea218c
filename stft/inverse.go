package stft

import (
	"slices"

	"separate/internal/kernel"
)

// An Inverse turns frames back into a span of samples, for several recordings
// at once. It is for one goroutine, and can be used for one span after another.
type Inverse struct {
	spec        *Spectrogram
	from, to    int64
	first, last int         // the frames that reach into the span: first up to last
	sums        [][]float32 // Σ Size·wₜxₜ from frame first's start on, for each recording and channel
	scale       []float32   // 1 / (Size·Σ wₜ²) over the span
	frame       []float32
	spectrum    []complex64
}

// NewInverse returns an inverse for the given number of recordings, each of
// the format and length of s's own.
func (s *Spectrogram) NewInverse(recordings int) *Inverse {
	return &Inverse{
		spec:     s,
		sums:     make([][]float32, recordings*s.Channels()),
		frame:    make([]float32, s.settings.Size),
		spectrum: make([]complex64, s.Bins()),
	}
}

// Start begins the span of samples from up to to, and returns the frames that
// it needs: first up to last. Spans that adjoin leave no seam.
func (v *Inverse) Start(from, to int64) (first, last int) {
	s := v.spec
	size, hop := int64(s.settings.Size), int64(s.settings.Hop)
	v.from, v.to = from, to
	v.first = int(max(from+size/2-size+hop, 0) / hop)
	v.last = min(int((to-1+size/2)/hop)+1, s.Frames())
	length := int(int64(v.last-v.first)*hop + size)
	for i := range v.sums {
		v.sums[i] = zeros(v.sums[i], length)
	}
	v.scale = zeros(v.scale, length)
	for t := v.first; t < v.last; t++ {
		kernel.MulAdd(v.under(v.scale, t), s.window, s.window)
	}
	scale := v.span(v.scale)
	for n, weight := range scale {
		scale[n] = 1 / (float32(size) * weight)
	}
	return v.first, v.last
}

// Add adds frame t of one channel of a recording.
func (v *Inverse) Add(recording, channel, t int, spectrum []complex64) error {
	// The Hartley transform, Re X − Im X, is its own inverse but for a factor
	// of Size. Going through it uses the forward FFT, which is much the faster.
	hartley(v.frame, spectrum)
	if err := v.spec.fft.Forward(v.spectrum, v.frame); err != nil {
		return err
	}
	hartley(v.frame, v.spectrum)
	kernel.MulAdd(v.under(v.sums[recording*v.spec.Channels()+channel], t), v.frame, v.spec.window)
	return nil
}

// Finish returns the interleaved samples of a recording over the span. Call it
// once, when all its frames are added. It reuses the storage of dst.
func (v *Inverse) Finish(dst []float32, recording int) []float32 {
	channels, scale := v.spec.Channels(), v.span(v.scale)
	sums := v.sums[recording*channels:][:channels]
	for _, sum := range sums {
		kernel.Mul(v.span(sum), v.span(sum), scale)
	}
	dst = slices.Grow(dst[:0], len(scale)*channels)[:len(scale)*channels]
	if channels == 2 {
		kernel.Join(dst, v.span(sums[0]), v.span(sums[1]))
		return dst
	}
	for c, sum := range sums {
		for n, sample := range v.span(sum) {
			dst[n*channels+c] = sample
		}
	}
	return dst
}

// under returns the part of a sum that frame t covers.
func (v *Inverse) under(sum []float32, t int) []float32 {
	return sum[(t-v.first)*v.spec.settings.Hop:][:len(v.frame)]
}

// span returns the part of a sum that was asked for.
func (v *Inverse) span(sum []float32) []float32 {
	return sum[v.from-v.spec.start(v.first):][:v.to-v.from]
}

// hartley sets h[f] = Re X[f] − Im X[f] over the whole circle of frequencies,
// from the half x of a real signal's spectrum. At 0 Hz and at half the rate
// such a spectrum is real, and an imaginary part is ignored.
func hartley(h []float32, x []complex64) {
	size := len(h)
	h[0], h[size/2] = real(x[0]), real(x[size/2])
	x = x[1 : (size+1)/2]
	low, high := h[1:][:len(x)], h[size-len(x):]
	for len(x) >= 4 && len(low) >= 4 && len(high) >= 4 { // four at a time need no bounds checks
		z, up, down := (*[4]complex64)(x), (*[4]float32)(low), (*[4]float32)(high[len(high)-4:])
		up[0], down[3] = real(z[0])-imag(z[0]), real(z[0])+imag(z[0])
		up[1], down[2] = real(z[1])-imag(z[1]), real(z[1])+imag(z[1])
		up[2], down[1] = real(z[2])-imag(z[2]), real(z[2])+imag(z[2])
		up[3], down[0] = real(z[3])-imag(z[3]), real(z[3])+imag(z[3])
		x, low, high = x[4:], low[4:], high[:len(high)-4]
	}
	for f, z := range x {
		low[f], high[len(high)-1-f] = real(z)-imag(z), real(z)+imag(z)
	}
}

// zeros returns n zeros, in the storage of s if it suffices.
func zeros(s []float32, n int) []float32 {
	if cap(s) < n {
		return make([]float32, n)
	}
	clear(s[:n])
	return s[:n]
}
