package stereo

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/matrix"
)

const (
	// broadSteps fit one pan and delay to each stem, and fineSteps then let
	// them vary with frequency.
	broadSteps, fineSteps = 3, 3
	// Under a reliability of useless, position is not used. From there to
	// reliable, the stems' positions part from their common one.
	useless, reliable = 0.17, 0.35
	// stretches is the number of parts into which a sample is cut. The even ones
	// are one half of it, and the odd ones the other.
	stretches = 8
)

// A Sample is some frames of a two-channel mix, in the order of time.
type Sample struct {
	Left, Right []complex64      // bins × frames, one frame after another
	Masks       []*matrix.Matrix // of each stem, bins × frames
	BinHz       float64          // from one bin to the next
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
	var scales []scale
	for step := range broadSteps + fineSteps {
		if step == broadSteps {
			scales = fineScales
		}
		var err error
		if halves, err = sample.tally(ctx, stems); err != nil {
			return nil, err
		}
		stems = positions(merge(halves[:]...), sample.BinHz, scales)
	}
	reliability := sample.reliability(halves)
	if !(reliability > useless) {
		return nil, nil
	}
	together := sample.common(merge(halves[:]...))
	for _, p := range stems {
		p.approach(together, float32(max(reliable-reliability, 0)/(reliable-useless)))
	}
	return stems, nil
}

func (s Sample) bins() int   { return s.Masks[0].Rows }
func (s Sample) frames() int { return s.Masks[0].Cols }

// common returns the one position that fits all the stems.
func (s Sample) common(stems []tally) Position {
	return positions([]tally{total(stems)}, s.BinHz, fineScales)[0]
}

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

// tally returns the directions of each stem's bins in each half of the sample.
func (s Sample) tally(ctx context.Context, stems []Position) (halves [2][]tally, err error) {
	spreads := vectors(len(stems), s.bins())
	for stem, r := range stems {
		gap(spreads[stem], r, r)
	}
	var tallies [2][stretches / 2][]tally
	err = parallel.For(stretches, func(i int) error {
		own, weights, misses := newTallies(len(stems), s.bins()), vectors(len(stems), s.bins()), vectors(len(stems), s.bins())
		s.stretch(i, func(f *frame, masks [][]float32) {
			// Bayes' rule, with the mask as the prior, gives each stem's claim to a bin.
			for stem, claim := range weights {
				gap(misses[stem], stems[stem], f.direction)
				kernel.Mul(f.scratch, misses[stem], misses[stem])
				kernel.Mul(claim, masks[stem], spreads[stem])
				kernel.Div(claim, claim, f.scratch)
			}
			normalise(weights, f.scratch)
			// A bin counts by its magnitude over its distance from the position, which
			// makes the average a median: bins of several sounds pull it less.
			for stem, weight := range weights {
				kernel.Div(f.scratch, f.power, misses[stem])
				kernel.Sqrt(f.scratch, f.scratch)
				kernel.Mul(weight, weight, f.scratch)
				own[stem].add(weight, f.direction)
			}
		})
		tallies[i%2][i/2] = own
		return ctx.Err()
	})
	if err != nil {
		return halves, err
	}
	return [2][]tally{merge(tallies[0][:]...), merge(tallies[1][:]...)}, nil
}

// reliability returns the correlation, over the bins by their magnitudes,
// between the directions that the masks and positions predict and those that
// the mix has. Both are taken from the stems' common position, and each half of
// the sample is predicted by positions from the other.
func (s Sample) reliability(halves [2][]tally) float64 {
	var both, predicted, observed, weights [stretches]float64
	for half, tallies := range halves {
		stems, together := positions(tallies, s.BinHz, fineScales), s.common(tallies)
		parallel.Each(stretches/2, func(j int) {
			i, blend, weight := 2*j+1-half, newPosition(s.bins()), make([]float32, s.bins())
			s.stretch(i, func(f *frame, masks [][]float32) {
				blend.blend(masks, stems)
				kernel.Sqrt(weight, f.power)
				weights[i] += kernel.Sum64(weight)
				for axis, p := range blend {
					d := f.direction[axis]
					kernel.Sub(p, p, together[axis])
					kernel.Sub(d, d, together[axis])
					kernel.Mul(f.scratch, weight, p)
					both[i] += kernel.Dot64(f.scratch, d)
					predicted[i] += kernel.Dot64(f.scratch, p)
					kernel.Mul(f.scratch, weight, d)
					observed[i] += kernel.Dot64(f.scratch, d)
				}
			})
		})
	}
	// Directions that differ by less than this are one, and correlate by rounding alone.
	least := 1e-4 * floats.Sum(weights[:])
	return floats.Sum(both[:]) / math.Sqrt((floats.Sum(predicted[:])+least)*(floats.Sum(observed[:])+least))
}
