package cells

import (
	"math"

	"separate/stft"
)

// phases follows the phase of each row from frame to frame.
type phases struct {
	spectra      [][]complex64 // of the present frame
	turn, before [phaseRows]complex64
}

func newPhases(spec *stft.Spectrogram) *phases {
	p := &phases{spectra: make([][]complex64, spec.Channels())}
	for c := range p.spectra {
		p.spectra[c] = make([]complex64, edges[Rows])
	}
	return p
}

// advance moves on to the next frame.
func (p *phases) advance(spectra [][]complex64) {
	// A hop of a quarter window turns bin k by k right angles, if its sound is at its centre.
	back := [4]complex64{1, -1i, -1, 1i}
	p.before = p.turn
	for row := range p.turn {
		var sum complex64
		for bin, end := Bins(row, len(spectra[0])); bin < end; bin++ {
			for c, old := range p.spectra {
				sum += against(spectra[c][bin], against(old[bin], back[bin%4]))
			}
		}
		p.turn[row] = unit(sum)
	}
	for c, spectrum := range spectra {
		copy(p.spectra[c], spectrum)
	}
}

// describe writes the present frame's turn, slope and direction.
func (p *phases) describe(frame []float32) {
	for row := 1; row < phaseRows; row++ {
		var sum complex64
		for _, x := range p.spectra {
			for bin := edges[row]; bin < edges[row+1]; bin++ {
				sum += against(x[bin], x[bin-1])
			}
		}
		cell, z := frame[row*Features:], unit(sum)
		cell[Turn], cell[Turn+1], cell[Slope], cell[Slope+1] = real(p.turn[row]), imag(p.turn[row]), real(z), imag(z)
	}
	for row := 0; len(p.spectra) == 2 && row < Rows; row++ {
		var left, right float32
		var cross complex64
		for bin := edges[row]; bin < edges[row+1]; bin++ {
			l, r := p.spectra[0][bin], p.spectra[1][bin]
			left, right, cross = left+real(against(l, l)), right+real(against(r, r)), cross+against(l, r)
		}
		cell, by := frame[row*Features:], 1/max(left+right, 1e-36)
		// The root spreads out the directions near the centre, where most of a mix sits.
		aside := float32(math.Sqrt(float64(max(0, 1-2*by*real(cross)))))
		cell[Direction], cell[Direction+1], cell[Direction+2] = 2*by*(left-right), 2*aside, 4*by*imag(cross)
	}
}

// describeBend writes the bend of the frame before the present one.
func (p *phases) describeBend(frame []float32) {
	for row, z := range p.turn {
		z = against(z, p.before[row])
		frame[row*Features+Bend], frame[row*Features+Bend+1] = real(z), imag(z)
	}
}

// against returns a·b*.
func against(a, b complex64) complex64 {
	return complex(real(a)*real(b)+imag(a)*imag(b), imag(a)*real(b)-real(a)*imag(b))
}

// unit returns z / |z|, or 0.
func unit(z complex64) complex64 {
	re, im := float64(real(z)), float64(imag(z))
	by := 1 / math.Sqrt(re*re+im*im+1e-100)
	return complex(float32(re*by), float32(im*by))
}
