package guide

import (
	"cmp"
	"context"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/parallel"
	"separate/nmf"
)

// ScoreIterations is the default number of iterations of [Scored.Learn]. Many
// more separate worse: templates drift and take in other parts' partials.
const ScoreIterations = 20

// batch is how many passages are fitted at once.
const batch = 8

// Learn fits the templates and envelopes to at most so many frames of the mix.
// In the last quarter of the iterations the templates are free of the combs.
// Of s it takes the divergence, the iterations and the penalties on H. It tells
// progress of each iteration, and returns the loss at the start of each.
func (f *Scored) Learn(ctx context.Context, data Data, frames int, s nmf.Settings, progress func(done, total int)) ([]float64, error) {
	passages, err := f.learningPassages(data, frames)
	if err != nil {
		return nil, err
	}
	iterations := cmp.Or(s.Iterations, ScoreIterations)
	heard := matrix.New(f.w.Rows, f.w.Cols)
	var losses []float64
	for i := range iterations {
		loss, err := f.iterate(ctx, passages, heard, s)
		if err != nil {
			return nil, err
		}
		losses = append(losses, loss)
		f.setTemplates(heard, i < iterations-iterations/4)
		if i < iterations-1 {
			f.setEnvelopes(passages)
			parallel.Each(len(passages), func(i int) { passages[i].pull(f.envelopes) })
		}
		progress(i+1, iterations)
	}
	return losses, nil
}

// learningPassages reads all the passages of a short mix, or some of those in
// which notes start, and returns the ones that have something to fit.
func (f *Scored) learningPassages(data Data, frames int) ([]*passage, error) {
	length := f.passageFrames()
	var played []int
	for _, k := range f.keys {
		for _, n := range k.notes {
			played = append(played, min(max(int(n.Start/f.spec.Seconds(1)), 0), f.spec.Frames()-1)/length)
		}
	}
	slices.Sort(played)
	if played = slices.Compact(played); f.spec.Frames() <= frames || played == nil {
		played = matrix.Range(0, (f.spec.Frames()+length-1)/length)
	}
	chosen := matrix.Spread(len(played), (frames+length-1)/length)
	for i, j := range chosen {
		chosen[i] = played[j]
	}
	passages := make([]*passage, len(chosen))
	err := parallel.For(len(chosen), func(i int) (err error) {
		passages[i], err = f.passageAt(chosen[i]*length, data)
		return err
	})
	if err != nil {
		return nil, err
	}
	f.learned = map[int]*passage{}
	for i, p := range passages {
		f.learned[chosen[i]*length] = p
	}
	return slices.DeleteFunc(passages, (*passage).idle), nil
}

// iterate updates each passage's H, and sets heard to the sound that the model
// gives to each component: each passage's updated template times its summed
// activation. For KL that is, but for scale, the update of W over all passages.
func (f *Scored) iterate(ctx context.Context, passages []*passage, heard *matrix.Matrix, s nmf.Settings) (loss float64, _ error) {
	clear(heard.Data)
	f.levels = make([]float64, f.w.Cols)
	for some := range slices.Chunk(passages, batch) {
		fits := make([]*nmf.Result, len(some))
		err := parallel.For(len(some), func(i int) (err error) {
			p, w := some[i], f.w.PickCols(some[i].components)
			if err := p.fitActivations(ctx, w, s, 1); err != nil {
				return err
			}
			fits[i], err = nmf.Fit(ctx, p.y, nmf.Settings{W: w, H: p.h, FixH: true, Iterations: 1, Divergence: s.Divergence})
			return err
		})
		if err != nil {
			return 0, err
		}
		for i, p := range some {
			loss += fits[i].Loss[0]
			for j, sum := range p.sums() {
				kernel.Axpy(sum, fits[i].W.Col(j), heard.Col(p.components[j]))
				f.levels[p.components[j]] += float64(sum)
			}
		}
	}
	return loss, nil
}

// setTemplates makes new templates from what each component was heard to play.
// As combs, they take harmonics halfway between a key's own and those of its
// neighbours in the part and in its examples.
func (f *Scored) setTemplates(heard *matrix.Matrix, combs bool) {
	parallel.Each(len(f.stems), func(stem int) {
		var keys []*key
		var timbres []timbre
		for _, k := range f.stems[stem] {
			switch {
			case k.fixed:
			case combs && !k.drum:
				keys, timbres = append(keys, k), append(timbres, f.hear(k, heard))
			default:
				f.adopt(k, heard)
			}
		}
		for i, k := range keys {
			near := timbreNear(timbres, float64(k.pitch))
			if near == nil {
				continue
			}
			if example := timbreNear(f.examples[stem], float64(k.pitch)); example != nil {
				near = halfway(near, example)
			}
			if k.partials = near; timbres[i].weight > 0 {
				k.partials = halfway(timbres[i].partials, near)
			}
			f.drawCombs(k)
		}
	})
}

// adopt takes what was heard of a key as its templates.
func (f *Scored) adopt(k *key, heard *matrix.Matrix) {
	for c := k.first; c < k.first+k.count; c++ {
		if sumToOne(heard.Col(c)) > 0 {
			copy(f.w.Col(c), heard.Col(c))
		}
	}
}

// setEnvelopes averages the activations in each phase, as square roots so that
// a few loud notes do not decide. A phase that never occurs takes the level of
// the one before, and a part that never sounds the envelope of all the others.
func (f *Scored) setEnvelopes(passages []*passage) {
	all := len(f.envelopes)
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
	for e := range f.envelopes {
		from := e
		if sums[e] == (envelope{}) {
			from = all
		}
		for at := 1; at < phases; at++ {
			f.envelopes[e][at] = f.envelopes[e][at-1]
			if n := counts[from][at]; n > 0 {
				mean := sums[from][at] / n
				f.envelopes[e][at] = mean * mean
			}
		}
	}
}
