package notes

import (
	"math"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/namer"
	"separate/stft"
)

// A Passage is some frames of a recording, in bands. They need not be adjacent.
type Passage struct {
	Y      *matrix.Matrix // bands × frames: the magnitudes over Levels, with a mean of 1 unless silent
	Levels []float32      // of each frame: about that of the seconds around it
	Step   float64        // seconds from frame to frame

	// Excerpts is what the namer makes of the frames, if they were read with [ReadNamed].
	Excerpts []*namer.Excerpt

	// place, 3·bands × frames, is nil unless there are two channels. It is Y times the
	// direction (|L|²-|R|², 2 Re LR*, 2 Im LR*) / (|L|²+|R|²), a point on the unit sphere.
	place *matrix.Matrix
}

// Read reads frames of a recording.
func Read(spec *stft.Spectrogram, bands *Bands, frames []int) (*Passage, error) {
	return read(spec, bands, frames, false)
}

func read(spec *stft.Spectrogram, bands *Bands, frames []int, stereo bool) (*Passage, error) {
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
	p.evenOut()
	return p, nil
}

// evenOut divides each frame by the level around it, so that a quiet passage counts about as much as a loud one.
func (p *Passage) evenOut() {
	const reach, steady = 80, 0.04 // frames to either side, and the share of the loudest level under which nothing is raised
	sums, before := p.Y.ColSums(), make([]float64, p.Y.Cols+1)
	for t, sum := range sums {
		before[t+1] = before[t] + float64(sum)
	}
	p.Levels = make([]float32, len(sums))
	for t := range sums {
		from, to := max(t-reach, 0), min(t+reach+1, len(sums))
		p.Levels[t] = float32((before[to] - before[from]) / float64(to-from))
	}
	kernel.AddConst(p.Levels, p.Levels, steady*kernel.Largest(p.Levels)+1e-30)
	kernel.Div(sums, sums, p.Levels)
	scale(p.Levels, max(sum(sums)/float32(len(p.Y.Data)), 1e-6))
	gains := mapped(p.Levels, func(level float32) float32 { return 1 / level })
	p.Y.ScaleCols(gains)
	if p.place != nil {
		p.place.ScaleCols(gains)
	}
}

// Free gives up the excerpts, which are the bulk of a passage.
func (p *Passage) Free() {
	for _, e := range p.Excerpts {
		e.Free()
	}
	p.Excerpts = nil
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

// frames returns the whole number of frames nearest to a time.
func (p *Passage) frames(seconds float64) int { return int(math.Round(seconds / p.Step)) }

// Seconds returns the duration.
func (p *Passage) Seconds() float64 { return float64(p.Y.Cols) * p.Step }
