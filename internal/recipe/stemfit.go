package recipe

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/nmf"
)

// fitStems is step 2 of [Blind]. It gives each stem an NMF of its share of Y,
// starting from the working components that it owns most of. The templates are
// learned from a sample of the frames, and a long mix's activations window by window.
func (m *bandedMix) fitStems(ctx context.Context, stems int, working *notes.Templates, divide divider) (*Factors, error) {
	frames := m.sample()
	sample, err := m.read(frames, false)
	if err != nil {
		return nil, err
	}
	d, err := divide(ctx, sample, frames)
	if err != nil {
		return nil, err
	}
	rank := cmp.Or(m.Rank, componentsPerStem*min(stems, fullStems)+componentsBeyond*max(0, stems-fullStems))
	origins := allot(rank, working, d.owned)
	f := &Factors{MaskPower: maskPower / m.Power}
	var loss []float64
	templates, activations := make([]*matrix.Matrix, stems), make([]*matrix.Matrix, stems)
	for stem := range stems {
		fit, err := nmf.Fit(ctx, m.share(sample, d.masks[stem]), m.start(stem, working, origins[stem], d.owned[stem]))
		if err != nil {
			return nil, err
		}
		templates[stem], activations[stem], loss = fit.W, fit.H, addLosses(loss, fit.Loss)
		f.Stem = append(f.Stem, slices.Repeat([]int{stem}, fit.W.Cols)...)
		m.Report("refit", stem+1, stems)
	}
	f.W, f.Loss = m.bands.Spread(matrix.Beside(templates...)), []Stage{{Name: "refit", Loss: loss}}
	if len(frames) == m.spec.Frames() {
		f.H = m.stack(activations, sample.Level)
		return f, nil
	}
	f.H, err = m.activations(ctx, "refit", rank, m.windows, func(window int) (*matrix.Matrix, error) {
		p, err := m.readWindow(window, false)
		if err != nil {
			return nil, err
		}
		d, err := divide(ctx, p, m.windows[window].frames())
		if err != nil {
			return nil, err
		}
		activations := make([]*matrix.Matrix, stems)
		for stem := range stems {
			s := m.start(stem, working, origins[stem], d.owned[stem])
			s.W, s.FixW, s.Tolerance, s.SkipLoss = templates[stem], true, 0, true
			fit, err := nmf.Fit(ctx, m.share(p, d.masks[stem]), s)
			if err != nil {
				return nil, err
			}
			activations[stem] = fit.H
		}
		return m.stack(activations, p.Level), nil
	})
	return f, err
}

// share turns a stem's mask into its share of the passage's |X|^Power, in place.
func (m *bandedMix) share(p *notes.Passage, mask *matrix.Matrix) *matrix.Matrix {
	kernel.Mul(mask.Data, mask.Data, p.Y.Data)
	m.bands.Raise(mask, m.Power)
	return mask
}

// allot divides the rank among the stems, and returns the working components that each starts from.
// Each next place goes to the component that holds the largest share of its stem's energy.
func allot(rank int, working *notes.Templates, owned []*matrix.Matrix) [][]int {
	worth, origins := make([][]float64, len(owned)), make([][]int, len(owned))
	for stem, h := range owned {
		worth[stem] = working.Shares(h)
	}
	for place := range rank {
		stem := place // at first each stem gets one
		if place >= len(owned) {
			stem = 0
			for other := range worth {
				if slices.Max(worth[other]) > slices.Max(worth[stem]) {
					stem = other
				}
			}
		}
		c := slices.Index(worth[stem], slices.Max(worth[stem]))
		origins[stem] = append(origins[stem], c)
		worth[stem][c] /= 100 // a strong component may be picked again, and then splits in two
	}
	return origins
}

// start returns the settings of a stem's fit.
func (m *bandedMix) start(stem int, working *notes.Templates, origins []int, owned *matrix.Matrix) nmf.Settings {
	s := m.Fit
	s.Rank, s.Iterations = len(origins), cmp.Or(s.Iterations, stemIterations)
	s.W, s.H = working.W.PickCols(origins), owned.PickRows(origins)
	random := rand.New(rand.NewPCG(s.Seed, uint64(stem))) // the noise parts twins
	for i, w := range s.W.Data {
		s.W.Data[i] = (w + startFloor/float32(s.W.Rows)) * (0.8 + 0.4*random.Float32())
	}
	for t := range owned.Cols {
		kernel.AddConst(s.H.Col(t), s.H.Col(t), startFloor*kernel.Sum(owned.Col(t))/float32(len(origins))+1e-9)
	}
	return s
}

// stack returns the stems' activations one below the other, at the mix's own level.
func (m *bandedMix) stack(activations []*matrix.Matrix, level float32) *matrix.Matrix {
	h := matrix.Below(activations...)
	kernel.Scale(h.Data, h.Data, float32(math.Pow(float64(level), m.Power)))
	return h
}

// addLosses adds the losses of two fits, of which one that has stopped keeps its last.
func addLosses(a, b []float64) []float64 {
	if len(a) < len(b) {
		a, b = b, a
	}
	for i := 0; i < len(a) && len(b) > 0; i++ {
		a[i] += b[min(i, len(b)-1)]
	}
	return a
}
