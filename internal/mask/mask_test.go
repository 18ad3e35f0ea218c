package mask_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"separate/internal/mask"
	_ "separate/internal/seeded"
)

func ExampleShare() {
	// Two stems in three bins. In the last, both are silent.
	estimates := [][]float32{{3, 1, 0}, {1, 1, 0}}
	mask.Share(estimates, 2)
	fmt.Printf("%.2f\n", estimates)
	// Output: [[0.90 0.50 0.50] [0.10 0.50 0.50]]
}

func TestShareFollowsTheFormulaAtAnyLevel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		power := rapid.SampledFrom([]float64{0.1, 0.5, 1, 1.5, 2, 3.7, 100}).Draw(t, "power")
		level := math.Pow(10, rapid.Float64Range(-20, 30).Draw(t, "level"))
		bins := rapid.IntRange(1, 3000).Draw(t, "bins")
		estimates, masks := make([][]float32, rapid.IntRange(1, 5).Draw(t, "stems")), [][]float32{}
		for s := range estimates {
			for range bins {
				estimates[s] = append(estimates[s], float32(level*(1+9*random.Float64())))
			}
			masks = append(masks, slices.Clone(estimates[s]))
		}
		mask.Share(masks, power)
		for bin := range bins {
			var total, sum float64
			for s := range masks {
				total += math.Pow(float64(estimates[s][bin])/level, power)
				sum += float64(masks[s][bin])
			}
			if !(math.Abs(sum-1) < 1e-6) {
				t.Fatalf("the masks of bin %d add up to %v", bin, sum)
			}
			for s := range masks {
				if want := math.Pow(float64(estimates[s][bin])/level, power) / total; math.Abs(float64(masks[s][bin])-want) > 1e-4 {
					t.Fatalf("stem %d, bin %d: got %v, want %v", s, bin, masks[s][bin], want)
				}
			}
		}
	})
}

func TestPortion(t *testing.T) {
	part := []float32{1, 0, 0, 5e-12}
	mask.Portion(part, []float32{4, 2, 0, 5e-12}, 2, 5)
	for bin, want := range []float64{0.25, 0, 0.4, 1} {
		if !(math.Abs(float64(part[bin])-want) < 1e-6) {
			t.Errorf("bin %d: got %v, want %v", bin, part[bin], want)
		}
	}
}
