package stft

import (
	"fmt"
	"math"

	algofft "github.com/cwbudde/algo-fft"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/matrix"
	"separate/sound"
)

// A Spectrogram is the transform of a recording. It stores no frames: each is
// computed when asked for. It is safe for concurrent use.
type Spectrogram struct {
	src      sound.Source
	settings Settings
	window   []float32
	fft      *algofft.PlanReal[float32, complex64]
}

// New returns the spectrogram of src. Zeros in s stand for the defaults.
func New(src sound.Source, s Settings) (*Spectrogram, error) {
	s = s.WithDefaults(src.Format().Rate)
	if err := s.Check(); err != nil {
		return nil, err
	}
	window, err := s.Window.samples(s.Size)
	if err != nil {
		return nil, err
	}
	fft, err := algofft.NewPlanReal32(s.Size)
	if err != nil {
		return nil, fmt.Errorf("an FFT of %d samples: %w", s.Size, err)
	}
	return &Spectrogram{src, s, window, fft}, nil
}

// Source returns the recording.
func (s *Spectrogram) Source() sound.Source { return s.src }

// Settings returns the settings, with the defaults filled in.
func (s *Spectrogram) Settings() Settings { return s.settings }

// SettingsAt returns the settings that give a recording at another rate about the same
// spacing of bins in Hz, and of frames in seconds.
func (s *Spectrogram) SettingsAt(rate int) Settings {
	at, ratio := s.settings, float64(rate)/float64(s.Rate())
	at.Size = max(MinSize, 2*int(math.Round(ratio*float64(at.Size)/2)))
	at.Hop = min(max(1, int(math.Round(ratio*float64(at.Hop)))), at.Size/2)
	return at
}

// Bins returns the number of frequencies in a frame.
func (s *Spectrogram) Bins() int { return s.settings.Bins() }

// Frames returns the number of frames.
func (s *Spectrogram) Frames() int { return s.settings.Frames(s.src.Len()) }

// Channels returns the recording's number of channels.
func (s *Spectrogram) Channels() int { return s.src.Format().Channels }

// Rate returns the recording's samples a second.
func (s *Spectrogram) Rate() int { return s.src.Format().Rate }

// Hz returns the frequency of a bin.
func (s *Spectrogram) Hz(bin int) float64 {
	return float64(bin) * float64(s.Rate()) / float64(s.settings.Size)
}

// Seconds returns the time of a frame's centre.
func (s *Spectrogram) Seconds(frame int) float64 {
	return float64(frame) * float64(s.settings.Hop) / float64(s.Rate())
}

// start returns the position of a frame's first sample.
func (s *Spectrogram) start(frame int) int64 {
	return int64(frame)*int64(s.settings.Hop) - int64(s.settings.Size/2)
}

// Spectra returns X at the given frames: for each channel, bins × len(frames)
// values, one frame after another.
func (s *Spectrogram) Spectra(frames []int) ([][]complex64, error) {
	bins := s.Bins()
	spectra := make([][]complex64, s.Channels())
	for c := range spectra {
		spectra[c] = make([]complex64, bins*len(frames))
	}
	return spectra, s.inParallel(frames, func(_ *Reader, t int, x [][]complex64) {
		for c := range x {
			copy(spectra[c][t*bins:], x[c])
		}
	})
}

// Magnitude returns Y at the given frames, bins × len(frames): the mean of |X|
// over the channels, in which opposite channels do not cancel.
func (s *Spectrogram) Magnitude(frames []int) (*matrix.Matrix, error) {
	y := matrix.New(s.Bins(), len(frames))
	return y, s.inParallel(frames, func(r *Reader, t int, x [][]complex64) {
		magnitude := r.frame[:y.Rows]
		for c := range x {
			kernel.Magnitude(magnitude, x[c])
			kernel.Axpy(1/float32(len(x)), magnitude, y.Col(t))
		}
	})
}

// Magnitudes returns |X| of every channel at the given frames, the first
// channel on top: (channels·bins) × len(frames).
func (s *Spectrogram) Magnitudes(frames []int) (*matrix.Matrix, error) {
	bins := s.Bins()
	y := matrix.New(s.Channels()*bins, len(frames))
	return y, s.inParallel(frames, func(_ *Reader, t int, x [][]complex64) {
		for c := range x {
			kernel.Magnitude(y.Col(t)[c*bins:][:bins], x[c])
		}
	})
}

// inParallel calls use with the spectra x of frames[t], for every t.
func (s *Spectrogram) inParallel(frames []int, use func(r *Reader, t int, x [][]complex64)) error {
	const run = 64 // frames for one worker at a time
	return parallel.Runs(len(frames), run, func(from, to int) error {
		r := s.NewReader()
		for t := from; t < to; t++ {
			x, err := r.Frame(frames[t])
			if err != nil {
				return err
			}
			use(r, t, x)
		}
		return nil
	})
}

// Range returns the frames from up to to.
func Range(from, to int) []int { return matrix.Range(from, to) }
