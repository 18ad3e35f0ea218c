package metric

import (
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"separate/internal/parallel"
)

const (
	taps   = 512               // of the filters that BSS Eval forgives
	window = 4096              // samples in a transform
	block  = window - taps + 1 // new samples in it; the rest overlap the next window
	bins   = window/2 + 1
)

// correlations hold at [i][j][lag] the sum over t of xᵢ[t] xⱼ[t+lag], for lags
// below taps. A signal x is one channel: i runs over those of the true stems,
// and j over the same and then those of the stems.
type correlations [][][]float64

// A correlator sums correlations block by block, as cross-spectra. A block
// padded with zeros, against the whole of its window, does not wrap around.
type correlator struct {
	ffts    []*fourier.FFT   // [i], since a plan has scratch space
	padded  [][]float64      // [i]
	blocks  [][]complex128   // [i]
	windows [][]complex128   // [j]
	sums    [][][]complex128 // [i][j]
}

// newCorrelator is for n true signals and m others.
func newCorrelator(n, m int) *correlator {
	c := &correlator{padded: grid[float64](n, window), blocks: grid[complex128](n, bins), windows: grid[complex128](n+m, bins)}
	for range n {
		c.sums = append(c.sums, grid[complex128](n+m, bins))
		c.ffts = append(c.ffts, fourier.NewFFT(window))
	}
	return c
}

func (c *correlator) add(signals [][]float64) {
	n := len(c.sums)
	parallel.Each(n, func(i int) {
		copy(c.padded[i], signals[i][:block])
		c.ffts[i].Coefficients(c.blocks[i], c.padded[i])
		for j := i; j < len(signals); j += n {
			c.ffts[i].Coefficients(c.windows[j], signals[j])
		}
	})
	parallel.Each(n, func(i int) {
		for j, sum := range c.sums[i] {
			y := c.windows[j]
			for k, x := range c.blocks[i] {
				sum[k] += complex(real(x), -imag(x)) * y[k]
			}
		}
	})
}

func (c *correlator) finish() correlations {
	result := make(correlations, len(c.sums))
	parallel.Each(len(result), func(i int) {
		result[i] = grid[float64](len(c.windows), taps)
		for j, sum := range c.sums[i] {
			floats.ScaleTo(result[i][j], 1.0/window, c.ffts[i].Sequence(c.padded[i], sum)[:taps])
		}
	})
	return result
}
