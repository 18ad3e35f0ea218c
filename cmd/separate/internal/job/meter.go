package job

import (
	"math"
	"slices"
	"sync"

	"separate"
	"separate/internal/kernel"
	"separate/sound"
)

func decibels(amplitude float64) float64 { return 20 * math.Log10(amplitude) }

// SilenceDB stands for the level of silence, as JSON has no infinity. The least
// float32 is at -897 dB.
const SilenceDB = -999

// levelDB returns an amplitude in whole hundredths of a decibel.
func levelDB(amplitude float64) float64 {
	return float64(int(math.Round(100*max(decibels(amplitude), SilenceDB)))) / 100
}

// A tally counts the values that all tracks have written.
type tally struct {
	mu          sync.Mutex
	done, total int64
	progress    func(separate.Progress)
}

func (t *tally) add(values int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.done += int64(values)
	t.progress(separate.Progress{Stage: "stems", Done: int(100 * t.done / t.total), Total: 100})
}

// A meter measures a track on its way to a file.
type meter struct {
	sound.Writer
	written *tally
	peak    float32
	energy  float64
}

func (m *meter) Write(samples []float32) error {
	var scratch [4096]float32
	for chunk := range slices.Chunk(samples, len(scratch)) {
		scaled := scratch[:len(chunk)]
		kernel.Scale(scaled, chunk, -1)
		peak := max(kernel.Largest(chunk), kernel.Largest(scaled))
		unit := max(peak, 1e-36) // squares of samples may leave the range of a float32
		kernel.Scale(scaled, chunk, 1/unit)
		m.peak, m.energy = max(m.peak, peak), m.energy+kernel.Dot64(scaled, scaled)*float64(unit)*float64(unit)
	}
	m.written.add(len(samples))
	return m.Writer.Write(samples)
}
