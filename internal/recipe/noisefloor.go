package recipe

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/stft"
)

// usualPower returns the power in each bin of the mix of what most of an example is: without a click, a fade
// or the first notes of the music. steady says that this does not change, and is no held note.
func (e Example) usualPower(ctx context.Context, mix *stft.Spectrogram) (power []float32, steady bool, _ error) {
	spec, err := e.spectrogram(ctx, mix)
	if err != nil {
		return nil, false, err
	}
	frames, err := soundingFrames(ctx, spec)
	if err != nil {
		return nil, false, err
	}
	y, err := spec.Magnitude(matrix.Pick(frames, spreadRuns(len(frames), mostFrames(spec.Bins())/8, cells.Step)))
	if err != nil {
		return nil, false, err
	}
	kernel.Mul(y.Data, y.Data, y.Data)
	strays := straying(y)
	flicker := median(strays)
	usual := y.PickCols(slices.DeleteFunc(matrix.Range(0, y.Cols), func(t int) bool { return strays[t] > 2*flicker }))

	power = make([]float32, mix.Bins())
	heard := copy(power, smoothed(usual.RowSums()))
	if heard < len(power) { // at its lower rate the example ends early, and its last octave is continued
		end := heard * 7 / 8
		kernel.Fill(power[end:], median(power[end*3/4:end]))
	}
	// A window of another length gathers another amount of the same noise.
	longer := float32(mix.Settings().Size) / float32(spec.Settings().Size)
	kernel.Scale(power, power, longer*longer/float32(usual.Cols))

	magnitude := make([]float32, len(power))
	kernel.Sqrt(magnitude, power)
	midi, pitched := pitch.Of(magnitude, mix.Hz(1))
	return power, flicker < steadyDB && y.Cols >= cells.Step && !(pitched && midi > highestHum), nil
}

// straying returns how far each frame's octaves lie from their usual levels, in dB.
func straying(powers *matrix.Matrix) []float32 {
	bands := octaves(powers.Rows)
	levels, usual := matrix.New(powers.Cols, len(bands)), make([]float32, powers.Rows)
	for i, b := range bands {
		for t := range powers.Cols {
			levels.Col(i)[t] = kernel.Sum(powers.Col(t)[b.from:b.to])
		}
		usual[b.from] = median(levels.Col(i))
	}
	strays := make([]float32, powers.Cols)
	for i, weight := range weightsOf(bands, usual) {
		for t, level := range levels.Col(i) {
			strays[t] += float32(weight * math.Abs(decibels(level, usual[bands[i].from])))
		}
	}
	return strays
}

// A band is the bins from up to to.
type band struct{ from, to int }

// octaves divides a spectrum into octaves. The lowest are joined, since narrow bands flicker too much.
func octaves(bins int) (bands []band) {
	for ; bins >= 32; bins /= 2 {
		bands = append(bands, band{bins / 2, bins})
	}
	return append(bands, band{0, bins})
}

