package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"separate/nmf"
)

// The size of a minute's spectrogram at 44.1 kHz.
const bins, frames = 2049, 2584

// noise has the distribution of sklearn_iteration.py's matrix: gamma, of shape ½.
var noise = sync.OnceValue(func() *nmf.Matrix {
	source, y := rand.New(rand.NewPCG(0, 0)), nmf.NewMatrix(bins, frames)
	for i := range y.Data {
		z := source.NormFloat64()
		y.Data[i] = float32(z*z/2 + 1e-6)
	}
	return y
})

// iterationTime measures as sklearn_iteration.py does: the best of three fits
// of 25 iterations, less the best of three of 5. That script takes no loss.
func iterationTime(ctx context.Context, divergence string, rank int, loss bool) (float64, error) {
	d, err := nmf.ParseDivergence(divergence)
	if err != nil {
		return 0, err
	}
	y, best := noise(), map[int]float64{25: math.Inf(1), 5: math.Inf(1)}
	for range 3 {
		for n := range best {
			start := time.Now()
			if _, err := nmf.Fit(ctx, y, nmf.Settings{Rank: rank, Divergence: d, Init: nmf.Random, Iterations: n, SkipLoss: !loss}); err != nil {
				return 0, err
			}
			best[n] = min(best[n], time.Since(start).Seconds())
		}
	}
	return (best[25] - best[5]) / 20, nil
}

// bothWays reports an iteration's time without the loss and with it.
func bothWays(ctx context.Context, divergence string, rank int, report func(what string, seconds float64)) error {
	for i, what := range []string{fmt.Sprintf("%s iteration, rank %d", divergence, rank), "the same with its loss"} {
		seconds, err := iterationTime(ctx, divergence, rank, i == 1)
		if err != nil {
			return err
		}
		report(what, seconds)
	}
	return nil
}

// againstFloor compares a KL iteration with its 8·bins·frames·rank operations
// at the rate of NumPy's large matrix product.
func (b *bench) againstFloor(ctx context.Context) error {
	rate, err := b.number(ctx, "floor.py")
	if err != nil {
		return err
	}
	for _, rank := range []int{32, 64} {
		if err := bothWays(ctx, "kl", rank, func(what string, seconds float64) {
			slower(what, seconds, fmt.Sprintf("the floor, at %.0f GFLOP/s", rate/1e9), 8*bins*frames*float64(rank)/rate, target{most: 1.4})
		}); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) iterations(ctx context.Context) error {
	for _, row := range []struct {
		divergence, peerName string
		rank                 int
		times                float64
	}{
		{"kl", "kullback-leibler", 3, 10},
		{"kl", "kullback-leibler", 32, 3},
		{"kl", "kullback-leibler", 64, 0},
		{"is", "itakura-saito", 32, 4},
		{"euclidean", "frobenius", 32, 1.5},
	} {
		theirs, err := b.number(ctx, "sklearn_iteration.py", row.peerName, fmt.Sprint(row.rank), fmt.Sprint(bins), fmt.Sprint(frames))
		if err != nil {
			return err
		}
		if err := bothWays(ctx, row.divergence, row.rank, func(what string, seconds float64) {
			faster(what, seconds, "scikit-learn", theirs, target{least: row.times})
		}); err != nil {
			return err
		}
	}
	return nil
}

// general compares a member of the family that has no kernel of its own with KL.
func (b *bench) general(ctx context.Context) error {
	for _, rank := range []int{3, 32} {
		var seconds [2]float64
		for i, divergence := range []string{"kl", "-0.5,0.5"} {
			var err error
			if seconds[i], err = iterationTime(ctx, divergence, rank, true); err != nil {
				return err
			}
		}
		slower(fmt.Sprintf("-0.5,0.5 iteration with its loss, rank %d", rank), seconds[1], "kl", seconds[0], target{most: 5})
	}
	return nil
}
