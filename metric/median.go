package metric

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// MedianSDR returns museval's SDR of each stem against the true stem in the same
// place: the median, over the whole seconds, of |s|² / |e − s|². Seconds in which any
// of the recordings is silent do not count. If none is left, the scores are NaN.
func MedianSDR(ctx context.Context, truths, stems []Stem) ([]float64, error) {
	if err := checkShapes(truths, stems, nil); err != nil {
		return nil, err
	}
	if len(truths) != len(stems) {
		return nil, errors.New("each true stem needs one stem")
	}
	format, length := truths[0].Format(), truths[0].Len()
	second := min(int64(format.Rate), length)
	truth, stem := grid[float64](format.Channels, int(second)), grid[float64](format.Channels, int(second))
	raw := make([]float32, int(second)*format.Channels)
	ratios := make([][]float64, len(truths))
	for at := int64(0); at+second <= length && second > 0; at += second {
		now := make([]float64, 0, len(truths))
		for i := range truths {
			if err := errors.Join(ctx.Err(), readWindow(truth, truths[i], at, raw), readWindow(stem, stems[i], at, raw)); err != nil {
				return nil, err
			}
			if energy(truth) > 0 && energy(stem) > 0 {
				now = append(now, plainSDR(truth, stem))
			}
		}
		for i := 0; i < len(now) && len(now) == len(truths); i++ {
			ratios[i] = append(ratios[i], now[i])
		}
	}
	medians := make([]float64, len(truths))
	for i := range medians {
		medians[i] = Median(ratios[i])
	}
	return medians, nil
}

func energy(channels [][]float64) (sum float64) {
	for _, x := range channels {
		sum += floats.Dot(x, x)
	}
	return sum
}

// plainSDR leaves the error in stem.
func plainSDR(truth, stem [][]float64) float64 {
	for c := range stem {
		floats.Sub(stem[c], truth[c])
	}
	return decibels(energy(truth), energy(stem))
}

// Median returns the middle score, or the mean of the two in the middle, or NaN if there is none.
func Median(scores []float64) float64 {
	if len(scores) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(scores))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
