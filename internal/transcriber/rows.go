package transcriber

import (
	"slices"

	"separate/internal/kernel"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/sound"
	"separate/stft"
)

// Rows is the height of what the network hears: the rows of a pitch axis under a long window, which
// tells low notes apart, and below them the same under a short one, which tells when they start.
const Rows = 2 * pitch.Rows

// Blur is the number of frames to either side from which a stem's mask for the long window is made.
const Blur = 2

// A Spectrogram gives the Rows of a recording, at the frames of the default STFT. It is safe for concurrent use.
type Spectrogram struct {
	spectra [2]*stft.Spectrogram
	axes    [2]*pitch.Axis
}

// NewSpectrogram returns the spectrogram of music that is tuned so many semitones sharp.
func NewSpectrogram(src sound.Source, tuning float64) (*Spectrogram, error) {
	s, usual := &Spectrogram{}, stft.Default(src.Format().Rate)
	for i, size := range []int{min(2*usual.Size, stft.MaxSize), usual.Size / 2} {
		spec, err := stft.New(src, stft.Settings{Size: size, Hop: usual.Hop})
		if err != nil {
			return nil, err
		}
		s.spectra[i] = spec
		s.axes[i] = pitch.NewAxis(spec.Bins(), spec.Hz(1), tuning)
	}
	return s, nil
}

// Frames returns the number of frames.
func (s *Spectrogram) Frames() int { return s.spectra[0].Frames() }

// Step returns the seconds from one frame to the next.
func (s *Spectrogram) Step() float64 { return s.spectra[0].Seconds(1) }

// Read returns the magnitudes of the frames from up to to, Rows × frames.
func (s *Spectrogram) Read(from, to int) (*matrix.Matrix, error) {
	const run = 32 // frames whose spectra fit the cache
	out := matrix.New(Rows, to-from)
	for frames := range slices.Chunk(stft.Range(from, to), run) {
		for i, spec := range s.spectra {
			y, err := spec.Magnitude(frames)
			if err != nil {
				return nil, err
			}
			rows := s.axes[i].Apply(y)
			for j, t := range frames {
				kernel.Scale(out.Col(t - from)[i*pitch.Rows:][:pitch.Rows], rows.Col(j), 1/float32(spec.Settings().Size))
			}
		}
	}
	return out, nil
}
