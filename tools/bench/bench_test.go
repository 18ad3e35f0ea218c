package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"separate/nmf"
)

func TestTheRaceStopsAtTheFirstIterationThatReachesTheGoal(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mix.wav")
	if err := lengthen(t.Context(), path, "../../testdata/mix.wav", 1); err != nil {
		t.Fatal(err)
	}
	y, err := spectrogram(t.Context(), path)
	if err != nil || y.Rows != bins {
		t.Fatal("no spectrogram of the usual height:", err)
	}
	start, err := nndsvd(t.Context(), y, 3)
	if err != nil {
		t.Fatal(err)
	}
	fit, err := nmf.Fit(t.Context(), y, nmf.Settings{W: start.W, H: start.H, Iterations: 6, Accelerate: true})
	if err != nil {
		t.Fatal(err)
	}
	if _, n, err := timeToReach(t.Context(), y, start, fit.Loss[5]); err != nil || n != 5 {
		t.Errorf("reached the fifth loss in %d iterations: %v", n, err)
	}
}

func TestVerdicts(t *testing.T) {
	var got []bool
	for _, goal := range []target{{least: 1}, {least: 3}, {most: 1}, {most: 3}} {
		got = append(got, strings.HasSuffix(goal.verdict(2), "met"))
	}
	if want := []bool{true, false, false, true}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
