package pitch

import "math"

// A peak is a local maximum of a spectrum.
type peak struct{ hz, height float64 }

// peaks returns the maxima below topHz that reach 2% of the highest value and
// stand out from the bins three to either side, as a steady partial does under
// a Hann window. A parabola through the logarithms places each between bins.
func peaks(spectrum []float32, binHz, topHz float64) []peak {
	var top float32
	for _, v := range spectrum {
		top = max(top, v)
	}
	var found []peak
	for b := 2; b+3 < len(spectrum) && float64(b)*binHz < topHz; b++ {
		v, reach := spectrum[b], 3+b/60
		if v <= 0.02*top || v <= spectrum[b-1] || v < spectrum[b+1] {
			continue
		}
		around := (spectrum[max(0, b-reach)] + spectrum[min(len(spectrum)-1, b+reach)]) / 2
		if around > v/2 {
			continue
		}
		left := math.Log(float64(spectrum[b-1]/v) + 1e-3)
		right := math.Log(float64(spectrum[b+1]/v) + 1e-3)
		shift := max(-0.5, min(0.5, (left-right)/(2*min(left+right, -1e-6))))
		found = append(found, peak{(float64(b) + shift) * binHz, float64(v - around)})
	}
	return found
}

// Tuning returns how far the partials of the spectra lie from equal temperament
// at A = 440 Hz, in semitones from -0.5 to 0.5. data holds the spectra one after
// another, each of the given number of bins. It is 0 where nothing is pitched.
func Tuning(data []float32, bins int, binHz float64) float64 {
	semitones, agreement := Intonation(data, bins, binHz)
	if agreement <= 0.05 {
		return 0
	}
	return semitones
}

// Intonation returns the mean of what [Tuning] measures, and how well the partials agree on it, from 0 to 1.
func Intonation(data []float32, bins int, binHz float64) (semitones, agreement float64) {
	var x, y, total float64
	for ; len(data) >= bins; data = data[bins:] {
		for _, p := range peaks(data[:bins], binHz, 2500) {
			if p.hz > 12*binHz { // lower down, a bin is too coarse
				sin, cos := math.Sincos(2 * math.Pi * MIDI(p.hz))
				x, y, total = x+p.height*cos, y+p.height*sin, total+p.height
			}
		}
	}
	return math.Atan2(y, x) / (2 * math.Pi), math.Hypot(x, y) / max(total, math.SmallestNonzeroFloat64)
}

// Of returns the pitch of a template, and whether it has one: whether much of
// its energy lies in peaks at the multiples of one fundamental.
func Of(template []float32, binHz float64) (midi float64, pitched bool) {
	found := peaks(template, binHz, 6000)
	var best, f0 float64
	for _, p := range found[:min(len(found), 8)] {
		for divisor := 1.0; divisor <= 3; divisor++ {
			if f := p.hz / divisor; f > max(27, 2.5*binHz) {
				if fit, refined := harmonicFit(found, f, binHz); fit > best {
					best, f0 = fit, refined
				}
			}
		}
	}
	if best == 0 {
		return 0, false
	}
	var near, total float64
	for b, v := range template {
		hz, energy := float64(b)*binHz, float64(v)*float64(v)
		h := max(1, math.Round(hz/f0))
		if math.Abs(hz-h*f0) < min(f0/4, 1.2*binHz+0.015*hz) && h <= 16 {
			near += energy
		}
		total += energy
	}
	return MIDI(f0), near > 0.62*total
}

// harmonicFit scores the fundamental f by the peaks at its multiples, the low
// ones most so that half of the true f scores less, and refines it from them.
func harmonicFit(found []peak, f, binHz float64) (score, refined float64) {
	var weight float64
	for _, p := range found {
		h := math.Round(p.hz / f)
		if h >= 1 && h <= 12 && math.Abs(p.hz-h*f) < min(f/6, 0.4*binHz+0.02*p.hz) {
			score += math.Sqrt(p.height) / math.Pow(h, 0.4)
			refined += p.height * p.hz
			weight += p.height * h
		}
	}
	return score, refined / weight
}
