package recipe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/nmf"
	"separate/stft"
)

// withoutNoise gives the first stem to an example that is steady noise, and goes on with
// what is left. It returns nil if no example is such.
func withoutNoise(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	for _, e := range s.Examples {
		floor, err := e.noiseFloor(ctx, mix)
		if err != nil {
			return nil, fmt.Errorf("example %q: %w", e.Name, err)
		}
		if floor == nil || s.Stems < 2 {
			continue
		}
		if s.AnyWindow {
			if mix, floor, err = e.clearestWindow(ctx, mix, floor); err != nil {
				return nil, err
			}
		}
		f, err := s.denoise(ctx, mix, floor)
		if err != nil {
			return nil, err
		}
		f.Names, f.STFT = []string{e.Name}, mix.Settings()
		s.Examples = slices.DeleteFunc(slices.Clone(s.Examples), func(other Example) bool { return other.Name == e.Name })
		s.Stems, s.Rank = s.Stems-1, max(s.Rank-1, 0)
		switch {
		case s.Stems > 1 && len(s.Examples) > 0:
			return f, f.splitLast(ctx, mix, s, ByExample, f.masks())
		case s.Stems > 1:
			return f, f.splitLast(ctx, mix, s, Blind, f.masks())
		case len(s.Examples) > 0:
			f.Names = append(f.Names, s.Examples[0].Name)
		default:
			f.Names = withRest(f.Names)
		}
		return f, nil
	}
	return nil, nil
}

// clearestWindow returns the spectrogram, with its floor, in which the least noise would be
// left: long windows for hum and held notes, and short ones for speech.
func (e Example) clearestWindow(ctx context.Context, mix *stft.Spectrogram, floor []float32) (*stft.Spectrogram, []float32, error) {
	least, err := noiseLeft(mix, floor)
	usual := mix.Settings()
	for _, w := range otherWindows {
		size := int(w.length * float64(usual.Size))
		if err != nil || size > stft.MaxSize {
			break
		}
		var other *stft.Spectrogram
		var own []float32
		var left float64
		if other, err = stft.New(mix.Source(), stft.Settings{Size: size, Window: usual.Window}); err == nil {
			own, err = e.noiseFloor(ctx, other)
		}
		if own != nil {
			if left, err = noiseLeft(other, own); left < w.left*least {
				mix, floor, least = other, own, left
			}
		}
	}
	return mix, floor, err
}

// noiseLeft returns the error that taking a floor off each cell would leave, as a share of the
// noise. It is Stein's unbiased estimate, which needs no clean recording.
func noiseLeft(mix *stft.Spectrogram, floor []float32) (float64, error) {
	y, err := mix.Magnitude(matrix.Spread(mix.Frames(), mostFrames(mix.Bins())/16))
	if err != nil {
		return 0, err
	}
	var left float64
	for t := range y.Cols {
		for b, magnitude := range y.Col(t) {
			power, noise := float64(magnitude)*float64(magnitude), float64(floor[b])*float64(floor[b])
			if taken := 2 * noise; power > taken {
				left += noise + taken*taken/power
			} else {
				left += power - noise
			}
		}
	}
	return left / float64(y.Cols) / kernel.Dot64(floor, floor), nil
}

// denoise models a mix as one component that never changes, the floor, and an NMF of what stands
// above it. Taking the floor off each frame leaves random peaks, which a low rank cannot follow.
func (s Settings) denoise(ctx context.Context, mix *stft.Spectrogram, floor []float32) (*Factors, error) {
	above := func(frames []int) (*matrix.Matrix, error) {
		y, err := mix.Magnitude(frames)
		if err == nil {
			takeOff(y, floor, framesIn(mix, noiseSeconds))
			mask.Raise(y.Data, s.Power)
		}
		return y, err
	}
	frames := spreadRuns(mix.Frames(), mostFrames(mix.Bins())/4, 32)
	y, err := above(frames)
	if err != nil {
		return nil, err
	}
	bands := notes.NewBands(mix.Bins(), mix.Hz(1))
	s.Rank = cmp.Or(s.Rank, cleanComponents+1) - 1
	starts, err := s.startsOf(ctx, bands, []*matrix.Matrix{bands.Merge(y)}, []part{{drum: -1}})
	if err != nil {
		return nil, err
	}
	settings := s.from(bands.Spread(starts[0]), y, cleanIterations)
	settings.Progress = s.watch("fit", settings.Iterations)
	fit, err := nmf.Fit(ctx, y, settings)
	if err != nil {
		return nil, err
	}
	h, windows := fit.H, blocks(mix, framesIn(mix, windowSeconds))
	if len(frames) < mix.Frames() {
		h, err = s.activations(ctx, "activations", s.Rank, windows, func(i int) (*matrix.Matrix, error) {
			y, err := above(windows[i].frames())
			if err != nil {
				return nil, err
			}
			return s.activationsIn(ctx, fit.W, y)
		})
		if err != nil {
			return nil, err
		}
	}
	noise := &matrix.Matrix{Rows: len(floor), Cols: 1, Data: slices.Clone(floor)}
	mask.Raise(noise.Data, s.Power)
	return &Factors{
		Factors:   nmf.Factors{W: matrix.Beside(noise, fit.W), H: matrix.Below(matrix.Filled(1, h.Cols, 1), h)},
		Stem:      append([]int{0}, slices.Repeat([]int{1}, s.Rank)...),
		Sounds:    append([]describe.Sound{describe.Noise}, make([]describe.Sound, s.Rank)...),
		MaskPower: noiseMaskPower / s.Power, Loss: []Stage{{Name: "fit", Loss: fit.Loss}},
	}, nil
}

// takeOff multiplies magnitudes by the Wiener gain against a floor, in place. What stands above it is judged
// over reach frames to either side, in which the noise flickers less than in one.
func takeOff(y *matrix.Matrix, floor []float32, reach int) {
	power, kept, noise := y.Clone(), make([]float32, y.Rows), make([]float32, y.Rows)
	kernel.Mul(power.Data, y.Data, y.Data)
	kernel.Mul(noise, floor, floor)
	for t := range y.Cols {
		kernel.Fill(kept, 1e-30)
		var weights float32
		for near := max(t-reach, 0); near <= min(t+reach, y.Cols-1); near++ {
			weight := float32(reach + 1 - max(near-t, t-near))
			kernel.Axpy(weight, power.Col(near), kept)
			weights += weight
		}
		kernel.Div(kept, noise, kept)
		kernel.Scale(kept, kept, -overSubtraction*weights)
		kernel.AddConst(kept, kept, 1)
		kernel.MaxConst(kept, kept, 0)
		kernel.Mul(y.Col(t), y.Col(t), kept)
	}
}
