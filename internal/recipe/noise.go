package recipe

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"separate/internal/kernel"
	"separate/matrix"
	"separate/sound"
	"separate/stft"
)

// A noise is the examples of one name that are taken off the mix as a floor, and not sorted like an instrument.
type noise struct {
	name     string
	examples []Example
	floor    []float32 // its RMS magnitude in each bin of the mix
	gain     float64   // of the examples' power in the mix
	doubtful bool      // it is only called noise: it does not lie under the mix as it is
}

// noiseWords make an example noise, whatever it sounds like. So it can never take out an instrument.
var noiseWords = []string{"noise", "hiss", "hum", "rumble", "buzz"}

func isCalledNoise(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(noiseWords, word) })
}

// noises returns the examples that are called noise, and those that are steady and lie under all of the mix.
func (r Request) noises(ctx context.Context, mix *stft.Spectrogram) (noises []noise, _ error) {
	for _, name := range ExampleNames(r.Examples) {
		n := noise{name: name, examples: examplesOf(r.Examples, name)}
		if r.Supervised || r.Score != nil && r.Score.Index(name) >= 0 || slices.ContainsFunc(n.examples, Example.saved) {
			continue
		}
		power, steady, err := n.power(ctx, mix)
		if err != nil {
			return nil, fmt.Errorf("example %q: %w", name, err)
		}
		if !steady && !isCalledNoise(name) {
			continue
		}
		bins, err := blockPowers(ctx, mix)
		if err != nil {
			return nil, err
		}
		if gain, fits := gainUnder(bins, power); fits || isCalledNoise(name) {
			n.gain, n.doubtful = gain, !fits
			noises = append(noises, n.under(bins, power))
		}
	}
	return noises, nil
}

// power returns the mean of the examples' usual powers in the bins of a mix, and whether they are all steady.
func (n noise) power(ctx context.Context, mix *stft.Spectrogram) (mean []float32, allSteady bool, _ error) {
	mean, allSteady = make([]float32, mix.Bins()), true
	for _, e := range n.examples {
		power, steady, err := e.usualPower(ctx, mix)
		if err != nil {
			return nil, false, err
		}
		kernel.Axpy(1/float32(len(n.examples)), power, mean)
		allSteady = allSteady && steady
	}
	return mean, allSteady, nil
}

// under returns the noise with its floor under a mix's block powers. No floor lies far above what its bin usually holds.
func (n noise) under(bins *matrix.Matrix, power []float32) noise {
	n.floor = make([]float32, len(power))
	for b, p := range power {
		n.floor[b] = min(float32(n.gain)*p, sameLevel*bins.Col(b)[bins.Rows/2])
	}
	kernel.Sqrt(n.floor, n.floor)
	return n
}

// without returns the examples that are not among the noises.
func without(examples []Example, noises []noise) []Example {
	return slices.DeleteFunc(slices.Clone(examples), func(e Example) bool {
		return slices.ContainsFunc(noises, func(n noise) bool { return n.name == e.Name })
	})
}

// floorsOf returns a column for each noise, and these add up to the floor of all. An example of one noise
// often holds the others too, so the highest counts in each bin, and they share it by their powers.
func floorsOf(noises []noise) *matrix.Matrix {
	floors := matrix.New(len(noises[0].floor), len(noises))
	highest, total := make([]float32, floors.Rows), slices.Repeat([]float32{1e-36}, floors.Rows)
	for i, n := range noises {
		kernel.Max(highest, highest, n.floor)
		kernel.Mul(floors.Col(i), n.floor, n.floor)
		kernel.Add(total, total, floors.Col(i))
	}
	kernel.Div(highest, highest, total)
	floors.ScaleRows(highest)
	return floors
}

// clearestWindow returns the spectrogram, with its noises, in which the least noise would be
// left: long windows for hum and held notes, and short ones for speech.
func clearestWindow(ctx context.Context, mix *stft.Spectrogram, noises []noise) (*stft.Spectrogram, []noise, error) {
	usual, shortest := mix.Settings(), math.Inf(1)
	for _, n := range noises {
		for _, e := range n.examples {
			shortest = min(shortest, sound.Seconds(e.Source))
		}
	}
	least, err := noiseLeft(mix, noises)
	if err != nil {
		return nil, nil, err
	}
	for _, w := range otherWindows {
		size := int(w.length * float64(usual.Size))
		if size < stft.MinSize || size > stft.MaxSize || float64(size) > longestWindow*shortest*float64(mix.Rate()) {
			continue
		}
		other, err := stft.New(mix.Source(), stft.Settings{Size: size, Window: usual.Window})
		if err != nil {
			return nil, nil, err
		}
		bins, err := blockPowers(ctx, other)
		if err != nil {
			return nil, nil, err
		}
		var theirs []noise
		for _, n := range noises {
			power, _, err := n.power(ctx, other)
			if err != nil {
				return nil, nil, err
			}
			theirs = append(theirs, n.under(bins, power))
		}
		left, err := noiseLeft(other, theirs)
		if err != nil {
			return nil, nil, err
		}
		if left < w.left*least {
			mix, noises, least = other, theirs, left
		}
	}
	return mix, noises, nil
}

// noiseLeft returns the error that taking the floor off each cell would leave, as a share of the
// noise. It is Stein's unbiased estimate, which needs no clean recording.
func noiseLeft(mix *stft.Spectrogram, noises []noise) (float64, error) {
	y, err := mix.Magnitude(matrix.Spread(mix.Frames(), mostFrames(mix.Bins())/16))
	if err != nil {
		return 0, err
	}
	var left float64
	floor := floorsOf(noises).RowSums()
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
