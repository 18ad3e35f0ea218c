package notes

import (
	"math"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/stft"
)

// A Passage is some frames of a recording, in bands. They need not be adjacent.
type Passage struct {
	Y     *matrix.Matrix // bands × frames: the magnitudes over Level, with a mean of 1 unless silent
	Level float32
	Step  float64 // seconds from frame to frame

	// place, 3·bands × frames, is nil unless there are two channels. It is Y times the
	// direction (|L|²-|R|², 2 Re LR*, 2 Im LR*) / (|L|²+|R|²), a point on the unit sphere.
	place *matrix.Matrix
}

// Read reads frames of a recording. With stereo it notes where in a stereo image each sound sits.
func Read(spec *stft.Spectrogram, bands *Bands, frames []int, stereo bool) (*Passage, error) {
	p := &Passage{Y: matrix.New(len(bands.Hz), len(frames)), Step: spec.Seconds(1) - spec.Seconds(0)}
	if stereo && spec.Channels() == 2 {
		p.place = matrix.New(3*p.Y.Rows, len(frames))
	}
	const block = 32 // frames whose bins are held at once
	for from := 0; from < len(frames); from += block {
		if err := p.read(spec, bands, frames[from:min(from+block, len(frames))], from); err != nil {
			return nil, err
		}
	}
	p.Level = float32(kernel.Sum64(p.Y.Data) / float64(len(p.Y.Data)))
	if p.Level > 1e-36 {
		scale(p.Y.Data, 1/p.Level)
		if p.place != nil {
			scale(p.place.Data, 1/p.Level)
		}
	}
	return p, nil
}

// read fills the columns from at on.
func (p *Passage) read(spec *stft.Spectrogram, bands *Bands, frames []int, at int) error {
	if p.place == nil {
		y, err := spec.Magnitude(frames)
		if err == nil {
			copy(p.Y.Data[at*p.Y.Rows:], bands.Merge(y).Data)
		}
		return err
	}
	x, err := spec.Spectra(frames)
	if err != nil {
		return err
	}
	n := p.Y.Rows
	for t := range frames {
		left, right := x[0][t*spec.Bins():], x[1][t*spec.Bins():]
		y, place := p.Y.Col(at+t), p.place.Col(at+t)
		for b := range n {
			var size, ll, rr, re, im float64
			for bin := bands.edges[b]; bin < bands.edges[b+1]; bin++ {
				l, r := complex128(left[bin]), complex128(right[bin])
				l2, r2 := real(l)*real(l)+imag(l)*imag(l), real(r)*real(r)+imag(r)*imag(r)
				size, ll, rr = size+(math.Sqrt(l2)+math.Sqrt(r2))/2, ll+l2, rr+r2
				re, im = re+real(l)*real(r)+imag(l)*imag(r), im+imag(l)*real(r)-real(l)*imag(r)
			}
			by := size / (ll + rr + 1e-100)
			y[b], place[b], place[n+b], place[2*n+b] = float32(size), float32(by*(ll-rr)), float32(2*by*re), float32(2*by*im)
		}
	}
	return nil
}

// Weigh multiplies the passage by a mask, bands × frames.
func (p *Passage) Weigh(mask *matrix.Matrix) {
	kernel.Mul(p.Y.Data, p.Y.Data, mask.Data)
	for i := 0; p.place != nil && i < 3*mask.Cols; i++ {
		place := p.place.Data[i*mask.Rows:][:mask.Rows]
		kernel.Mul(place, place, mask.Col(i/3))
	}
}

// frames returns the whole number of frames nearest to a time.
func (p *Passage) frames(seconds float64) int { return int(math.Round(seconds / p.Step)) }

// Seconds returns the duration.
func (p *Passage) Seconds() float64 { return float64(p.Y.Cols) * p.Step }