// weightsOf returns what each band of a power spectrum counts for. They add up to 1, and a faint band counts too.
func weightsOf(bands []band, power []float32) (weights []float64) {
	for _, b := range bands {
		weights = append(weights, math.Pow(kernel.Sum64(power[b.from:b.to])+1e-36, 0.25))
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

func median(values []float32) float32 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func decibels(power, against float32) float64 {
	return 10 * math.Log10((float64(power)+1e-36)/(float64(against)+1e-36))
}

// smoothed evens out the chance ripple of a spectrum from a short example, and keeps the lines of a hum.
func smoothed(power []float32) []float32 {
	const line = 3 // times the median of its neighbours
	even, isLine := slices.Clone(power), make([]bool, len(power))
	near := func(b, reach int) (from, to int) { return max(b-reach, 0), min(b+reach+1, len(power)) }
	for b, p := range power {
		from, to := near(b, 10)
		isLine[b] = p > line*median(power[from:to])
	}
	for b := range power {
		var sum, count float32
		for i, to := near(b, min(b/6, 10)); i < to; i++ {
			if !isLine[i] {
				sum, count = sum+power[i], count+1
			}
		}
		if !isLine[b] {
			even[b] = sum / count
		}
	}
	return even
}

// soundingFrames returns the frames of a recording but for its long silences, and its ends, where a window is partly empty.
func soundingFrames(ctx context.Context, spec *stft.Spectrogram) ([]int, error) {
	spans, err := soundingSpans(ctx, spec, faintMix)
	margin := min(3, (spec.Frames()-1)/2)
	frames := slices.DeleteFunc(cells.Frames(spans...), func(t int) bool { return t < margin || t >= spec.Frames()-margin })
	if len(frames) == 0 {
		frames = []int{margin}
	}
	return frames, err
}

// blockPowers returns a column for each bin: its mean power in blocks of some frames, in rising order.
// The blocks are spread over what sounds of a recording.
func blockPowers(ctx context.Context, spec *stft.Spectrogram) (*matrix.Matrix, error) {
	const most = 400
	frames, err := soundingFrames(ctx, spec)
	if err != nil {
		return nil, err
	}
	length := min(cells.Step, max(len(frames)/2, 1))
	chosen := matrix.Spread(len(frames)/length, most)
	powers := matrix.New(spec.Bins(), len(chosen))
	for i, block := range chosen {
		power, err := meanPower(spec, frames[block*length:][:length])
		if err != nil {
			return nil, err
		}
		copy(powers.Col(i), power)
	}
	bins := powers.Transposed()
	for b := range bins.Cols {
		slices.Sort(bins.Col(b))
	}
	return bins, nil
}

// meanPower returns that of each bin over some frames.
func meanPower(spec *stft.Spectrogram, frames []int) ([]float32, error) {
	y, err := spec.Magnitude(frames)
	if err != nil {
		return nil, err
	}
	kernel.Mul(y.Data, y.Data, y.Data)
	kernel.Scale(y.Data, y.Data, 1/float32(len(frames)))
	return y.RowSums(), nil
}

// gainUnder returns the factor on a noise's power at which it lies under a mix, whose powers are given in rising
// order for each bin. fits says that it is the floor there: hardly any bin falls below it, and some stay near it.
func gainUnder(bins *matrix.Matrix, noise []float32) (gain float64, fits bool) {
	// The ratios of each bin's low and usual power to the noise's, and of its high power to its low one.
	var low, usual, ripple, energy []float64
	least := max(1e-12*kernel.Largest(noise), 1e-36)
	for b, n := range noise {
		if power := bins.Col(b); n > least {
			low, usual = append(low, float64(power[len(power)/5]/n)), append(usual, float64(power[len(power)/2]/n))
			ripple, energy = append(ripple, float64(power[len(power)*4/5]/(power[len(power)/5]+1e-36))), append(energy, float64(n))
		}
	}
	if len(usual) == 0 {
		return 1, false
	}
	covered := quantile(1-coveredShare, low, energy)   // the gain at which most of the noise lies under the mix
	for _, weights := range [][]float64{nil, energy} { // hiss shows in the most bins, and hum in the strongest
		exposed := quantile(exposedBins, usual, weights)
		if covered <= exposed/4 {
			continue
		}
		// A floor above the example's level must show as steady in the mix, or it is the music that covers it.
		steadiest := matrix.Pick(ripple, slices.DeleteFunc(matrix.Range(0, len(usual)), func(b int) bool { return usual[b] > exposed }))
		if exposed < 1/sameLevel || exposed > sameLevel*sameLevel && quantile(0.5, steadiest, nil) < noiseRipple {
			return exposed, true
		}
		return 1, true
	}
	return min(1, covered), false
}

// quantile takes values in any order. weights may be nil.
func quantile(p float64, values, weights []float64) float64 {
	values, weights = slices.Clone(values), slices.Clone(weights)
	stat.SortWeighted(values, weights)
	return stat.Quantile(p, stat.Empirical, values, weights)
}
