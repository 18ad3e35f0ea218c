package stereo_test

import (
	"fmt"

	"separate/stereo"
)

// One bin holds a sound from the left and one from the right. Equal masks would
// give half of each to both stems.
func ExampleFilter_Split() {
	left, right := stereo.Position{{0.998}, {0}, {0}}, stereo.Position{{-0.998}, {0}, {0}}
	filter := stereo.NewFilter([]stereo.Position{left, right})
	for _, stem := range filter.Split([]complex64{3}, []complex64{2}, [][]float32{{0.5}, {0.5}}) {
		fmt.Printf("L %.1f R %.1f\n", real(stem[0][0]), real(stem[1][0]))
	}
	// Output:
	// L 3.0 R 0.0
	// L 0.0 R 2.0
}
