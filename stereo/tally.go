package stereo

import (
	"math"
	"math/cmplx"
	"slices"

	"separate/internal/kernel"
)

// A tally is a weighted sum of directions in each bin.
type tally struct {
	sum    Position
	weight []float32
}

func newTallies(stems, bins int) []tally {
	tallies := make([]tally, stems)
	for s := range tallies {
		tallies[s] = tally{newPosition(bins), make([]float32, bins)}
	}
	return tallies
}

func (t tally) add(weight []float32, direction Position) {
	t.sum.add(weight, direction)
	kernel.Add(t.weight, t.weight, weight)
}

func (t tally) include(other tally, times float32) {
	for i := range t.sum {
		kernel.Axpy(times, other.sum[i], t.sum[i])
	}
	kernel.Axpy(times, other.weight, t.weight)
}

// merge adds up each stem's tallies.
func merge(parts ...[]tally) []tally {
	merged := newTallies(len(parts[0]), len(parts[0][0].weight))
	for _, part := range parts {
		for s, t := range part {
			merged[s].include(t, 1)
		}
	}
	return merged
}

// total adds up the stems.
func total(tallies []tally) tally {
	all := newTallies(1, len(tallies[0].weight))[0]
	for _, t := range tallies {
		all.include(t, 1)
	}
	return all
}

// A scale is a width of frequency over which a position may vary.
type scale struct {
	hz float64 // half the width of the window that is averaged over
	// doubt is the weight of the broader estimate, in units of the mean weight of 10 Hz.
	doubt float64
}

// fineScales follow what a room does to a position, broadly and then partial by partial.
var fineScales = []scale{{330, 30}, {31, 5}}

const (
	// clearHz bounds the frequencies that hold most of music, from which a delay is found.
	clearHz = 4000.0
	// The delays that are tried, in seconds: microphones up to 80 cm apart.
	mostDelay, delayStep = 2.4e-3, 1e-5
)

// positions returns the position of each stem: one pan and delay, refined at
// each of the scales. A stem that is hardly heard gets that of the whole.
func positions(tallies []tally, binHz float64, scales []scale) []Position {
	all, stems := total(tallies), make([]Position, len(tallies))
	for s, t := range merge(tallies) {
		t.include(all, 1e-4)
		t.flatten()
		stems[s] = t.broad(binHz)
		for _, scale := range scales {
			t.refine(stems[s], scale, binHz)
		}
		stems[s].confine()
	}
	return stems
}

// flatten raises the weights to the power ¾, so that a few loud partials do not
// speak for all frequencies.
func (t tally) flatten() {
	by := slices.Clone(t.weight)
	kernel.AddConst(by, by, 1e-9*slices.Max(by)+1e-30)
	kernel.Pow(by, by, -0.25)
	for _, v := range append(t.sum[:], t.weight) {
		kernel.Mul(v, v, by)
	}
}

// clearBins returns the number of bins under clearHz.
func (t tally) clearBins(binHz float64) int { return min(int(clearHz/binHz)+1, len(t.weight)) }

// broad returns the position that one pan and one delay give, whatever the frequency.
func (t tally) broad(binHz float64) Position {
	weight := kernel.Sum64(t.weight) + 1e-30
	turn := cmplx.Rect(1, 2*math.Pi*binHz*t.delay(binHz))
	side, phase := kernel.Sum64(t.sum[0])/weight, t.aligned(turn, len(t.weight))/complex(weight, 0)
	p := newPosition(len(t.weight))
	for bin := range t.weight {
		p[0][bin], p[1][bin], p[2][bin] = float32(side), float32(real(phase)), float32(imag(phase))
		phase *= turn
	}
	return p
}

// delay returns the delay of the right channel that best aligns the phases, in seconds.
func (t tally) delay(binHz float64) (delay float64) {
	bins := t.clearBins(binHz)
	// A delay must be clearly better than none, which is what a mixing desk gives.
	best := 1.05 * math.Abs(real(t.aligned(1, bins)))
	for d := -mostDelay; d <= mostDelay; d += delayStep {
		if match := math.Abs(real(t.aligned(cmplx.Rect(1, 2*math.Pi*binHz*d), bins))); match > best {
			best, delay = match, d
		}
	}
	return delay
}

// aligned returns the sum of LR* over the first bins, with a turn from each bin to the next undone.
func (t tally) aligned(turn complex128, bins int) (sum complex128) {
	for bin := bins - 1; bin >= 0; bin-- {
		sum = sum*cmplx.Conj(turn) + complex(float64(t.sum[1][bin]), float64(t.sum[2][bin]))
	}
	return sum
}

// refine moves p towards the mean direction around each bin, the further the
// more weight that mean has.
func (t tally) refine(p Position, s scale, binHz float64) {
	bins := t.clearBins(binHz)
	weight := smoothed(t.weight, s.hz/binHz)
	kernel.AddConst(weight, weight, float32(s.doubt*10/binHz*kernel.Sum64(t.weight[:bins])/float64(bins))+1e-30)
	miss := make([]float32, len(weight))
	for i := range p {
		kernel.Mul(miss, t.weight, p[i])
		kernel.Sub(miss, t.sum[i], miss)
		step := smoothed(miss, s.hz/binHz)
		kernel.Div(step, step, weight)
		kernel.Add(p[i], p[i], step)
	}
}

// smoothed returns v's sums under a Hann window that reaches so many bins to each side.
func smoothed(v []float32, width float64) []float32 {
	sums := slices.Clone(v)
	for shift := 1; shift < len(v) && float64(shift) < width; shift++ {
		weight := float32(0.5 + 0.5*math.Cos(math.Pi*float64(shift)/width))
		kernel.Axpy(weight, v[shift:], sums[:len(v)-shift])
		kernel.Axpy(weight, v[:len(v)-shift], sums[shift:])
	}
	return sums
}
