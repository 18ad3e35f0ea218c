// Package scored fits a mix whose score is known.
//
// Each pitch or drum of each part is a key with up to three components, whose
// activations are zero except around the key's notes. Where two parts share a
// partial, the data alone cannot say whose it is, so between the solver's
// iterations each part is kept consistent with itself: neighbouring pitches
// are drawn to one timbre, and notes to one envelope.
//
// Call [New], [Model.Shape] for any examples, [Model.Learn], [Model.Condense],
// and then [Model.Activations] for each passage.
package scored

import (
	"fmt"

	"separate/matrix"
	"separate/nmf"
	"separate/score"
	"separate/stft"
)

// Settings say what to fit.
type Settings struct {
	Score  *score.Score // aligned with the mix; each part is a stem
	Tuning float64      // the mix's, in semitones from A = 440 Hz
	Rest   bool         // one more stem follows, for what the score leaves out

	Y     func(frames []int) (*matrix.Matrix, error) // |X|^Power; safe for concurrent use
	Power float64
	Fit   nmf.Settings // the divergence, the iterations and the penalties on H
}

// A Model is the factors of a mix whose score is known.
type Model struct {
	Settings
	spec *stft.Spectrogram

	keys      []*key
	stems     [][]*key
	examples  [][]timbre     // of each stem
	w         *matrix.Matrix // bins × all the keys' components
	floor     []float32
	envelopes []envelope
	learned   map[int]*passage // by first frame
	levels    []float64        // each component's activation, summed over those
	blend     *matrix.Matrix   // turns the keys' activations into those of the condensed templates
}

// maxTemplateValues bounds the templates of the keys to 128 MB.
const maxTemplateValues = 1 << 25

// New returns the starting factors.
func New(spec *stft.Spectrogram, s Settings) (*Model, error) {
	m := &Model{Settings: s, spec: spec}
	for stem, part := range s.Score.Parts {
		m.stems = append(m.stems, keysOf(part, stem))
	}
	if s.Rest {
		m.stems = append(m.stems, restKeys(len(m.stems)))
	}
	for _, keys := range m.stems {
		m.keys = append(m.keys, keys...)
	}
	most := min(nmf.MaxRank, maxTemplateValues/spec.Bins())
	if len(m.keys) > most {
		return nil, fmt.Errorf("the score's parts play %d pitches in all, and the limit at this FFT size is %d: merge parts or take a passage", len(m.keys), most)
	}
	m.examples = make([][]timbre, len(m.stems))
	m.w = matrix.New(spec.Bins(), m.number(len(detunings)*len(m.keys) <= most))
	m.floor = m.combFloor()
	for _, k := range m.keys {
		if k.drum {
			m.drawDrums(k)
		} else {
			k.partials = genericPartials(s.Power)
			m.drawCombs(k)
		}
	}
	return m, nil
}

// number gives each key its components and its envelope, and returns the rank.
// The pitches of a part share an envelope, and each drum has its own.
func (m *Model) number(detuned bool) (rank int) {
	envelopes := len(m.stems)
	for _, k := range m.keys {
		k.first, k.count, k.envelope = rank, 1, k.stem
		if detuned && !k.unscored {
			k.count = len(detunings)
		}
		if k.drum {
			k.envelope = envelopes
			envelopes++
		}
		rank += k.count
	}
	for range envelopes {
		m.envelopes = append(m.envelopes, genericEnvelope())
	}
	return rank
}

// Rank returns the number of components.
func (m *Model) Rank() int { return m.w.Cols }

// Keys returns the number of pitches and drums of all the stems.
func (m *Model) Keys() int { return len(m.keys) }
