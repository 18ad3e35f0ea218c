package notes

import (
	"context"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/nmf"
)

// Rank is the number of components that the working fit keeps.
const Rank = 64

// Iterations with the combs held fixed, with all of them free, and with the strongest.
const combIterations, trialIterations, mainIterations = 14, 4, 28

// Templates are those of a working fit.
type Templates struct {
	Bands  *Bands
	W      *matrix.Matrix // bands × Rank
	traits []trait
}

// A trait is what is known of one template.
type trait struct {
	pitch   float32 // of its harmonics if it has any, else of its highest point
	pitched bool
	noise   bool    // it started as a noise band
	stayed  bool    // it has the pitch of the comb that it started as
	length  float32 // its Euclidean length over bins: 1 for a single bin, small for noise
}

// Fit learns working templates from the passages, and returns them with each
// passage's activations. The first passage counts as much as the others together.
// start, below Starts, chooses the combs, and watch, if not nil, sees each iteration.
func Fit(ctx context.Context, bands *Bands, start int, watch func(nmf.Step), passages ...*Passage) (*Templates, []*matrix.Matrix, error) {
	y, others := passages[0].Y, float32(len(passages)-1)
	tuning := tuningOf(bands, y)
	for _, p := range passages[1:] {
		y = matrix.Beside(y, p.Y)
		scale(y.Slice(y.Cols-p.Y.Cols, y.Cols).Data, 1/others)
	}
	rounds := rounds{y: y, watch: watch}
	if watch != nil {
		rounds.watch = func(step nmf.Step) { watch(inBins(step, bands, passages[0])) }
	}
	fit, err := rounds.run(ctx, harmonicStart(bands, tuning, start), matrix.Filled(combs+noiseBands, y.Cols, 1), true, combIterations)
	if err != nil {
		return nil, nil, err
	}
	if fit, err = rounds.run(ctx, fit.W, fit.H, false, trialIterations); err != nil {
		return nil, nil, err
	}
	kept := strongest(fit.H, Rank)
	if fit, err = rounds.run(ctx, fit.W.PickCols(kept), fit.H.PickRows(kept), false, mainIterations); err != nil {
		return nil, nil, err
	}
	t := &Templates{Bands: bands, W: fit.W}
	spread := bands.Spread(fit.W)
	for c, origin := range kept {
		t.traits = append(t.traits, traitOf(spread.Col(c), bands.binHz, origin, tuning))
	}
	activations, at := make([]*matrix.Matrix, len(passages)), 0
	for i, p := range passages {
		activations[i], at = fit.H.Slice(at, at+p.Y.Cols), at+p.Y.Cols
		if i > 0 {
			scale(activations[i].Data, others)
		}
	}
	return t, activations, nil
}

// rounds are fits of one matrix that a watcher sees as one.
type rounds struct {
	y     *matrix.Matrix
	watch func(nmf.Step)
	done  int
}

func (r *rounds) run(ctx context.Context, w, h *matrix.Matrix, fixW bool, iterations int) (*nmf.Result, error) {
	s, before := nmf.Settings{W: w, H: h, FixW: fixW, Iterations: iterations, SkipLoss: r.watch == nil}, r.done
	if r.watch != nil {
		s.Progress = func(step nmf.Step) {
			if step.Iteration > 0 || before == 0 {
				step.Iteration, step.Iterations = before+step.Iteration, combIterations+trialIterations+mainIterations
				r.watch(step)
			}
		}
	}
	r.done += iterations
	return nmf.Fit(ctx, r.y, s)
}

// inBins returns a step whose factors model the passage's own bins, at its own level.
func inBins(step nmf.Step, bands *Bands, p *Passage) nmf.Step {
	return step.Mapped(func(f nmf.Factors) nmf.Factors {
		f.W, f.H = bands.Spread(f.W), f.H.Slice(0, p.Y.Cols)
		f.H.ScaleCols(p.Levels)
		return f
	})
}

// Activations fits H to frames that the templates were not learned from.
func (t *Templates) Activations(ctx context.Context, y *matrix.Matrix) (*matrix.Matrix, error) {
	fit, err := nmf.Fit(ctx, y, nmf.Settings{W: t.W, H: matrix.Filled(Rank, y.Cols, 1), FixW: true, Iterations: 16, SkipLoss: true})
	if err != nil {
		return nil, err
	}
	return fit.H, nil
}

// strongest returns the n rows of h with the most energy, in their order.
func strongest(h *matrix.Matrix, n int) []int {
	rows, energy := h.Transposed(), make([]float32, h.Rows)
	for c := range energy {
		energy[c] = kernel.Dot(rows.Col(c), rows.Col(c))
	}
	return slices.Sorted(slices.Values(matrix.Falling(energy)[:n]))
}

func traitOf(template []float32, binHz float64, start int, tuning float64) trait {
	midi, pitched := pitch.Of(template, binHz)
	if midi == 0 {
		midi = pitch.MIDI(max(25, binHz*float64(slices.Index(template, slices.Max(template)))))
	}
	return trait{
		pitch:   float32(midi),
		pitched: pitched,
		noise:   start >= combs,
		stayed:  start < combs && math.Abs(midi-tuning-float64(lowestPitch+start)) < 0.7,
		length:  sqrt(kernel.Dot(template, template)),
	}
}

// weight is what a component's squared activation counts for. It is the template's length, and not
// its square as for energy, which gives cymbals a chance against a bass.
func (t *Templates) weight(component int) float64 { return float64(t.traits[component].length) }

// Shares returns each component's share, never quite 0, of what sounds under the activations h.
func (t *Templates) Shares(h *matrix.Matrix) []float64 {
	rows, shares, total := h.Transposed(), make([]float64, h.Rows), 1e-30
	for c := range shares {
		shares[c] = kernel.Dot64(rows.Col(c), rows.Col(c)) * t.weight(c)
		total += shares[c]
	}
	for c := range shares {
		shares[c] = shares[c]/total + tiny
	}
	return shares
}
