package report

import (
	"bytes"
	"compress/flate"
	"errors"
	"math"

	"separate"
	"separate/cmd/separate/internal/figures"
	"separate/internal/kernel"
	"separate/internal/mask"
)

// factors are what the page draws from. page/model.js reads them.
type factors struct {
	Bands, Lags int
	Frames      int     // of the activations here, which may each stand for several of the model's
	Pooled      int     // so many
	Hop         float64 // seconds from one of the model's frames to the next
	Power       float64
	Gains       []float64 // each component's peak in WH, with the greatest at 1
	Notes       [][]int   // the stem, the row, the start and the end in ms of the mix, the velocity, and the components that play it
	Bars        []int     // their starts, in ms of the mix

	// Levels holds each component's template, lag by lag, and then its activation. A level is
	// the cube root of a magnitude, from 0 to topLevel, less the one before. They are deflated.
	Levels []byte
}

const (
	topLevel = 63
	// mostLevels is reached by an hour at a rank of 160. Beyond it, frames are pooled.
	mostLevels = 24 << 20
)

func newFactors(o *figures.Overview) (*factors, error) {
	m := o.Model
	f := &factors{Lags: m.Lags, Pooled: 1 + m.Rank()*m.Frames()/mostLevels, Hop: m.Seconds(1), Power: m.Power}
	f.Frames = (m.Frames() + f.Pooled - 1) / f.Pooled
	var packed bytes.Buffer
	packer, err := flate.NewWriter(&packed, flate.HuffmanOnly)
	if err != nil {
		return nil, err
	}
	pack := func(values []float32) float64 {
		levels, peak := f.levels(values)
		_, failure := packer.Write(levels)
		err = errors.Join(err, failure)
		return peak
	}
	rows, top := m.H.Transposed(), math.SmallestNonzeroFloat64
	for c := range m.Rank() {
		template, activation := o.TemplateLags(c), make([]float32, f.Frames)
		for t, h := range rows.Col(c) {
			activation[t/f.Pooled] += h
		}
		f.Bands, f.Gains = template.Rows, append(f.Gains, pack(template.Data)*pack(activation))
		top = max(top, f.Gains[c])
	}
	for c := range f.Gains {
		f.Gains[c] /= top
	}
	f.addNotes(m)
	err = errors.Join(err, packer.Close())
	f.Levels = packed.Bytes()
	return f, err
}

// levels returns the levels of some values, which it spoils, and the peak that they are relative to.
func (f *factors) levels(values []float32) ([]byte, float64) {
	peak, levels, last := max(kernel.Largest(values), 1e-36), make([]byte, len(values)), byte(0)
	kernel.Scale(values, values, 1/peak)
	mask.Raise(values, 1/(3*f.Power))
	for i, v := range values {
		level := byte(v*topLevel + 0.5)
		levels[i], last = level-last, level
	}
	return levels, float64(peak)
}

func (f *factors) addNotes(m *separate.Model) {
	f.Notes, f.Bars = [][]int{}, []int{}
	for i, components := range m.Players() {
		n := m.Played[i]
		if stem := m.Stem[n.Component]; stem != separate.Dropped {
			note := []int{stem, rowOf(n.Pitch, n.Drum), milliseconds(n.Start), milliseconds(n.End), n.Velocity}
			f.Notes = append(f.Notes, append(note, components...))
		}
	}
	for _, b := range m.Beats {
		if b.Number == 1 {
			f.Bars = append(f.Bars, milliseconds(b.Seconds))
		}
	}
}

// rowOf returns a note's MIDI key, and for the drums -3 to -1.
func rowOf(key int, drum bool) int {
	if drum {
		return figures.DrumRow(key) - 3
	}
	return key
}

func milliseconds(seconds float64) int { return int(math.Round(1000 * seconds)) }
