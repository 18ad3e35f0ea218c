// Package mosaic rebuilds one recording, the target, from the frames of another, the source.
//
// It follows Driedger, Prätzlich and Müller, "Let it Bee: Towards NMF-inspired audio mosaicing"
// (ISMIR 2015). The source's frames are the templates, and H says which of them sound in each
// frame of the target. Left alone, H would blend hundreds at once into a blur, so between
// the updates it is pushed towards few frames at a time, none repeated, in their own order.
package mosaic

import (
	"context"
	"errors"
	"slices"

	"separate/internal/kernel"
	"separate/internal/level"
	"separate/internal/notes"
	"separate/internal/usage"
	"separate/matrix"
	"separate/nmf"
	"separate/sound"
	"separate/stft"
)

// The limits of a mosaic.
const (
	MaxSize   = 24_000_000 // values of H
	MaxFrames = 60_000     // of the target: 23 minutes at the usual hop
)

// Settings are the restrictions on H.
type Settings struct {
	Iterations int
	Repetition int // a source frame sounds once within so many frames to either side
	Polyphony  int // so many source frames sound at a time
	Continuity int // runs of the source are rewarded over so many frames to either side

	STFT     stft.Settings // of the target
	Progress func(done, total int)
}

// Default returns the usual restrictions.
func Default() Settings { return Settings{Iterations: 10, Repetition: 3, Polyphony: 10, Continuity: 3} }

// A Mosaic is a target as a sum of the source's frames.
type Mosaic struct {
	H              *matrix.Matrix // the gain of each source frame in each target frame
	Source, Target *stft.Spectrogram
	gain           float64 // on the target
}

// New fits the mosaic.
func New(ctx context.Context, source, target sound.Source, s Settings) (_ *Mosaic, err error) {
	m := &Mosaic{}
	if m.Target, m.gain, err = spectrogram(ctx, "recording", target, s.STFT); err != nil {
		return nil, err
	}
	if m.Source, _, err = spectrogram(ctx, "source", source, m.Target.SettingsAt(source.Format().Rate)); err != nil {
		return nil, err
	}
	templates, frames := m.Source.Frames(), m.Target.Frames()
	switch {
	case templates > nmf.MaxRank:
		return nil, usage.Errorf("the source lasts %.0f s, and the limit is %.0f s: take a passage, as in --source FILE@0:30-1:00", m.Source.Seconds(templates), m.Source.Seconds(nmf.MaxRank))
	case frames > min(MaxFrames, MaxSize/templates):
		return nil, usage.Errorf("the recording lasts %.0f s, and the limit for this source is %.0f s: take a passage of either", m.Target.Seconds(frames), m.Target.Seconds(min(MaxFrames, MaxSize/templates)))
	}
	bands := notes.NewBands(m.Target.Bins(), m.Target.Hz(1))
	w, err := inBands(m.Source, bands)
	if err != nil {
		return nil, err
	}
	y, err := inBands(m.Target, bands)
	if err != nil {
		return nil, err
	}
	// The source's silences must not be raised to stand in for sound.
	levels := w.ColSums()
	faint := kernel.Largest(levels) / 300
	for i, sum := range levels {
		if levels[i] = 1 / max(sum, faint); sum < faint {
			levels[i] = 0
		}
	}
	w.ScaleCols(levels)
	if m.H, err = s.fit(ctx, w, y); err == nil {
		m.H.ScaleRows(levels)
	}
	return m, err
}

func spectrogram(ctx context.Context, what string, s sound.Source, settings stft.Settings) (*stft.Spectrogram, float64, error) {
	peak, err := level.Peak(ctx, s)
	if err != nil {
		return nil, 0, err
	}
	if peak == 0 {
		return nil, 0, errors.New("the " + what + " is silent")
	}
	gain := level.SafeGain(peak)
	spec, err := stft.New(level.Amplified(s, gain), settings)
	return spec, gain, err
}

func inBands(spec *stft.Spectrogram, bands *notes.Bands) (*matrix.Matrix, error) {
	p, err := notes.Read(spec, bands, matrix.Range(0, spec.Frames()))
	if err != nil {
		return nil, err
	}
	p.Y.ScaleCols(p.Levels)
	return p.Y, nil
}

// Render writes the mosaic in the target's format and length. The frames keep their own phases.
func (m *Mosaic) Render(ctx context.Context, w sound.Writer) error {
	const block = 1 << 17
	reader, inverse, length := m.Source.NewReader(), m.Target.NewInverse(1), m.Target.Source().Len()
	bins, channels := min(m.Source.Bins(), m.Target.Bins()), m.Target.Channels()
	sums := slices.Collect(slices.Chunk(make([]complex64, channels*m.Target.Bins()), m.Target.Bins()))
	var samples []float32
	for at := int64(0); at < length && ctx.Err() == nil; at += block {
		for _, t := range matrix.Range(inverse.Start(at, min(at+block, length))) {
			for frame, gain := range m.H.Col(t) {
				if gain == 0 {
					continue
				}
				x, err := reader.Frame(frame)
				if err != nil {
					return err
				}
				for c, sum := range sums {
					kernel.Axpy(gain/float32(m.gain), kernel.Floats(x[c%len(x)]), kernel.Floats(sum[:bins]))
				}
			}
			for c, sum := range sums {
				if err := inverse.Add(0, c, t, sum); err != nil {
					return err
				}
				clear(sum)
			}
		}
		samples = inverse.Finish(samples, 0)
		if err := w.Write(samples); err != nil {
			return err
		}
	}
	return ctx.Err()
}
