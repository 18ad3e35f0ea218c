package separate_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"separate"
	"separate/nmf"
	"separate/sound"
	"separate/stft"
)

// anyOptions draws the textbook recipe with any of its options, or the blind one.
func anyOptions(t *rapid.T) separate.Options {
	o := separate.Options{
		Stems:     rapid.IntRange(1, 3).Draw(t, "stems"),
		STFT:      rapid.SampledFrom([]stft.Settings{{}, {Size: 64}, {Size: 101, Hop: 60}}).Draw(t, "stft"),
		Power:     rapid.SampledFrom([]float64{0, 0.5, 2}).Draw(t, "power"),
		MaskPower: rapid.SampledFrom([]float64{0, 0.7, 1.5, 2}).Draw(t, "mask power"),
	}
	o.Fit.Iterations = 6
	o.Fit.Divergence = rapid.SampledFrom([]nmf.Divergence{nmf.KL, nmf.IS, nmf.Euclidean, nmf.AlphaBeta(0.5, 1)}).Draw(t, "divergence")
	if rapid.IntRange(0, 3).Draw(t, "recipe") == 3 {
		return o
	}
	o.Rank, o.Tensor = o.Stems, rapid.Bool().Draw(t, "tensor")
	o.Fit.Lags = rapid.IntRange(0, 3).Draw(t, "lags")
	o.Fit.Init = rapid.SampledFrom([]nmf.Init{nmf.NNDSVD, nmf.Random}).Draw(t, "init")
	o.Fit.Sparsity = rapid.SampledFrom([]float64{0, 0.1}).Draw(t, "sparsity")
	return o
}

func TestStemsAddUpToTheMix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		level := rapid.SampledFrom([]float64{1, 1e-5, 3e3, 1e-25, 1e25}).Draw(t, "level")
		mix, o := timesGain(oddMix(t), level), anyOptions(t)
		stems := mustRender(t, mustLearn(t, mix, o), mix)
		if len(stems) != o.Stems {
			t.Fatalf("%d stems", len(stems))
		}
		sum := mixOf(stems...)
		wantClose(t, "the sum of the stems", sum, mix, -100)
		for _, i := range []int{0, len(mix.Samples) - 1} {
			if math.Abs(float64(sum.Samples[i]-mix.Samples[i])) > 1e-5*level {
				t.Fatalf("sample %d adds up to %v, not %v", i, sum.Samples[i], mix.Samples[i])
			}
		}
	})
}

func separateOn(t rapid.TB, threads int, mix sound.Source, o separate.Options) []*sound.Buffer {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	return mustRender(t, mustLearn(t, mix, o), mix)
}

func sameSamples(a, b *sound.Buffer) bool { return slices.Equal(a.Samples, b.Samples) }

func TestThreadsDoNotChangeTheStems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mix, o := oddMix(t), anyOptions(t)
		if !slices.EqualFunc(separateOn(t, 1, mix, o), separateOn(t, 5, mix, o), sameSamples) {
			t.Fatal("one thread and five give different stems")
		}
	})
	const length = 280_000 // three blocks
	mix := mixOf(panned(pulsedTone(length, 220, 1), 1, 0.3), panned(pulsedTone(length, 784, 1.7), 0.2, 1))
	for _, o := range []separate.Options{{Rank: 2, Fit: nmf.Settings{Iterations: 5}}, {Stems: 2}} {
		if !slices.EqualFunc(separateOn(t, 1, mix, o), separateOn(t, 3, mix, o), sameSamples) {
			t.Fatal("one thread and three give different stems of a long mix")
		}
	}
}

func TestLevelDoesNotChangeTheStems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mix, o := oddMix(t), anyOptions(t)
		// A power of two leaves the samples' rounding errors as they are, and
		// with them the templates beyond what a short mix determines.
		level := math.Ldexp(1, 2*rapid.SampledFrom([]int{-8, -5, 5, -40, 40}).Draw(t, "level"))
		other := timesGain(mix, level)
		want, got := mustRender(t, mustLearn(t, mix, o), mix), mustRender(t, mustLearn(t, other, o), other)
		for s := range want {
			if e := errorDB(timesGain(got[s], 1/level), want[s], mix); !(e < -60) {
				t.Fatalf("stem %d differs by %.1f dB", s, e)
			}
		}
	})
}

func TestAMixAtMinus100dBGivesTheSameStems(t *testing.T) {
	mix := mixOf(panned(pulsedTone(30_000, 220, 1), 1, 0.3), panned(pulsedTone(30_000, 784, 1.7), 0.2, 1))
	quiet := timesGain(mix, 1e-5)
	for _, o := range []separate.Options{{Rank: 2}, {Stems: 2}} {
		want, got := mustRender(t, mustLearn(t, mix, o), mix), mustRender(t, mustLearn(t, quiet, o), quiet)
		for s := range want {
			wantClose(t, "a quiet stem", timesGain(got[s], 1e5), want[s], -60)
		}
	}
}
