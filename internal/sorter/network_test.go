package sorter

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"separate/internal/notes"
	"separate/nmf"
)

// wave returns the made-up features that export.py shows the network too.
func wave(rows, cols int, step float64) *nmf.Matrix {
	m := nmf.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(0.5 * math.Sin(step*float64(i)*float64(i%7+1)))
	}
	return m
}

func TestAgreesWithPyTorch(t *testing.T) {
	data, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	var want struct{ Weight, Same, Count []float32 }
	if err := json.Unmarshal(data, &want); err != nil {
		t.Fatal(err)
	}
	count := len(want.Weight)
	features := trained().up.weights.Cols - notes.PairFeatures - MostStems - 1
	got := Ask(notes.Scene{Notes: wave(features, count, 0.37), Pairs: wave(notes.PairFeatures, count*count, 0.11), Weight: want.Weight}, 3)
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-3 }
	if !slices.EqualFunc(got.Same.Data, want.Same, near) || !slices.EqualFunc(got.Count, want.Count, near) {
		t.Errorf("got %v and %v, want %v and %v", got.Same.Data, got.Count, want.Same, want.Count)
	}
	if slices.Max(want.Same)-slices.Min(want.Same) < 0.1 {
		t.Error("the reference's answers are too alike to tell anything")
	}
}

func TestWeightsStayUnderAMegabyte(t *testing.T) {
	if len(weights) > 1e6 {
		t.Errorf("%d bytes", len(weights))
	}
}
