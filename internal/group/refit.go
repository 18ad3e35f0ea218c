package group

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/nmf"
)

const (
	componentsPerStem = 20 // unless a rank is given; stems past the sixth add 4 each
	refitIterations   = 12
	// wiener is the power of the working model's masks, which share out what the stems are fitted to.
	wiener = 2
)

// refit gives each stem an NMF of its share of the mix, starting from the working components that it owns most of.
func (s *sorting) refit(ctx context.Context) (*Result, error) {
	frames := s.sample()
	sample, err := s.hear(frames, false)
	if err != nil {
		return nil, err
	}
	owned, parts, err := s.divide(ctx, sample, frames)
	if err != nil {
		return nil, err
	}
	origins := s.allot(owned)
	r, templates := &Result{WorkingLoss: s.workingLoss}, make([]*matrix.Matrix, s.Stems)
	var activations []*matrix.Matrix
	for stem := range s.Stems {
		fit, err := nmf.Fit(ctx, parts[stem], s.start(stem, origins[stem], owned[stem]))
		if err != nil {
			return nil, err
		}
		templates[stem], activations = fit.W, append(activations, fit.H)
		r.Stem = append(r.Stem, slices.Repeat([]int{stem}, fit.W.Cols)...)
		r.addLoss(fit.Loss)
		s.report("refit", stem+1, s.Stems)
	}
	r.W, r.H = s.bands.Spread(matrix.Beside(templates...)), matrix.New(len(r.Stem), s.spec.Frames())
	if len(frames) == r.H.Cols {
		s.place(r.H, activations, sample.Level)
		return r, nil
	}
	return r, s.eachWindow(ctx, "refit", func(w *window) error {
		return s.refitWindow(ctx, w, templates, origins, r.H.Slice(w.from, w.to))
	})
}

// refitWindow fits the activations of each stem's finished templates in one window, and puts them into h.
func (s *sorting) refitWindow(ctx context.Context, w *window, templates []*matrix.Matrix, origins [][]int, h *matrix.Matrix) error {
	p, err := s.hearWindow(w, false)
	if err != nil {
		return err
	}
	owned, parts, err := s.divide(ctx, p, matrix.Range(w.from, w.to))
	if err != nil {
		return err
	}
	activations := make([]*matrix.Matrix, s.Stems)
	for stem, part := range parts {
		settings := s.start(stem, origins[stem], owned[stem])
		settings.W, settings.FixW = templates[stem], true
		settings.Tolerance, settings.SkipLoss = 0, true
		fit, err := nmf.Fit(ctx, part, settings)
		if err != nil {
			return err
		}
		activations[stem] = fit.H
	}
	s.place(h, activations, p.Level)
	return nil
}

// divide returns each stem's working activations in a passage, and its share of the passage's |X|^Power.
func (s *sorting) divide(ctx context.Context, p *notes.Passage, frames []int) (owned, parts []*matrix.Matrix, _ error) {
	owned, parts = s.estimate(s.Stems, frames, p.Level)
	for _, other := range s.others {
		_, more := other.estimate(s.Stems, frames, p.Level)
		for stem, match := range s.match(parts, more) {
			kernel.Add(parts[stem].Data, parts[stem].Data, more[match].Data)
		}
	}
	if err := s.consultExamples(ctx, p.Y, owned, parts); err != nil {
		return nil, nil, err
	}
	mask.Share(values(parts), wiener)
	for _, part := range parts {
		kernel.Mul(part.Data, part.Data, p.Y.Data)
		s.bands.Raise(part, s.Power)
	}
	return owned, parts, nil
}

// allot divides the rank among the stems, and returns the working components that each starts from.
// Each next place goes to the component that holds the largest share of its stem's energy.
func (s *sorting) allot(owned []*matrix.Matrix) [][]int {
	worth, origins := make([][]float64, s.Stems), make([][]int, s.Stems)
	for stem, h := range owned {
		worth[stem] = s.templates.Shares(h)
	}
	for place := range cmp.Or(s.Rank, componentsPerStem*min(s.Stems, 6)+max(0, s.Stems-6)*4) {
		stem := place // at first each stem gets one
		if place >= s.Stems {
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
func (s *sorting) start(stem int, origins []int, owned *matrix.Matrix) nmf.Settings {
	settings := s.Fit
	settings.Rank, settings.Iterations = len(origins), cmp.Or(settings.Iterations, refitIterations)
	settings.W, settings.H = s.templates.W.PickCols(origins), owned.PickRows(origins)
	// The floors let a component take on what was left out, and the noise parts twins.
	random := rand.New(rand.NewPCG(s.Fit.Seed, uint64(stem)))
	for i, w := range settings.W.Data {
		settings.W.Data[i] = (w + 0.02/float32(settings.W.Rows)) * (0.8 + 0.4*random.Float32())
	}
	for t := range owned.Cols {
		kernel.AddConst(settings.H.Col(t), settings.H.Col(t), 0.02*kernel.Sum(owned.Col(t))/float32(len(origins))+1e-9)
	}
	return settings
}

// place stacks the stems' activations in h, at the mix's own level.
func (s *sorting) place(h *matrix.Matrix, activations []*matrix.Matrix, level float32) {
	kernel.Scale(h.Data, matrix.Below(activations...).Data, float32(math.Pow(float64(level), s.Power)))
}

// addLoss adds one stem's losses. A fit that has stopped keeps its last one.
func (r *Result) addLoss(loss []float64) {
	at := func(x []float64, i int) float64 {
		if len(x) == 0 {
			return 0
		}
		return x[min(i, len(x)-1)]
	}
	total := make([]float64, max(len(loss), len(r.Loss)))
	for i := range total {
		total[i] = at(r.Loss, i) + at(loss, i)
	}
	r.Loss = total
}
