package scored

import (
	"context"
	"math"

	"separate/internal/kernel"
	"separate/matrix"
	"separate/nmf"
)

// A passage is a few seconds of the mix, with only the keys that sound in them,
// so that the cost of a fit follows how many notes sound at once.
type passage struct {
	y          *matrix.Matrix
	keys       []*key
	phases     [][]phase      // of each key in each frame
	components []int          // of the keys
	h          *matrix.Matrix // those components × frames; nil without keys
}

// PassageFrames is the length of all passages but the last.
func (m *Model) PassageFrames() int { return max(1, min(128, (1<<20)/m.spec.Bins())) }

// passageAt returns the passage from a frame on, with activations that follow
// the envelopes.
func (m *Model) passageAt(from int) (p *passage, err error) {
	frames := matrix.Range(from, min(from+m.PassageFrames(), m.spec.Frames()))
	p = &passage{}
	if p.y, err = m.Y(frames); err != nil {
		return nil, err
	}
	early := max(0, float64(m.spec.Settings().Size)/2/float64(m.spec.Rate())+heldEdges[0])
	for _, k := range m.keys {
		row, sounds := make([]phase, len(frames)), k.unscored
		for t, frame := range frames {
			row[t] = k.phaseAt(m.spec.Seconds(frame), early)
			sounds = sounds || row[t] != silent
		}
		if sounds {
			p.keys, p.phases = append(p.keys, k), append(p.phases, row)
			p.components = append(p.components, matrix.Range(k.first, k.first+k.count)...)
		}
	}
	if p.keys != nil {
		p.start(m.envelopes)
	}
	return p, nil
}

// start sets the activations to the envelopes, at the level of the data.
func (p *passage) start(envelopes []envelope) {
	p.h = matrix.New(len(p.components), p.y.Cols)
	var held, count float64
	for _, k := range p.keys {
		if !k.unscored {
			held, count = held+envelopes[k.envelope][len(heldEdges)/2], count+1
		}
	}
	if held == 0 {
		held, count = 1, 1
	}
	p.each(func(k *key, at phase, activations []float32) {
		v := envelopes[k.envelope][at] * count / held
		if k.unscored {
			v = unscoredShare
		}
		kernel.Fill(activations, float32(v))
	})
	if sum := kernel.Sum64(p.h.Data); sum > 0 {
		kernel.Scale(p.h.Data, p.h.Data, float32(kernel.Sum64(p.y.Data)/sum))
	}
}

// each visits every key in every frame, with the activations of its components.
func (p *passage) each(visit func(k *key, at phase, activations []float32)) {
	for t := range p.y.Cols {
		column := p.h.Col(t)
		for i, k := range p.keys {
			visit(k, p.phases[i][t], column[:k.count])
			column = column[k.count:]
		}
	}
}

// idle reports whether the passage has nothing to fit: no notes, or no sound.
func (p *passage) idle() bool { return p.h == nil || kernel.Sum64(p.h.Data) == 0 }

// fitActivations runs the solver on H alone.
func (p *passage) fitActivations(ctx context.Context, w *matrix.Matrix, s nmf.Settings, iterations int) error {
	fit, err := nmf.Fit(ctx, p.y, nmf.Settings{
		W: w, H: p.h, FixW: true, Iterations: iterations, SkipLoss: true,
		Divergence: s.Divergence, Sparsity: s.Sparsity, Smoothness: s.Smoothness,
	})
	if err == nil {
		p.h = fit.H
	}
	return err
}

// shrinkToEnvelope moves each key's activation part of the way to its envelope, in decibels.
func (p *passage) shrinkToEnvelope(envelopes []envelope) {
	p.each(func(k *key, at phase, activations []float32) {
		if v := total(activations); at != silent && v > 0 {
			factor := float32(math.Pow(envelopes[k.envelope][at]/v, envelopeShare))
			for c := range activations {
				activations[c] *= factor
			}
		}
	})
}

// sums returns each component's activation, summed over the frames.
func (p *passage) sums() []float32 {
	sums := make([]float32, p.h.Rows)
	for t := range p.h.Cols {
		kernel.Add(sums, sums, p.h.Col(t))
	}
	return sums
}

func total(v []float32) (sum float64) {
	for _, x := range v {
		sum += float64(x)
	}
	return sum
}
