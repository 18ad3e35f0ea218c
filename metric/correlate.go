package metric

import (
	"errors"

	algofft "github.com/cwbudde/algo-fft"
	"gonum.org/v1/gonum/floats"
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
	fft     *algofft.PlanReal[float64, complex128]
	padded  []float64
	block   []complex128
	windows [][]complex128   // [j]
	sums    [][][]complex128 // [i][j]
}

// newCorrelator is for n true signals and m others.
func newCorrelator(n, m int) (c *correlator, err error) {
	c = &correlator{padded: make([]float64, window), block: make([]complex128, bins), windows: grid[complex128](n+m, bins)}
	for range n {
		c.sums = append(c.sums, grid[complex128](n+m, bins))
	}
	c.fft, err = algofft.NewPlanReal64(window)
	return c, err
}

func (c *correlator) add(signals [][]float64) (err error) {
	for j, signal := range signals {
		err = errors.Join(err, c.fft.Forward(c.windows[j], signal))
	}
	for i, sums := range c.sums {
		copy(c.padded, signals[i][:block])
		err = errors.Join(err, c.fft.Forward(c.block, c.padded))
		for j, sum := range sums {
			y, sum := (*[bins]complex128)(c.windows[j]), (*[bins]complex128)(sum)
			for k, x := range (*[bins]complex128)(c.block) {
				sum[k] += complex(real(x)*real(y[k])+imag(x)*imag(y[k]), real(x)*imag(y[k])-imag(x)*real(y[k]))
			}
		}
	}
	return err
}

func (c *correlator) finish() (result correlations, err error) {
	for _, sums := range c.sums {
		lags := grid[float64](len(sums), taps)
		for j, sum := range sums {
			sum[0], sum[bins-1] = complex(real(sum[0]), 0), complex(real(sum[bins-1]), 0) // but for rounding
			err = errors.Join(err, c.fft.Inverse(c.padded, sum))
			copy(lags[j], c.padded)
		}
		result = append(result, lags)
	}
	return result, err
}

// addGrid adds each row of from to that of to.
func addGrid(to, from [][]float64) {
	for i := range to {
		floats.Add(to[i], from[i])
	}
}
