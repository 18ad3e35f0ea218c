package metric

import (
	"context"
	"math"

	"separate/sound"
)

const (
	// Ceiling bounds every ratio, in dB, above and below. It stands for a
	// perfect stem, and its negative for a silent one.
	Ceiling = 100
	// MaxStems is the most stems that are scored.
	MaxStems = 256
	// MaxSignals is the most stems times channels for which BSS Eval is
	// computed. Its time grows with their cube.
	MaxSignals = 32
)

// A Stem is a recording, with the name by which errors call it.
type Stem struct {
	Name string
	sound.Source
}

// Scores compare a stem with a true stem, in dB. Higher is better.
type Scores struct {
	SISDR         float64
	Gain          float64 // SISDR less that of the mix: 0 is no better than not separating
	SDR, SIR, SAR float64 // NaN past MaxSignals
}

// A Table holds at [i][j] the scores of stem j against true stem i.
type Table [][]Scores

// Compare scores every stem against every true stem. They must agree in
// rate, channels and length. A nil mix is the sum of the true stems.
func Compare(ctx context.Context, truths, stems []Stem, mix *Stem) (Table, error) {
	if err := checkShapes(truths, stems, mix); err != nil {
		return nil, err
	}
	p, err := measure(ctx, truths, stems, mix, max(len(truths), len(stems))*truths[0].Format().Channels <= MaxSignals)
	if err != nil {
		return nil, err
	}
	table := make(Table, len(truths))
	for i := range table {
		table[i] = make([]Scores, len(stems))
		for j := range stems {
			score := p.siSDR(i, j)
			table[i][j] = Scores{score, score - p.siSDR(i, len(stems)), math.NaN(), math.NaN(), math.NaN()}
		}
	}
	if p.lagged == nil {
		return table, nil
	}
	return table, p.addBSS(ctx, table)
}

// siSDR scores stem j, or the mix if j is past the stems, against true stem i.
func (p *products) siSDR(i, j int) float64 {
	return siSDR(p.truth[i], p.cross[i][j], p.stem[j])
}

// siSDR takes the energies of a true stem and of a stem, and between them their product.
func siSDR(truth, cross, stem float64) float64 {
	target := cross * cross / truth
	return decibels(target, stem-target)
}

// addBSS fills in SDR, SIR and SAR. The projections are orthogonal and nested,
// so each difference of signals has the difference of their energies.
func (p *products) addBSS(ctx context.Context, table Table) error {
	channels := p.channels
	all, err := p.lagged.project(ctx, 0, len(table)*channels)
	if err != nil {
		return err
	}
	for i, row := range table {
		own, err := p.lagged.project(ctx, i*channels, (i+1)*channels)
		if err != nil {
			return err
		}
		for j := range row {
			var target, explained float64
			for c := j * channels; c < (j+1)*channels; c++ {
				target, explained = target+own[c], explained+all[c]
			}
			row[j].SDR = decibels(target, p.stem[j]-target)
			if channels > 1 {
				row[j].SDR = decibels(p.truth[i], p.stem[j]-2*p.cross[i][j]+p.truth[i])
			}
			row[j].SIR = decibels(target, explained-target)
			row[j].SAR = decibels(explained, p.stem[j]-explained)
		}
	}
	return nil
}

// decibels returns a ratio of energies, which rounding may have taken below 0.
func decibels(signal, noise float64) float64 {
	if signal <= 0 {
		return -Ceiling
	}
	return min(max(10*math.Log10(signal/max(noise, 0)), -Ceiling), Ceiling)
}

// Mean returns the mean of each score.
func Mean(scores []Scores) (mean Scores) {
	n := float64(len(scores))
	for _, s := range scores {
		mean = Scores{mean.SISDR + s.SISDR/n, mean.Gain + s.Gain/n, mean.SDR + s.SDR/n, mean.SIR + s.SIR/n, mean.SAR + s.SAR/n}
	}
	return mean
}
