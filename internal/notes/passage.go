package notes

import (
	"math"

	"separate/internal/kernel"
	"separate/internal/namer"
	"separate/internal/parallel"
	"separate/matrix"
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
	const run = 128 // frames for one worker at a time
	err := parallel.Runs(len(frames), run, func(from, to int) error {
		reader, magnitude := spec.NewReader(), make([]float32, 2*spec.Bins())
		for t := from; t < to; t++ {
			x, err := reader.Frame(frames[t])
			if err != nil {
				return err
			}
			mean, one := magnitude[:spec.Bins()], magnitude[spec.Bins():]
			clear(mean)
			for _, channel := range x {
				kernel.Magnitude(one, channel)
				kernel.Axpy(1/float32(len(x)), one, mean)
			}
			if bands.merge(p.Y.Col(t), mean); p.place != nil {
				p.locate(t, bands, x[0], x[1])
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	p.evenOut()
	return p, nil
}

// Join returns passages without places, end to end.
func Join(passages []*Passage) *Passage {
	joined := &Passage{Y: matrix.New(passages[0].Y.Rows, 0), Step: passages[0].Step}
	for _, p := range passages {
		joined.Y = matrix.Beside(joined.Y, p.Y)
		joined.Levels = append(joined.Levels, p.Levels...)
		joined.Excerpts = append(joined.Excerpts, p.Excerpts...)
	}
	return joined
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

// locate notes where each band of frame t sits.
func (p *Passage) locate(t int, bands *Bands, left, right []complex64) {
	place, n := p.place.Col(t), p.Y.Rows
	for b, size := range p.Y.Col(t) {
		var ll, rr, re, im float32
		for bin := bands.edges[b]; bin < bands.edges[b+1]; bin++ {
			l, r := left[bin], right[bin]
			ll, rr = ll+real(l)*real(l)+imag(l)*imag(l), rr+real(r)*real(r)+imag(r)*imag(r)
			re, im = re+real(l)*real(r)+imag(l)*imag(r), im+imag(l)*real(r)-real(l)*imag(r)
		}
		by := size / max(ll+rr, 1e-36)
		place[b], place[n+b], place[2*n+b] = by*(ll-rr), 2*by*re, 2*by*im
	}
}

// frames returns the whole number of frames nearest to a time.
func (p *Passage) frames(seconds float64) int { return int(math.Round(seconds / p.Step)) }

// Seconds returns the duration.
func (p *Passage) Seconds() float64 { return float64(p.Y.Cols) * p.Step }
