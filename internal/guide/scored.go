package guide

import (
	"fmt"

	"separate/internal/matrix"
	"separate/nmf"
	"separate/stft"
)

// Scored is the factors of a mix whose score is known.
//
// Each pitch or drum of each part is a key with up to three components, whose
// activations are zero except around the key's notes. Where two parts share a
// partial, the data alone cannot say whose it is, so between the solver's
// iterations each part is kept consistent with itself: neighbouring pitches
// are drawn to one timbre, and notes to one envelope.
type Scored struct {
	spec   *stft.Spectrogram
	tuning float64
	power  float64

	keys      []*key
	stems     [][]*key
	examples  [][]timbre     // of each stem
	w         *matrix.Matrix // bins × all the keys' components
	floor     []float32
	envelopes []envelope
	learned   map[int]*passage // by first frame
	levels    []float64        // each component's activation, summed over those
}

// maxTemplateValues bounds the templates of the keys to 128 MB.
const maxTemplateValues = 1 << 25

// NewScored returns the starting factors for Y = |X|^power, where X is spec and
// a is aligned with it. Each part is a stem; with rest, one more stem follows,
// for what the score leaves out.
func NewScored(a *Alignment, spec *stft.Spectrogram, power float64, rest bool) (*Scored, error) {
	f := &Scored{spec: spec, tuning: a.Tuning, power: power}
	for stem, part := range a.Score.Parts {
		f.stems = append(f.stems, keysOf(part, stem))
	}
	if rest {
		f.stems = append(f.stems, restKeys(len(f.stems)))
	}
	for _, keys := range f.stems {
		f.keys = append(f.keys, keys...)
	}
	most := min(nmf.MaxRank, maxTemplateValues/spec.Bins())
	if len(f.keys) > most {
		return nil, fmt.Errorf("the score's parts play %d pitches in all, and the limit at this FFT size is %d: merge parts or take a passage", len(f.keys), most)
	}
	f.examples = make([][]timbre, len(f.stems))
	f.w = matrix.New(spec.Bins(), f.number(len(detunings)*len(f.keys) <= most))
	f.floor = f.combFloor()
	for _, k := range f.keys {
		if k.drum {
			f.drawDrums(k)
		} else {
			k.partials = genericPartials(power)
			f.drawCombs(k)
		}
	}
	return f, nil
}

// number gives each key its components and its envelope, and returns the rank.
// The pitches of a part share an envelope, and each drum has its own.
func (f *Scored) number(detuned bool) (rank int) {
	envelopes := len(f.stems)
	for _, k := range f.keys {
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
		f.envelopes = append(f.envelopes, genericEnvelope())
	}
	return rank
}

// Rank returns the number of components.
func (f *Scored) Rank() int { return f.w.Cols }

// Keys returns the number of pitches and drums of all the stems.
func (f *Scored) Keys() int { return len(f.keys) }
