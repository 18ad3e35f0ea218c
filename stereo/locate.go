package stereo

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/nmf"
)

var (
	// broadSteps fit one pan and delay to each stem, and fineSteps then let it vary with frequency.
	broadSteps, fineSteps = 3, 3
	purity                = 4.0
	mode                  = 0.0
	Debug                 float64
	gate                  = 0.01
)

// stretches is the number of parts into which the frames are cut.
const stretches = 8

// A Sample is some frames of a two-channel mix, in the order of time.
type Sample struct {
	Left, Right []complex64   // bins × frames, one frame after another
	Masks       []*nmf.Matrix // of each stem, bins × frames
	BinHz       float64       // from one bin to the next
}

// Locate returns the position of each stem, or nil if position does not tell
// the stems apart. It alternates between asking which stem owns each bin, by
// its mask and its direction, and averaging the directions of each stem's bins.
func Locate(ctx context.Context, sample Sample) ([]Position, error) {
	stems := make([]Position, len(sample.Masks))
	for s := range stems {
		stems[s] = newPosition(sample.bins())
	}
	var halves [2][]tally
	for step := range broadSteps + fineSteps {
		var err error
		if halves, err = sample.tally(ctx, stems); err != nil {
			return nil, err
		}
		stems = positions(merge(halves[0], halves[1]), sample.BinHz, step >= broadSteps)
	}
	Debug = sample.evidence(halves)
	if !(Debug > gate) {
		return nil, nil
	}
	return stems, nil
}

func (s Sample) bins() int   { return s.Masks[0].Rows }
func (s Sample) frames() int { return s.Masks[0].Cols }

// stretch calls use with each frame of the i-th stretch, and its masks.
func (s Sample) stretch(i int, use func(f *frame, masks [][]float32)) {
	bins := s.bins()
	f, masks := newFrame(bins), make([][]float32, len(s.Masks))
	for t := i * s.frames() / stretches; t < (i+1)*s.frames()/stretches; t++ {
		f.set(s.Left[t*bins:][:bins], s.Right[t*bins:][:bins])
		for stem, m := range s.Masks {
			masks[stem] = m.Col(t)
		}
		use(&f, masks)
	}
}

// tally returns each stem's directions over the even stretches and over the odd ones.
func (s Sample) tally(ctx context.Context, stems []Position) (halves [2][]tally, err error) {
	spreads := vectors(len(stems), s.bins())
	for stem, r := range stems {
		gap(spreads[stem], r, r)
	}
	var tallies [stretches][]tally
	err = parallel.For(stretches, func(i int) error {
		tallies[i] = newTallies(len(stems), s.bins())
		owners := vectors(len(stems), s.bins())
		s.stretch(i, func(f *frame, masks [][]float32) {
			// Bayes' rule for a bin that one stem has to itself.
			for stem, owner := range owners {
				gap(f.scratch, stems[stem], f.direction)
				kernel.Mul(f.scratch, f.scratch, f.scratch)
				kernel.Mul(owner, masks[stem], spreads[stem])
				kernel.Div(owner, owner, f.scratch)
			}
			normalise(owners, f.scratch)
			// A bin counts by its magnitude, and only if its owner is all but certain.
			kernel.Sqrt(f.scratch, f.power)
			for stem, weight := range owners {
				kernel.MaxConst(weight, weight, 1e-3)
				kernel.Pow(weight, weight, float32(purity))
				kernel.Mul(weight, weight, f.scratch)
				if mode > 0 {
					g := f.x[0].re
					gap(g, stems[stem], f.direction)
					kernel.Pow(g, g, float32(-mode))
					kernel.Mul(weight, weight, g)
				}
				tallies[i][stem].add(weight, f.direction)
			}
		})
		return ctx.Err()
	})
	for half := range halves {
		halves[half] = merge(tallies[half], tallies[half+2], tallies[half+4], tallies[half+6])
	}
	return halves, err
}

// evidence returns how much better the stems' positions explain the directions
// of the mix than one position for all does, in nats a bin. Each half of the
// sample is explained by the positions from the other.
func (s Sample) evidence(halves [2][]tally) float64 {
	var apart, together [2][]Position
	for half, tallies := range halves {
		apart[1-half] = positions(tallies, s.BinHz, true)
		together[1-half] = positions([]tally{total(tallies)}, s.BinHz, true)
	}
	var gains, weights [stretches]float64
	_ = parallel.For(stretches, func(i int) error { // the body cannot fail
		blend, v := newPosition(s.bins()), vectors(3, s.bins())
		s.stretch(i, func(f *frame, masks [][]float32) {
			ratio, base, weight := v[0], v[1], v[2]
			blend.blend(masks, apart[i%2])
			f.likelihood(ratio, blend)
			f.likelihood(base, together[i%2][0])
			kernel.Div(ratio, ratio, base)
			kernel.Log(ratio, ratio)
			kernel.Sqrt(weight, f.power)
			gains[i] += kernel.Dot64(weight, ratio)
			weights[i] += kernel.Sum64(weight)
		})
		return nil
	})
	return floats.Sum(gains[:]) / floats.Sum(weights[:])
}

// likelihood sets dst to that of the frame's directions for a mix in position p.
func (f *frame) likelihood(dst []float32, p Position) {
	gap(dst, p, p)
	gap(f.scratch, p, f.direction)
	kernel.Div(dst, dst, f.scratch)
	kernel.Div(dst, dst, f.scratch)
}
