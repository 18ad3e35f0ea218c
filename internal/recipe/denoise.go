package recipe

import (
	"context"
	"slices"

	"separate/internal/cells"
	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/notes"
	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// denoising gives a stem to each noise, whose components are its floor, and one to an NMF of what stands
// above them. Taking the floor off each frame leaves random peaks, which a low rank cannot follow.
type denoising struct{ noises []noise }

func (s denoising) outline() outline {
	o := outline{name: "noise", stages: []stage{{"noise", 0.2}, {"fit", 0.5}, {"activations", 0.5}}}
	for _, n := range s.noises {
		o.stems = append(o.stems, n.name)
	}
	return o
}

func (s denoising) learn(ctx context.Context, mix *stft.Spectrogram, t task) (*Factors, error) {
	floors, drifts, err := s.floors(ctx, mix, t)
	if err != nil {
		return nil, err
	}
	rank := cleanComponents
	if t.last && t.rank > 0 {
		rank = t.rank - floors.W.Cols
	}
	taken := floors.Factors
	if drifts {
		taken.W = taken.W.Clone()
		kernel.Scale(taken.W.Data, taken.W.Data, driftMargin)
	}
	clean, err := t.fitAbove(ctx, mix, taken, rank)
	if err != nil {
		return nil, err
	}
	mask.Raise(floors.W.Data, t.power)
	mask.Raise(floors.H.Data, t.power)
	f := join(floors, clean)
	if !t.last {
		f.passOn(mix)
	}
	return f, nil
}

// floors returns the noises as factors of magnitudes. Each is one component that never changes. A single noise
// may drift, and then has a component for each octave, unless a rank is given.
func (s denoising) floors(ctx context.Context, mix *stft.Spectrogram, t task) (f *Factors, drifts bool, _ error) {
	f = &Factors{Stem: matrix.Range(0, len(s.noises))}
	f.W, f.H = floorsOf(s.noises), matrix.Filled(len(s.noises), mix.Frames(), 1)
	if len(s.noises) == 1 {
		floor, bands := f.W.Col(0), octaves(mix.Bins())
		if t.rank > 0 {
			bands = []band{{0, mix.Bins()}}
		}
		gains, err := t.drift(ctx, mix, floor, bands)
		if err != nil {
			return nil, false, err
		}
		drifts = gains != nil
		if drifts {
			f.W, f.H, f.Stem = matrix.New(len(floor), len(bands)), gains, make([]int, len(bands))
			for i, b := range bands {
				copy(f.W.Col(i)[b.from:b.to], floor[b.from:])
			}
		}
	}
	f.Sounds = slices.Repeat([]describe.Sound{describe.Noise}, len(f.Stem))
	for _, n := range s.noises {
		if n.doubtful && !drifts {
			f.warn("example %q does not lie under all of the recording, so little is taken out: give a passage of the noise alone, or another name to take out a sound that comes and goes", n.name)
		}
	}
	return f, drifts, nil
}

// fitAbove fits what stands above the floors.
func (t task) fitAbove(ctx context.Context, mix *stft.Spectrogram, floors nmf.Factors, rank int) (*Factors, error) {
	above := func(frames []int) (*matrix.Matrix, error) {
		y, err := mix.Magnitude(frames)
		if err == nil {
			takeOff(y, matrix.Product(floors.W, floors.H.PickCols(frames)), framesIn(mix, noiseSeconds))
			mask.Raise(y.Data, t.power)
		}
		return y, err
	}
	frames := spreadRuns(mix.Frames(), mostFrames(mix.Bins())/4, 32)
	y, err := above(frames)
	if err != nil {
		return nil, err
	}
	bands := notes.NewBands(mix.Bins(), mix.Hz(1))
	starts, err := startsOf(ctx, bands, []*matrix.Matrix{bands.Merge(y)}, []part{{drum: -1}}, rank, t.fit.Seed)
	if err != nil {
		return nil, err
	}
	settings := t.from(bands.Spread(starts[0]), y, cleanIterations)
	settings.Progress = t.watch("fit", settings.Iterations)
	fit, err := nmf.Fit(ctx, y, settings)
	if err != nil {
		return nil, err
	}
	f := &Factors{Factors: fit.Factors, Stem: make([]int, rank), MaskPower: noiseMaskPower / t.power, Loss: []Stage{{Name: "fit", Loss: fit.Loss}}}
	if len(frames) < mix.Frames() {
		windows := blocks(mix, framesIn(mix, windowSeconds))
		f.H, err = t.activations(ctx, "activations", rank, windows, func(i int) (*matrix.Matrix, error) {
			y, err := above(cells.Frames(windows[i]))
			if err != nil {
				return nil, err
			}
			return t.activationsIn(ctx, fit.W, y)
		})
	}
	return f, err
}

// takeOff multiplies magnitudes by a squared Wiener gain against a floor, in place. What stands above it is judged
// over reach frames to either side, in which the noise flickers less than in one.
func takeOff(y, floor *matrix.Matrix, reach int) {
	power, kept, noise := y.Clone(), make([]float32, y.Rows), make([]float32, y.Rows)
	kernel.Mul(power.Data, y.Data, y.Data)
	for t := range y.Cols {
		kernel.Mul(noise, floor.Col(t), floor.Col(t))
		kernel.Fill(kept, 1e-30)
		var weights float32
		for near := max(t-reach, 0); near <= min(t+reach, y.Cols-1); near++ {
			weight := float32(reach + 1 - max(near-t, t-near))
			kernel.Axpy(weight, power.Col(near), kept)
			weights += weight
		}
		kernel.Div(kept, noise, kept)
		kernel.Scale(kept, kept, -subtraction*weights)
		kernel.AddConst(kept, kept, 1)
		kernel.MaxConst(kept, kept, 0)
		kernel.Mul(kept, kept, kept)
		kernel.Mul(y.Col(t), y.Col(t), kept)
	}
}
