// Package nntest holds the networks to the answers that PyTorch gave, in tools/train/learn/export.py.
package nntest

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"separate/internal/cells"
	"separate/internal/nn"
	"separate/matrix"
)

// Wave returns the made-up input of that script.
func Wave(rows, cols int, step float64) *matrix.Matrix {
	m := matrix.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(0.5 * math.Sin(step*float64(i)*float64(i%7+1)))
	}
	return m
}

// Cells returns the wave that a U-Net is asked about.
func Cells() *nn.Tensor {
	x := nn.NewTensor(24, cells.Rows, cells.Features)
	wave := Wave(cells.Rows*cells.Features, x.Frames, 0.37)
	for t := range x.Frames {
		copy(x.Frame(t), wave.Col(t))
	}
	return x
}

// Kept returns the cells whose answers the script keeps.
func Kept(m *matrix.Matrix) (kept []float32) {
	for run := range slices.Chunk(m.Data, 97) {
		kept = append(kept, run[0])
	}
	return kept
}

// Answer returns one of the answers in testdata/reference.json.
func Answer(t *testing.T, name string) []float32 {
	t.Helper()
	var answers map[string][]float32
	data, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(data, &answers)
	}
	if err != nil {
		t.Fatal(err)
	}
	return answers[name]
}

// Check compares values with an answer.
func Check(t *testing.T, name string, got []float32) {
	t.Helper()
	want := Answer(t, name)
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-3 }) {
		t.Errorf("%s is %v, and PyTorch has %v", name, got, want)
	}
	if slices.Max(want)-slices.Min(want) < 0.05 {
		t.Errorf("the answers for %s are too alike to tell anything", name)
	}
}
