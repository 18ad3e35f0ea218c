package scored

import (
	"cmp"
	"context"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/matrix"
	"separate/nmf"
)

// batch is how many passages are fitted at once.
const batch = 8

// Learn fits the templates and envelopes to at most so many frames of the mix.
// It tells progress of each iteration, and returns the loss at the start of each.
func (m *Model) Learn(ctx context.Context, frames int, progress func(done, total int)) ([]float64, error) {
	passages, err := m.learningPassages(frames)
	if err != nil {
		return nil, err
	}
	iterations := cmp.Or(m.Fit.Iterations, defaultIterations)
	heard := matrix.New(m.w.Rows, m.w.Cols)
	var losses []float64
	for i := range iterations {
		loss, err := m.iterate(ctx, passages, heard)
		if err != nil {
			return nil, err
		}
		losses = append(losses, loss)
		m.setTemplates(heard, i < iterations-iterations/freePart)
		if i < iterations-1 {
			m.setEnvelopes(passages)
			parallel.Each(len(passages), func(i int) { passages[i].shrinkToEnvelope(m.envelopes) })
		}
		progress(i+1, iterations)
	}
	return losses, nil
}

// learningPassages reads all the passages of a short mix, or some of those in
// which notes start, and returns the ones that have something to fit.
func (m *Model) learningPassages(frames int) ([]*passage, error) {
	length := m.PassageFrames()
	var played []int
	for _, k := range m.keys {
		for _, n := range k.notes {
			played = append(played, min(max(int(n.Start/m.spec.Seconds(1)), 0), m.spec.Frames()-1)/length)
		}
	}
	slices.Sort(played)
	if played = slices.Compact(played); m.spec.Frames() <= frames || played == nil {
		played = matrix.Range(0, (m.spec.Frames()+length-1)/length)
	}
	chosen := matrix.Spread(len(played), (frames+length-1)/length)
	for i, j := range chosen {
		chosen[i] = played[j]
	}
	passages := make([]*passage, len(chosen))
	err := parallel.For(len(chosen), func(i int) (err error) {
		passages[i], err = m.passageAt(chosen[i] * length)
		return err
	})
	if err != nil {
		return nil, err
	}
	m.learned = map[int]*passage{}
	for i, p := range passages {
		m.learned[chosen[i]*length] = p
	}
	return slices.DeleteFunc(passages, (*passage).idle), nil
}

// iterate updates each passage's H, and sets heard to the sound that the model
// gives to each component: each passage's updated template times its summed
// activation. For KL that is, but for scale, the update of W over all passages.
func (m *Model) iterate(ctx context.Context, passages []*passage, heard *matrix.Matrix) (loss float64, _ error) {
	clear(heard.Data)
	m.levels = make([]float64, m.w.Cols)
	for some := range slices.Chunk(passages, batch) {
		fits := make([]*nmf.Result, len(some))
		err := parallel.For(len(some), func(i int) (err error) {
			p, w := some[i], m.w.PickCols(some[i].components)
			if err := p.fitActivations(ctx, w, m.Fit, 1); err != nil {
				return err
			}
			fits[i], err = nmf.Fit(ctx, p.y, nmf.Settings{W: w, H: p.h, FixH: true, Iterations: 1, Divergence: m.Fit.Divergence})
			return err
		})
		if err != nil {
			return 0, err
		}
		for i, p := range some {
			loss += fits[i].Loss[0]
			for j, sum := range p.sums() {
				kernel.Axpy(sum, fits[i].W.Col(j), heard.Col(p.components[j]))
				m.levels[p.components[j]] += float64(sum)
			}
		}
	}
	return loss, nil
}

// setTemplates makes new templates from what each component was heard to play.
// As combs, they take harmonics halfway between a key's own and those of its
// neighbours in the part and in its examples.
func (m *Model) setTemplates(heard *matrix.Matrix, combs bool) {
	parallel.Each(len(m.stems), func(stem int) {
		var keys []*key
		var timbres []timbre
		for _, k := range m.stems[stem] {
			switch {
			case k.fixed:
			case combs && !k.drum:
				keys, timbres = append(keys, k), append(timbres, m.timbreOf(k, heard))
			default:
				m.adopt(k, heard)
			}
		}
		for i, k := range keys {
			near := timbreNear(timbres, float64(k.pitch))
			if near == nil {
				continue
			}
			if example := timbreNear(m.examples[stem], float64(k.pitch)); example != nil {
				near = halfway(near, example)
			}
			if k.partials = near; timbres[i].weight > 0 {
				k.partials = halfway(timbres[i].partials, near)
			}
			m.drawCombs(k)
		}
	})
}

// adopt takes what was heard of a key as its templates.
func (m *Model) adopt(k *key, heard *matrix.Matrix) {
	for c := k.first; c < k.first+k.count; c++ {
		if matrix.SumToOne(heard.Col(c)) > 0 {
			copy(m.w.Col(c), heard.Col(c))
		}
	}
}

// setEnvelopes averages the activations in each phase, as square roots so that
// a few loud notes do not decide. A phase that never occurs takes the level of
// the one before, and a part that never sounds the envelope of all the others.
func (m *Model) setEnvelopes(passages []*passage) {
	all := len(m.envelopes)
	sums, counts := make([]envelope, all+1), make([]envelope, all+1)
	for _, p := range passages {
		p.each(func(k *key, at phase, activations []float32) {
			if at != silent {
				root := math.Sqrt(total(activations))
				for _, e := range [2]int{k.envelope, all} {
					sums[e][at] += root
					counts[e][at]++
				}
			}
		})
	}
	for e := range m.envelopes {
		from := e
		if sums[e] == (envelope{}) {
			from = all
		}
		for at := 1; at < phases; at++ {
			m.envelopes[e][at] = m.envelopes[e][at-1]
			if n := counts[from][at]; n > 0 {
				mean := sums[from][at] / n
				m.envelopes[e][at] = mean * mean
			}
		}
	}
}
