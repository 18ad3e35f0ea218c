package transcriber

import (
	"math"
	"slices"
	"testing"

	"separate/internal/nn/nntest"
	"separate/matrix"
)

// answers returns those to the question that export.py asks, from one of its frames on.
func answers(from int) (all []Answer) {
	const frames = 48
	x := nntest.Wave(Rows, frames, 0.37)
	for i, v := range x.Data {
		x.Data[i] = float32(math.Pow(float64(v), 8))
	}
	new(Listener).Run(x.Slice(from, frames), func(_ int, a *Answer) { all = append(all, *a) })
	return all
}

func TestAgreesWithPyTorch(t *testing.T) {
	var starts, sounds, spoken []float32
	for _, a := range answers(0) {
		starts, sounds, spoken = append(starts, a.Starts[:]...), append(sounds, a.Sounds[:]...), append(spoken, a.Spoken)
	}
	for name, chances := range map[string][]float32{"starts": nntest.Kept(&matrix.Matrix{Data: starts}), "sounds": nntest.Kept(&matrix.Matrix{Data: sounds}), "spoken": spoken} {
		for i, chance := range chances {
			chances[i] = float32(math.Log(float64(chance)))
		}
		nntest.Check(t, name, chances)
	}
}

func TestAnAnswerDependsOnlyOnItsMargin(t *testing.T) {
	const skipped = 5
	whole, rest := answers(0)[skipped:], answers(skipped)
	if !slices.Equal(whole[Margin:], rest[Margin:]) || whole[Margin-1] == rest[Margin-1] {
		t.Errorf("the answers do not reach exactly %d frames", Margin)
	}
}
