package mosaic

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"separate/internal/kernel"
	_ "separate/internal/seeded"
	"separate/matrix"
	"separate/sound"
)

// The restrictions are held to their definitions, written out value by value.
func TestRestrictions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := matrix.New(rapid.IntRange(1, 7).Draw(t, "rows"), rapid.IntRange(1, 7).Draw(t, "columns"))
		for i, v := range rapid.Permutation(matrix.Range(1, len(h.Data)+1)).Draw(t, "values") {
			h.Data[i] = float32(v)
		}
		n := rapid.IntRange(1, 8).Draw(t, "reach")
		at := func(i, j int) float64 {
			if i < 0 || j < 0 || i >= h.Rows || j >= h.Cols {
				return 0
			}
			return h.At(i, j)
		}
		repeated, thinned, summed := h.Clone(), h.Clone(), h.Clone()
		limitRepetition(h, repeated, n, 0.5)
		limitPolyphony(thinned, n, 0.5)
		rewardContinuity(h, summed, n)
		for cell := range h.Data {
			i, j := cell%h.Rows, cell/h.Rows
			once, few, diagonal, higher := at(i, j), at(i, j), 0.0, 0
			for by := -n; by <= n; by++ {
				if diagonal += at(i+by, j+by); at(i, j+by) > at(i, j) {
					once = at(i, j) / 2
				}
			}
			for _, v := range h.Col(j) {
				if v > h.Data[cell] {
					higher++
				}
			}
			if higher >= n {
				few /= 2
			}
			if got, want := [3]float64{repeated.At(i, j), thinned.At(i, j), summed.At(i, j)}, [3]float64{once, few, diagonal}; got != want {
				t.Fatalf("at %d, %d: got %v, want %v", i, j, got, want)
			}
		}
	})
}

// tune plays each frequency for half a second.
func tune(rate int, level float64, hz ...float64) *sound.Buffer {
	b := sound.NewBuffer(sound.Format{Rate: rate, Channels: 1}, nil)
	for i := range len(hz) * rate / 2 {
		phase := 2 * math.Pi * hz[2*i/rate] * float64(i) / float64(rate)
		b.Samples = append(b.Samples, float32(level*(math.Sin(phase)+math.Sin(3*phase)/2)))
	}
	return b
}

func TestTheSourcePlaysTheTargetsTune(t *testing.T) {
	source, target := tune(12000, 0.01, 200, 320, 450), tune(8000, 0.3, 450, 200, 450, 320)
	m, err := New(t.Context(), source, target, Default())
	if err != nil {
		t.Fatal(err)
	}
	for note, want := range []int{2, 0, 2, 1} {
		gains := m.H.Col((2*note + 1) * m.H.Cols / 8)
		if got := 3 * slices.Index(gains, slices.Max(gains)) / m.H.Rows; got != want {
			t.Errorf("note %d is made of the source's note %d, want %d", note, got, want)
		}
	}
	out := sound.NewBuffer(target.Format(), nil)
	if err := m.Render(t.Context(), out); err != nil {
		t.Fatal(err)
	}
	if db := 10 * math.Log10(kernel.Dot64(out.Samples, out.Samples)/kernel.Dot64(target.Samples, target.Samples)); out.Len() != target.Len() || !(math.Abs(db) < 4) {
		t.Errorf("%d samples for %d, at %.1f dB", out.Len(), target.Len(), db)
	}
}

func TestALongSourceIsRefused(t *testing.T) {
	long := tune(400, 1, slices.Repeat([]float64{50}, 400)...)
	if _, err := New(t.Context(), long, tune(400, 1, 50), Default()); err == nil || !strings.Contains(err.Error(), "the limit is") {
		t.Errorf("got %v", err)
	}
}
