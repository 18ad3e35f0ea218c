package recipe

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// fitStages are those of fitStems.
var fitStages = []stage{{"refit", 0.15}, {"activations", 0.12}}

// fitStems turns a division into factors, and takes it over. Unless the task is the last,
// the last stem is not fitted, and its sound is left to the next step.
func (t task) fitStems(ctx context.Context, mix *stft.Spectrogram, d *division) (*Factors, error) {
	f, err := t.fitParts(ctx, mix, d)
	if err != nil || t.last {
		d.close()
		return f, err
	}
	f.left = newResidual(mix, d.inBins(mix), t.kept())
	f.left.close = d.close
	return f, nil
}

// fitParts gives each part of the stems an NMF of its share of Y. The templates are learned
// from a sample of the frames, and the activations of any other frames window by window.
func (t task) fitParts(ctx context.Context, mix *stft.Spectrogram, d *division) (*Factors, error) {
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
	parts := partsOf(d.sounds[:t.kept()], sample.Y, masks, drums)
	if len(parts) > cmp.Or(t.rank, MaxRank) {
		parts = wholeStems(d.sounds[:t.kept()])
	}
	shares := t.sharesOf(sample, bands, masksOfParts(parts, masks, drums))
	starts, err := startsOf(ctx, bands, shares, parts, t.rank, t.fit.Seed)
	if err != nil {
		return nil, err
	}
	f := &Factors{MaskPower: maskPower / t.power}
	var loss []float64
	templates, activations := make([]*matrix.Matrix, len(parts)), make([]*matrix.Matrix, len(parts))
	for i, p := range parts {
		fit, err := nmf.Fit(ctx, shares[i], t.from(starts[i], shares[i], stemIterations))
		if err != nil {
			return nil, err
		}
		if t.rank == 0 {
			fit.W, fit.H = mergeTwins(fit.W, fit.H)
		}
		templates[i], activations[i], loss = fit.W, fit.H, addLosses(loss, fit.Loss)
		for range fit.W.Cols {
			f.Stem, f.Sounds = append(f.Stem, p.stem), append(f.Sounds, p.sound)
		}
		t.report("refit", i+1, len(parts))
	}
	f.W, f.Loss = bands.Spread(matrix.Beside(templates...)), []Stage{{Name: "refit", Loss: loss}}
	if len(frames) == mix.Frames() {
		f.H = t.stack(activations, sample)
		return f, nil
	}
	windows := blocks(mix, framesIn(mix, windowSeconds))
	f.H, err = t.activations(ctx, "activations", f.W.Cols, windows, func(window int) (*matrix.Matrix, error) {
		frames := cells.Frames(windows[window])
		p, err := notes.Read(mix, bands, frames)
		if err != nil {
			return nil, err
		}
		masks, drums, err := d.masks(mix, rows, frames)
		if err != nil {
			return nil, err
		}
		activations := make([]*matrix.Matrix, len(parts))
		for i, share := range t.sharesOf(p, bands, masksOfParts(parts, masks, drums)) {
			if activations[i], err = t.activationsIn(ctx, templates[i], share); err != nil {
				return nil, err
			}
		}
		return t.stack(activations, p), nil
	})
	return f, err
}

// sharesOf turns masks into shares of a passage's |X|^Power, in place.
func (t task) sharesOf(p *notes.Passage, bands *notes.Bands, masks []*matrix.Matrix) []*matrix.Matrix {
	for _, m := range masks {
		kernel.Mul(m.Data, m.Data, p.Y.Data)
		bands.Raise(m, t.power)
	}
	return masks
}

// startsOf returns the templates that each part starts from: of a comb for each semitone and
// some bands of noise, those that its share has most use for. Drums get noise alone.
func startsOf(ctx context.Context, bands *notes.Bands, shares []*matrix.Matrix, parts []part, rank int, seed uint64) ([]*matrix.Matrix, error) {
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
	for i, chosen := range allot(rank, worth, parts) {
		starts[i] = candidates[i].PickCols(chosen)
		random := rand.New(rand.NewPCG(seed, uint64(i))) // the noise parts twins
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
func (t task) from(w, y *matrix.Matrix, iterations int) nmf.Settings {
	fit := t.fit
	fit.Rank, fit.Iterations, fit.W = w.Cols, cmp.Or(fit.Iterations, iterations), w
	// Each template starts by how well it matches the frame, which saves iterations.
	unit := w.Clone()
	kernel.Sqrt(unit.Data, unit.Data)
	root := y.Clone()
	kernel.Sqrt(root.Data, root.Data)
	fit.H = matrix.ProductTA(unit, root)
	for frame := range y.Cols {
		h := fit.H.Col(frame)
		kernel.Scale(h, h, 1/(kernel.Largest(h)+1e-20))
		kernel.Pow(h, h, 4)
		kernel.AddConst(h, h, 1e-3)
		kernel.Scale(h, h, (kernel.Sum(y.Col(frame))+1e-9)/kernel.Sum(h))
	}
	return fit
}

// activationsIn fits H to a window for templates that are held. Every window gets the same
// number of iterations, or a seam would show.
func (t task) activationsIn(ctx context.Context, w, y *matrix.Matrix) (*matrix.Matrix, error) {
	held := t.from(w, y, windowIterations)
	held.FixW, held.Tolerance, held.SkipLoss = true, 0, true
	fit, err := nmf.Fit(ctx, y, held)
	if err != nil {
		return nil, err
	}
	return fit.H, nil
}

// stack returns the parts' activations in a passage one below the other, at the mix's own level.
func (t task) stack(activations []*matrix.Matrix, p *notes.Passage) *matrix.Matrix {
	h, levels := matrix.Below(activations...), slices.Clone(p.Levels)
	mask.Raise(levels, t.power)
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
