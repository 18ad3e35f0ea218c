package stft

import "separate/internal/kernel"

// A Reader computes one frame at a time without allocating. It is fastest on
// consecutive frames, and is for one goroutine.
type Reader struct {
	spec     *Spectrogram
	from, to int64       // the span of the recording in samples
	samples  [][]float32 // for each channel
	mixed    []float32   // the same, interleaved
	frame    []float32
	spectra  [][]complex64
}

// readAhead is the number of windows' lengths read at once for consecutive frames.
const readAhead = 4

// NewReader returns a reader of s's frames.
func (s *Spectrogram) NewReader() *Reader {
	size, channels := s.settings.Size, s.Channels()
	r := &Reader{spec: s, mixed: make([]float32, readAhead*size*channels), frame: make([]float32, size)}
	r.from, r.to = -int64(size), -int64(size)
	for range channels {
		r.samples = append(r.samples, make([]float32, readAhead*size))
		r.spectra = append(r.spectra, make([]complex64, s.Bins()))
	}
	return r
}

// Frame returns the spectrum of each channel at frame t. The caller may change
// the values, and the next call overwrites them.
func (r *Reader) Frame(t int) ([][]complex64, error) {
	start, size := r.spec.start(t), len(r.frame)
	if start < r.from || start+int64(size) > r.to {
		length := size
		if start >= r.from && start <= r.to {
			length *= readAhead
		}
		if err := r.read(start, length); err != nil {
			return nil, err
		}
	}
	for c, samples := range r.samples {
		kernel.Mul(r.frame, samples[start-r.from:][:size], r.spec.window)
		if err := r.spec.fft.Forward(r.spectra[c], r.frame); err != nil {
			return nil, err
		}
	}
	return r.spectra, nil
}

// read loads length samples from position at on, with silence beyond the ends.
func (r *Reader) read(at int64, length int) error {
	channels := len(r.samples)
	mixed := r.mixed[:length*channels]
	from, to := max(at, 0), min(at+int64(length), r.spec.src.Len())
	if to-from < int64(length) {
		clear(mixed)
	}
	if from < to {
		if err := r.spec.src.ReadAt(mixed[int(from-at)*channels:int(to-at)*channels], from); err != nil {
			return err
		}
	}
	r.from, r.to = at, at+int64(length)
	if channels == 2 {
		kernel.Split(r.samples[0][:length], r.samples[1][:length], mixed)
		return nil
	}
	for c, samples := range r.samples {
		for n := range samples[:length] {
			samples[n] = mixed[n*channels+c]
		}
	}
	return nil
}
