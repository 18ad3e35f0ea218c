package recipe

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/nmf"
	"separate/stft"
)

// fitStems gives each stem of a division an NMF of its share of Y. The templates are
// learned from a sample of the frames, and a long mix's activations window by window.
func (s Settings) fitStems(ctx context.Context, mix *stft.Spectrogram, d *division) (*Factors, error) {
	bands, frames := notes.NewBands(mix.Bins(), mix.Hz(1)), d.sample(mix)
	shares, levels, err := s.sharesOf(mix, bands, d, frames)
	if err != nil {
		return nil, err
	}
	starts, err := s.startsOf(ctx, bands, shares, d.drums)
	if err != nil {
		return nil, err
	}
	f := &Factors{MaskPower: knob("mp", maskPower) / s.Power}
	var loss []float64
	templates, activations := make([]*matrix.Matrix, d.stems), make([]*matrix.Matrix, d.stems)
	for stem, start := range starts {
		fit, err := nmf.Fit(ctx, shares[stem], s.from(start, shares[stem], int(knob("it", stemIterations))))
		if err != nil {
			return nil, err
		}
		templates[stem], activations[stem], loss = fit.W, fit.H, addLosses(loss, fit.Loss)
		f.Stem = append(f.Stem, slices.Repeat([]int{stem}, fit.W.Cols)...)
		s.Report("refit", stem+1, d.stems)
	}
	f.W, f.Loss = bands.Spread(matrix.Beside(templates...)), []Stage{{Name: "refit", Loss: loss}}
	if len(frames) == mix.Frames() {
		f.H = stack(activations, levels)
		return f, nil
	}
	windows := blocks(mix, framesIn(mix, windowSeconds))
	f.H, err = s.activations(ctx, "activations", f.W.Cols, windows, func(window int) (*matrix.Matrix, error) {
		shares, levels, err := s.sharesOf(mix, bands, d, windows[window].frames())
		if err != nil {
			return nil, err
		}
		activations := make([]*matrix.Matrix, d.stems)
		for stem, share := range shares {
			held := s.from(templates[stem], share, int(knob("hit", windowIterations)))
			held.FixW, held.Tolerance, held.SkipLoss = true, 0, true
			fit, err := nmf.Fit(ctx, share, held)
			if err != nil {
				return nil, err
			}
			activations[stem] = fit.H
		}
		return stack(activations, levels), nil
	})
	return f, err
}

// sharesOf returns each stem's share of |X|^Power at some frames, in bands and with the
// level evened out, and what each frame was divided by.
func (s Settings) sharesOf(mix *stft.Spectrogram, bands *notes.Bands, d *division, frames []int) (shares []*matrix.Matrix, levels []float32, _ error) {
	p, err := notes.Read(mix, bands, frames)
	if err != nil {
		return nil, nil, err
	}
	shares = d.masks(mix, bands.Rows(d.spec.Hz(1)), frames)
	for _, share := range shares {
		kernel.Mul(share.Data, share.Data, p.Y.Data)
		bands.Raise(share, s.Power)
	}
	kernel.Pow(p.Levels, p.Levels, float32(s.Power))
	return shares, p.Levels, nil
}

// startsOf returns the templates that each stem starts from: of a comb for each semitone and
// some bands of noise, those that its share has most use for. Drums get noise alone.
func (s Settings) startsOf(ctx context.Context, bands *notes.Bands, shares []*matrix.Matrix, drums []bool) ([]*matrix.Matrix, error) {
	candidates, worth := make([]*matrix.Matrix, len(shares)), make([][]float64, len(shares))
	err := parallel.For(len(shares), func(stem int) (err error) {
		candidates[stem], worth[stem], err = notes.Candidates(ctx, bands, shares[stem], drums[stem])
		return err
	})
	if err != nil {
		return nil, err
	}
	starts := make([]*matrix.Matrix, len(shares))
	for stem, chosen := range allot(s.Rank, worth, drums) {
		starts[stem] = candidates[stem].PickCols(chosen)
		random := rand.New(rand.NewPCG(s.Fit.Seed, uint64(stem))) // the noise parts twins
		for i, w := range starts[stem].Data {
			starts[stem].Data[i] = (w + startFloor/float32(len(bands.Hz))) * (0.8 + 0.4*random.Float32())
		}
	}
	return starts, nil
}

// allot divides a rank among the stems, and returns the candidates that each starts from.
// Each next place goes to the candidate that holds the largest share of its stem.
func allot(rank int, worth [][]float64, drums []bool) [][]int {
	chosen := make([][]int, len(worth))
	best := make([]float64, len(worth))
	for place := range cmp.Or(rank, min(int(knob("per", componentsPerStem))*len(worth), MaxRank)) {
		stem := place // at first each stem gets one
		if place >= len(worth) {
			if stem = slices.Index(best, slices.Max(best)); rank == 0 && best[stem] < knob("least", leastWorth) {
				break
			}
		}
		c := slices.Index(worth[stem], slices.Max(worth[stem]))
		chosen[stem] = append(chosen[stem], c)
		worth[stem][c] /= knob("again", 100) // a strong candidate may be picked again, and then splits in two
		best[stem] = slices.Max(worth[stem])
	}
	return chosen
}

// from returns the settings of a fit of y that starts from the templates w.
func (s Settings) from(w, y *matrix.Matrix, iterations int) nmf.Settings {
	fit := s.Fit
	fit.Rank, fit.Iterations, fit.W = w.Cols, cmp.Or(fit.Iterations, iterations), w
	// Each template starts by how well it matches the frame, which saves iterations.
	unit := w.Clone()
	kernel.Sqrt(unit.Data, unit.Data)
	root := y.Clone()
	kernel.Sqrt(root.Data, root.Data)
	fit.H = matrix.ProductTA(unit, root)
	for t := range y.Cols {
		h := fit.H.Col(t)
		kernel.Scale(h, h, 1/(kernel.Largest(h)+1e-20))
		kernel.Pow(h, h, float32(knob("hp", 4)))
		kernel.AddConst(h, h, 1e-3)
		kernel.Scale(h, h, (kernel.Sum(y.Col(t))+1e-9)/kernel.Sum(h))
	}
	return fit
}

// stack returns the stems' activations one below the other, at the mix's own level.
func stack(activations []*matrix.Matrix, levels []float32) *matrix.Matrix {
	h := matrix.Below(activations...)
	h.ScaleCols(levels)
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
