package recipe

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/nmf"
	"separate/stft"
)

// fitStems gives each part of a division's stems an NMF of its share of Y. The templates are
// learned from a sample of the frames, and a long mix's activations window by window.
func (s Settings) fitStems(ctx context.Context, mix *stft.Spectrogram, d *division) (*Factors, error) {
	bands, frames := notes.NewBands(mix.Bins(), mix.Hz(1)), d.sample(mix)
	rows := bands.Rows(d.spec.Hz(1))
	sample, err := notes.Read(mix, bands, frames)
	if err != nil {
		return nil, err
	}
	masks, drums, err := d.masks(mix, rows, frames)
	if err != nil {
		return nil, err
	}
	parts := d.partsOf(sample.Y, masks, drums)
	if len(parts) > cmp.Or(s.Rank, MaxRank) {
		parts = d.wholeStems()
	}
	shares := s.sharesOf(sample, bands, masksOfParts(parts, masks, drums))
	starts, err := s.startsOf(ctx, bands, shares, parts)
	if err != nil {
		return nil, err
	}
	f := &Factors{MaskPower: maskPower / s.Power}
	var loss []float64
	templates, activations := make([]*matrix.Matrix, len(parts)), make([]*matrix.Matrix, len(parts))
	for i, p := range parts {
		fit, err := nmf.Fit(ctx, shares[i], s.from(starts[i], shares[i], stemIterations))
		if err != nil {
			return nil, err
		}
		if s.Rank == 0 {
			fit.W, fit.H = mergeTwins(fit.W, fit.H)
		}
		templates[i], activations[i], loss = fit.W, fit.H, addLosses(loss, fit.Loss)
		for range fit.W.Cols {
			f.Stem, f.Sounds = append(f.Stem, p.stem), append(f.Sounds, p.sound)
		}
		s.Report("refit", i+1, len(parts))
	}
	f.W, f.Loss = bands.Spread(matrix.Beside(templates...)), []Stage{{Name: "refit", Loss: loss}}
	if len(frames) == mix.Frames() {
		f.H = s.stack(activations, sample)
		return f, nil
	}
	windows := blocks(mix, framesIn(mix, windowSeconds))
	f.H, err = s.activations(ctx, "activations", f.W.Cols, windows, func(window int) (*matrix.Matrix, error) {
		frames := windows[window].frames()
		p, err := notes.Read(mix, bands, frames)
		if err != nil {
			return nil, err
		}
		masks, drums, err := d.masks(mix, rows, frames)
		if err != nil {
			return nil, err
		}
		activations := make([]*matrix.Matrix, len(parts))
		for i, share := range s.sharesOf(p, bands, masksOfParts(parts, masks, drums)) {
			if activations[i], err = s.activationsIn(ctx, templates[i], share); err != nil {
				return nil, err
			}
		}
		return s.stack(activations, p), nil
	})
	return f, err
}

// sharesOf turns masks into shares of a passage's |X|^Power, in place.
func (s Settings) sharesOf(p *notes.Passage, bands *notes.Bands, masks []*matrix.Matrix) []*matrix.Matrix {
	for _, m := range masks {
		kernel.Mul(m.Data, m.Data, p.Y.Data)
		bands.Raise(m, s.Power)
	}
	return masks
}

// startsOf returns the templates that each part starts from: of a comb for each semitone and
// some bands of noise, those that its share has most use for. Drums get noise alone.
func (s Settings) startsOf(ctx context.Context, bands *notes.Bands, shares []*matrix.Matrix, parts []part) ([]*matrix.Matrix, error) {
	candidates, worth := make([]*matrix.Matrix, len(parts)), make([][]float64, len(parts))
	err := parallel.For(len(parts), func(i int) (err error) {
		candidates[i], worth[i], err = notes.Candidates(ctx, bands, shares[i], !parts[i].sound.Unpitched())
		return err
	})
	if err != nil {
		return nil, err
	}
	energies := make([]float64, len(parts))
	for i, share := range shares {
		energies[i] = kernel.Dot64(share.Data, share.Data)
	}
	for i, energy := range energies {
		if energy < emptyPart*floats.Sum(energies) {
			floats.Scale(leastWorth/2, worth[i])
		}
	}
	starts := make([]*matrix.Matrix, len(parts))
	for i, chosen := range allot(s.Rank, worth, parts) {
		starts[i] = candidates[i].PickCols(chosen)
		random := rand.New(rand.NewPCG(s.Fit.Seed, uint64(i))) // the noise parts twins
		for j, w := range starts[i].Data {
			starts[i].Data[j] = (w + startFloor/float32(len(bands.Hz))) * (0.8 + 0.4*random.Float32())
		}
	}
	return starts, nil
}

// allot divides a rank among the parts, and returns the candidates that each starts from. Each next
// place goes to the candidate that holds the largest share of its part. Without a rank, that
// goes on while the share is worth a component.
func allot(rank int, worth [][]float64, parts []part) [][]int {
	chosen, best := make([][]int, len(parts)), make([]float64, len(parts))
	for place := range cmp.Or(rank, MaxRank) {
		i := place // at first each part gets one
		if place >= len(parts) {
			if i = slices.Index(best, slices.Max(best)); rank == 0 && best[i] < leastWorth {
				break
			}
		}
		c := slices.Index(worth[i], slices.Max(worth[i]))
		chosen[i] = append(chosen[i], c)
		worth[i][c] /= 1000 // a strong candidate may be picked again, and then splits in two
		best[i] = slices.Max(worth[i])
		if len(chosen[i]) >= mostComponents || parts[i].drum >= 0 && len(chosen[i]) >= drumComponents {
			best[i] *= leastWorth / 2
		}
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
		kernel.Pow(h, h, 4)
		kernel.AddConst(h, h, 1e-3)
		kernel.Scale(h, h, (kernel.Sum(y.Col(t))+1e-9)/kernel.Sum(h))
	}
	return fit
}

// activationsIn fits H to a window for templates that are held. Every window gets the same
// number of iterations, or a seam would show.
func (s Settings) activationsIn(ctx context.Context, w, y *matrix.Matrix) (*matrix.Matrix, error) {
	held := s.from(w, y, windowIterations)
	held.FixW, held.Tolerance, held.SkipLoss = true, 0, true
	fit, err := nmf.Fit(ctx, y, held)
	if err != nil {
		return nil, err
	}
	return fit.H, nil
}

// stack returns the parts' activations in a passage one below the other, at the mix's own level.
func (s Settings) stack(activations []*matrix.Matrix, p *notes.Passage) *matrix.Matrix {
	h, levels := matrix.Below(activations...), slices.Clone(p.Levels)
	mask.Raise(levels, s.Power)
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
