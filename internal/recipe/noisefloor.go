package recipe

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/pitch"
	"separate/stft"
)

// noiseFloor returns the RMS magnitude in each bin of the mix of an example that is steady noise:
// one that does not change, and that lies under all of the mix. For any other it returns nil.
func (e Example) noiseFloor(ctx context.Context, mix *stft.Spectrogram) ([]float32, error) {
	if e.Source == nil {
		return nil, nil
	}
	spec, err := e.spectrogram(ctx, mix)
	if err != nil {
		return nil, err
	}
	own, err := blockPowers(ctx, spec)
	if err != nil || own.Cols < 2 || !isSteady(own) {
		return nil, err
	}
	noise := make([]float32, mix.Bins())
	copy(noise, smoothed(own.RowSums()))
	// A window of another length gathers another amount of the same noise.
	kernel.Scale(noise, noise, float32(math.Pow(float64(mix.Settings().Size)/float64(spec.Settings().Size), 2))/float32(own.Cols))
	kernel.Sqrt(noise, noise)
	if midi, pitched := pitch.Of(noise, mix.Hz(1)); pitched && midi > highestHum {
		return nil, nil // it is a held note
	}
	under, err := blockPowers(ctx, mix)
	if err != nil {
		return nil, err
	}
	gain := gainUnder(under, noise)
	if gain == 0 {
		return nil, nil
	}
	kernel.Scale(noise, noise, float32(math.Sqrt(gain)))
	return noise, nil
}

// smoothed evens out the chance ripple of a spectrum from a short example, and keeps the lines of a hum.
func smoothed(power []float32) []float32 {
	const line = 3 // times the median of its neighbours
	even, isLine := slices.Clone(power), make([]bool, len(power))
	near := func(b, reach int) (from, to int) { return max(b-reach, 0), min(b+reach+1, len(power)) }
	for b, p := range power {
		from, to := near(b, 10)
		isLine[b] = p > line*slices.Sorted(slices.Values(power[from:to]))[(to-from)/2]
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

// blockPowers returns the mean power of each bin over blocks of some frames, spread over what sounds
// of a recording. They keep clear of its ends, where a window is partly empty.
func blockPowers(ctx context.Context, spec *stft.Spectrogram) (*matrix.Matrix, error) {
	const most, margin = 400, 3
	spans, err := soundingSpans(ctx, spec, silence)
	if err != nil {
		return nil, err
	}
	frames := slices.DeleteFunc(cells.Frames(spans...), func(t int) bool { return t < margin || t >= spec.Frames()-margin })
	length := min(cells.Step, max(len(frames)/2, 1))
	chosen := matrix.Spread(len(frames)/length, most)
	powers := matrix.New(spec.Bins(), len(chosen))
	for i, block := range chosen {
		y, err := spec.Magnitude(frames[block*length:][:length])
		if err != nil {
			return nil, err
		}
		kernel.Mul(y.Data, y.Data, y.Data)
		kernel.Scale(powers.Col(i), y.RowSums(), 1/float32(length))
	}
	return powers, nil
}

// isSteady reports whether the level of each octave stays as it is from block to block, but for the flicker of noise.
func isSteady(powers *matrix.Matrix) bool {
	var strayed, weights float64
	for to := powers.Rows; to > 1; to /= 2 {
		from, levels := to/2, make([]float64, powers.Cols)
		if to < 32 { // narrower bands would flicker too much
			from, to = 0, 31
		}
		for t := range levels {
			levels[t] = kernel.Sum64(powers.Col(t)[from:min(to, powers.Rows)]) + 1e-30
		}
		mean := stat.Mean(levels, nil)
		for _, level := range levels {
			strayed += math.Pow(mean, 0.25) * math.Abs(10*math.Log10(level/mean))
			weights += math.Pow(mean, 0.25)
		}
		if from == 0 {
			break
		}
	}
	return strayed < steadyDB*weights
}

// gainUnder returns the factor on the power of a noise's magnitudes at which it is the floor of a mix: hardly any
// bin falls below it, and some stay near it. It is 0 if there is no such factor.
func gainUnder(mix *matrix.Matrix, noise []float32) float64 {
	if mix.Cols == 0 {
		return 0
	}
	bins := mix.Transposed()
	// The ratios of each bin's low and usual power to the noise's.
	var low, usual, energy []float64
	least := 1e-6 * kernel.Largest(noise)
	for b, n := range noise {
		if n > least {
			n *= n
			slices.Sort(bins.Col(b))
			low, usual = append(low, float64(bins.Col(b)[bins.Rows/5]/n)), append(usual, float64(bins.Col(b)[bins.Rows/2]/n))
			energy = append(energy, float64(n))
		}
	}
	order := matrix.Rising(usual)
	low, usual, energy = matrix.Pick(low, order), matrix.Pick(usual, order), matrix.Pick(energy, order)
	for _, weights := range [][]float64{nil, energy} { // hiss shows in the most bins, and hum in the strongest
		if len(usual) == 0 {
			break
		}
		gain, covered := stat.Quantile(exposedBins, stat.Empirical, usual, weights), 0.0
		for b, ratio := range low {
			if ratio > gain/4 {
				covered += energy[b]
			}
		}
		switch {
		case covered < 0.8*floats.Sum(energy):
		case gain > 1/sameLevel && gain < sameLevel*sameLevel:
			return 1
		default:
			return gain
		}
	}
	return 0
}
