package stft_test

import (
	"fmt"
	"log"
	"math"
	"slices"

	"separate/sound"
	"separate/stft"
)

// A second of a 1 kHz tone has its peak in the bin at 1 kHz.
func Example() {
	tone := sound.NewBuffer(sound.Format{Rate: 8000, Channels: 1}, make([]float32, 8000))
	for n := range tone.Samples {
		tone.Samples[n] = float32(math.Sin(2 * math.Pi * 1000 * float64(n) / 8000))
	}
	spec, err := stft.New(tone, stft.Settings{Size: 512, Hop: 128})
	if err != nil {
		log.Fatal(err)
	}
	y, err := spec.Magnitude(stft.Range(0, spec.Frames()))
	if err != nil {
		log.Fatal(err)
	}
	frame := y.Col(25)
	fmt.Println(y.Rows, "bins,", y.Cols, "frames")
	fmt.Println(spec.Hz(slices.Index(frame, slices.Max(frame))), "Hz at", spec.Seconds(25), "s")
	// Output:
	// 257 bins, 64 frames
	// 1000 Hz at 0.4 s
}
