package metric

import (
	"fmt"
	"slices"
)

// A Meter is a sound.Writer that scores a stem while it is written, without keeping it.
type Meter struct {
	sources [2]Stem // the true stem and the mix
	at      int64
	samples [2][]float32

	truth, stem, mix    float64 // energies
	stemCross, mixCross float64 // products with the true stem
}

// NewMeter returns a meter for a stem of a mix. The true stem must agree with the mix in rate, channels and length.
func NewMeter(truth, mix Stem) (*Meter, error) {
	return &Meter{sources: [2]Stem{truth, mix}}, checkAlike(truth, mix)
}

// Write implements sound.Writer.
func (m *Meter) Write(stem []float32) error {
	for i, source := range m.sources {
		m.samples[i] = slices.Grow(m.samples[i][:0], len(stem))[:len(stem)]
		if err := source.ReadAt(m.samples[i], m.at); err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
	}
	for t := range stem {
		s, x, e := float64(m.samples[0][t]), float64(m.samples[1][t]), float64(stem[t])
		m.truth += s * s
		m.stem += e * e
		m.mix += x * x
		m.stemCross += s * e
		m.mixCross += s * x
	}
	m.at += int64(len(stem) / m.sources[0].Format().Channels)
	return nil
}

// Gain returns the SI-SDR of what was written, less that of the mix.
func (m *Meter) Gain() float64 {
	return siSDR(m.truth, m.stemCross, m.stem) - siSDR(m.truth, m.mixCross, m.mix)
}
