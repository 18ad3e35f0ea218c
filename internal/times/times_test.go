package times

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	_ "separate/internal/seeded"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]float64{"75": 75, "1:15": 75, "1:15.5": 75.5, "1:02:03": 3723, ".5": 0.5, "90:00": 5400, "12s": 12} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1", "1:75", "1:60:00", "1:2:3:4", "NaN", "1e3", "1.5:00", "1,5", ":5"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q: got %v, want an error", text, got)
		}
	}
}

func TestFormatReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Float64Range(0, 1e5).Draw(t, "seconds")
		if got, err := Parse(Format(want)); err != nil || math.Abs(got-want) > 0.00501 {
			t.Fatalf("%s reads as %v, %v", Format(want), got, err)
		}
	})
}
