package metric

import (
	"context"
	"slices"

	"separate/matrix"
)

// Mixtures returns the places of those true stems that are no stems at all, but
// sums of two or more of the others at any levels. None may be silent.
func Mixtures(ctx context.Context, truths []Stem) (mixtures []int, _ error) {
	const mostLeft = 0.1 // of a mixture's energy, after lossy coding or mastering
	if err := checkShapes(truths, truths, nil); err != nil || len(truths) < 3 {
		return nil, err
	}
	p, err := measure(ctx, truths, truths, nil, false)
	if err != nil {
		return nil, err
	}
	// The clearest case goes first, as a loud stem is also near the mixtures that hold it.
	for stems := matrix.Range(0, len(truths)); ; {
		clearest, least := -1, mostLeft
		for at, i := range stems {
			if left, parts := p.asSum(i, stems); parts >= 2 && left < least {
				clearest, least = at, left
			}
		}
		if clearest < 0 {
			slices.Sort(mixtures)
			return mixtures, nil
		}
		mixtures = append(mixtures, stems[clearest])
		stems = slices.Delete(stems, clearest, clearest+1)
	}
}

// asSum fits true stem i with the others among some, at levels of 0 or more. It returns
// the share of its energy that is left over, and how many of them it holds.
func (p *products) asSum(i int, among []int) (left float64, parts int) {
	const sweeps, leastPart = 50, 1e-4
	levels := make([]float64, len(p.truth))
	overlap := slices.Clone(p.cross[i]) // of what is left with each true stem
	left = p.truth[i]
	for range sweeps {
		for _, j := range among {
			if j == i {
				continue
			}
			step := max(overlap[j]/p.truth[j], -levels[j])
			levels[j] += step
			left -= step * (2*overlap[j] - step*p.truth[j])
			for _, k := range among {
				overlap[k] -= step * p.cross[j][k]
			}
		}
	}
	for j, level := range levels {
		if level*level*p.truth[j] > leastPart*p.truth[i] {
			parts++
		}
	}
	return left / p.truth[i], parts
}
