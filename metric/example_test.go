package metric_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"separate/metric"
	"separate/sound"
)

// Two tones, each of which leaks into the other's stem at a tenth of its level.
func ExampleCompare() {
	tones := func(name string, low, high float64) metric.Stem {
		samples := make([]float32, 8000)
		for i := range samples {
			phase := 2 * math.Pi * float64(i) / 8000
			samples[i] = float32(low*math.Sin(220*phase) + high*math.Sin(880*phase))
		}
		return metric.Stem{Name: name, Source: sound.NewBuffer(sound.Format{Rate: 8000, Channels: 1}, samples)}
	}
	truths := []metric.Stem{tones("low", 1, 0), tones("high", 0, 1)}
	stems := []metric.Stem{tones("stem1", 0.1, 1), tones("stem2", 1, 0.1)}

	table, err := metric.Compare(context.Background(), truths, stems, nil)
	if err != nil {
		log.Fatal(err)
	}
	for i, j := range table.Pair(func(s metric.Scores) float64 { return s.SISDR }) {
		fmt.Printf("%s is in %s: %.1f dB better than the mix\n", truths[i].Name, stems[j].Name, table[i][j].Gain)
	}
	// Output:
	// low is in stem2: 20.0 dB better than the mix
	// high is in stem1: 20.0 dB better than the mix
}
