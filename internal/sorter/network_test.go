package sorter

import (
	"testing"

	"separate/internal/nn/nntest"
	"separate/internal/notes"
)

func TestAgreesWithPyTorch(t *testing.T) {
	weight := nntest.Answer(t, "weight")
	n, features := len(weight), trained().up.Weights.Cols-notes.PairFeatures-MostStems-1
	got := Ask(notes.Scene{Notes: nntest.Wave(features, n, 0.37), Pairs: nntest.Wave(notes.PairFeatures, n*n, 0.11), Weight: weight}, 3)
	nntest.Check(t, "same", got.Same.Data)
	nntest.Check(t, "count", got.Count)
}
