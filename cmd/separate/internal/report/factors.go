package report

import (
	"bytes"
	"compress/flate"
	"errors"
	"math"

	"separate/cmd/separate/internal/figures"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/transcribe"
)

// factors are what the page draws from. page/model.js reads them.
type factors struct {
	Bands, Lags int
	Frames      int     // of the activations here, which may each stand for several of the model's
	Pooled      int     // so many
	Hop         float64 // seconds from one of the model's frames to the next
	Power       float64
	Gains       []float64 // each component's peak in WH, with the greatest at 1
	Rows        []*int    // each component's row in the roll, if it plays a note
	Notes       [][5]int  // the stem or -1, the row, the start and the end in ms of the mix, and the velocity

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
	f.addNotes(o)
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

func (f *factors) addNotes(o *figures.Overview) {
	f.Rows, f.Notes = make([]*int, len(o.Components)), [][5]int{}
	for _, c := range o.Components {
		if key, drum, plays := transcribe.Key(c.Component); plays {
			f.Rows[c.Number-1] = new(rowOf(key, drum))
		}
	}
	for _, part := range o.Notes.Parts {
		stem, err := o.Model.StemNamed(part.Name)
		if err != nil {
			stem = -1 // a score's part that was regrouped away
		}
		for _, n := range part.Notes {
			f.Notes = append(f.Notes, [5]int{stem, rowOf(n.Pitch, n.Drum), milliseconds(n.Start), milliseconds(n.End), n.Velocity})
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

// milliseconds rounds as notes.csv does first, so that a stored score gives the same page.
func milliseconds(seconds float64) int { return int(math.Round(1e4*seconds)) / 10 }
