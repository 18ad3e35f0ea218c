package cells

import (
	"math"

	"separate/internal/kernel"
	"separate/internal/nn"
	"separate/stft"
)

// The features of a cell. Any change to them needs new networks.
const (
	Level     = iota // against that of the frames around
	Contrast         // the level against that of its row in those frames
	harmonics        // the levels of its four harmonic relatives
	_
	_
	_
	Frequency
	Turn // the phase's advance since the last frame, as cosine and sine: the exact frequency
	_
	Bend // the change of that advance: glides and vibrato
	_
	Slope // the phase against that of the bin below: where in the window the sound lies
	_
	Direction // three values for where it sits between two channels; 0 in the centre
	_
	_
	Features
)

const (
	// around is how many steps before and after a cell its level is measured against: about a second.
	around = 5
	// floor is the power, against the mean, under which a cell counts as empty.
	floor = 1e-3
	// phaseRows are those that are narrow enough for their phase to mean something.
	phaseRows = 288
)

// emphasis turns a row's power into that of one bin, with the treble raised so that
// it stays above the floor. The first two bins hold any DC offset, and are left out.
// plain undoes that for the root of the power.
var emphasis, plain, frequency = func() (emphasis, plain, frequency [Rows]float32) {
	for row := range Rows {
		if row > 1 {
			emphasis[row] = float32(math.Pow(1+centre(row)/50, 1.5) / float64(edges[row+1]-edges[row]))
			plain[row] = float32(math.Pow(float64(emphasis[row]), -0.5))
		}
		frequency[row] = float32(math.Log(centre(row)+2)/2 - 2)
	}
	return emphasis, plain, frequency
}()

// Read returns the features of a span of a spectrogram with the default settings.
// They do not depend on where the span is cut.
func Read(spec *stft.Spectrogram, span Span) (*nn.Tensor, error) {
	wide := span.Widened(around*Step, Whole(spec))
	from, to, first, last := span.From, span.To, wide.From, wide.To
	x, reader := nn.NewTensor(to-from, Rows, Features), spec.NewReader()
	power, sums := make([][Rows]float32, last-first), make([][Rows]float32, (last-first)/Step)
	phases := newPhases(spec)
	for t := first - 1; t <= last; t++ {
		spectra, err := reader.Frame(t)
		if err != nil {
			return nil, err
		}
		if t >= first && t < last {
			p, sum := power[t-first][:], sums[(t-first)/Step][:]
			Power(p, spectra, spectra)
			kernel.Mul(p, p, emphasis[:])
			kernel.Add(sum, sum, p)
		}
		if t >= from-1 && t <= to {
			phases.advance(spectra)
		}
		if t > from && t <= to {
			phases.describeBend(x.Frame(t - 1 - from))
		}
		if t >= from && t < to {
			phases.describe(x.Frame(t - from))
		}
	}
	for t := from; t < to; t += Step {
		var usual [Rows]float32
		step := (t - first) / Step
		near := sums[max(step-around, 0):min(step+around+1, len(sums))]
		for i := range near {
			kernel.Axpy(1/float32(len(near)*Step), near[i][:], usual[:])
		}
		for i := range Step {
			describeLevels(x.Frame(t+i-from), power[t+i-first], usual)
		}
	}
	return x, nil
}

// Weight returns what a cell counts for in an average: the root of its power, against that of the frames around.
func Weight(cell []float32, row int) float32 {
	x := 1 + cell[Level]/8 // x¹⁶ is near enough to exp(2·level)
	x *= x
	x *= x
	x *= x
	return x * x * plain[row]
}

// Power sets each row to the sum of Re(a·b*) over its bins and the channels: the power, if b is a.
func Power(rows []float32, a, b [][]complex64) {
	var bins [1024]float32
	for c := range a {
		n := min(len(bins), len(a[c]))
		for bin, z := range a[c][:n] {
			bins[bin] += real(z)*real(b[c][bin]) + imag(z)*imag(b[c][bin])
		}
	}
	for row := range rows {
		var sum float32
		for _, p := range bins[edges[row]:edges[row+1]] {
			sum += p
		}
		rows[row] = sum
	}
}

// describeLevels completes a frame, and fades the features of its empty cells, which are rounding noise.
func describeLevels(frame []float32, power, usual [Rows]float32) {
	var fade [Rows]float32
	by := 1 / max(kernel.Sum(usual[:])/Rows, 1e-30)
	for _, p := range [][]float32{usual[:], power[:]} {
		kernel.Scale(p, p, by)
		kernel.AddConst(fade[:], p, floor)
		kernel.Log(p, fade[:])
		kernel.Scale(p, p, 0.25)
	}
	for row := range Rows {
		cell := (*[Features]float32)(frame[row*Features:])
		cell[Level], cell[Contrast], cell[Frequency] = power[row]+0.5, power[row]-usual[row], frequency[row]
		for i := range Harmonics {
			cell[harmonics+i] = power[Harmonics[i][row]] + 0.5
		}
		full := 1 - floor/fade[row]
		for i := Turn; i < Features; i++ {
			cell[i] *= full
		}
	}
}
