package metric

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"separate/internal/parallel"
)

// products are the inner products from which every score follows. Among the
// stems, the mix comes last.
type products struct {
	channels    int
	truth, stem []float64    // energies
	cross       [][]float64  // [true stem][stem]
	lagged      correlations // nil past MaxSignals
}

// stretches is the most parts of the recordings that are measured side by side.
const stretches = 8

// measure reads the recordings once. Only BSS Eval needs the lagged products.
func measure(ctx context.Context, truths, stems []Stem, mix *Stem, lagged bool) (*products, error) {
	blocks := (truths[0].Len() + block - 1) / block
	parts := make([]*products, min(1+blocks/100, stretches))
	err := parallel.For(len(parts), func(i int) (err error) {
		edge := func(i int) int64 { return blocks * int64(i) / int64(len(parts)) * block }
		parts[i], err = measureStretch(ctx, truths, stems, mix, lagged, edge(i), edge(i+1))
		return err
	})
	if err != nil {
		return nil, err
	}
	p := parts[0]
	for _, part := range parts[1:] {
		floats.Add(p.truth, part.truth)
		floats.Add(p.stem, part.stem)
		addGrid(p.cross, part.cross)
		for i := range p.lagged {
			addGrid(p.lagged[i], part.lagged[i])
		}
	}
	if i := slices.Index(p.truth, 0); i >= 0 {
		return nil, fmt.Errorf("%s is silent, so nothing can be scored against it; leave it out", truths[i].Name)
	}
	return p, nil
}

// measureStretch takes in the blocks that begin at the samples from up to to.
func measureStretch(ctx context.Context, truths, stems []Stem, mix *Stem, lagged bool, from, to int64) (p *products, err error) {
	n, m, channels := len(truths), len(stems), truths[0].Format().Channels
	p = &products{channels: channels, truth: make([]float64, n), stem: make([]float64, m+1), cross: grid[float64](n, m+1)}
	var c *correlator
	if lagged {
		c, err = newCorrelator(n*channels, m*channels)
	}
	sources := slices.Concat(truths, stems)
	if mix != nil {
		sources = append(sources, *mix)
	}
	signals := grid[float64]((n+m+1)*channels, window) // a channel a row: true stems, stems, the mix
	raw := make([]float32, window*channels)
	for at := from; at < to && err == nil; at += block {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, source := range sources {
			if err := readWindow(signals[i*channels:(i+1)*channels], source, at, raw); err != nil {
				return nil, err
			}
		}
		if mix == nil {
			sumInto(signals[(n+m)*channels:], signals[:n*channels])
		}
		p.add(signals[:n*channels], signals[n*channels:])
		if c != nil {
			err = c.add(signals[:(n+m)*channels])
		}
	}
	if c != nil && err == nil {
		p.lagged, err = c.finish()
	}
	return p, err
}

// readWindow fills a row for each channel with the samples from at on, and with
// zeros past the end.
func readWindow(rows [][]float64, s Stem, at int64, raw []float32) error {
	n := int(min(int64(len(rows[0])), s.Len()-at))
	if err := s.ReadAt(raw[:n*len(rows)], at); err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	for c, row := range rows {
		for t := range n {
			row[t] = float64(raw[t*len(rows)+c])
		}
		clear(row[n:])
		if sum := floats.Sum(row); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return fmt.Errorf("%s has samples that are not finite numbers; export it again", s.Name)
		}
	}
	return nil
}

// sumInto adds up the stems, channel by channel.
func sumInto(mix, stems [][]float64) {
	for _, row := range mix {
		clear(row)
	}
	for i, row := range stems {
		floats.Add(mix[i%len(mix)], row)
	}
}

// add takes in the block at the start of each window.
func (p *products) add(truths, stems [][]float64) {
	dot := func(a [][]float64, i int, b [][]float64, j int) (sum float64) {
		for c := range p.channels {
			sum += floats.Dot(a[i*p.channels+c][:block], b[j*p.channels+c][:block])
		}
		return sum
	}
	for j := range p.stem {
		p.stem[j] += dot(stems, j, stems, j)
	}
	for i := range p.truth {
		p.truth[i] += dot(truths, i, truths, i)
		for j := range p.stem {
			p.cross[i][j] += dot(truths, i, stems, j)
		}
	}
}

func grid[T any](rows, cols int) [][]T {
	g := make([][]T, rows)
	for i := range g {
		g[i] = make([]T, cols)
	}
	return g
}
