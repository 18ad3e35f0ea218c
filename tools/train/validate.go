package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"separate"
	"separate/internal/kernel"
	"separate/sound"
)

// A trial scores the product on the i-th piece, and returns figures by name.
type trial func(ctx context.Context, d dice, parts []part, i int) (map[string]float64, error)

var trials = map[string]trial{"blind": blind, "examples": byExample, "count": count, "long": long}

// validate runs a trial on every piece in music, and prints the mean of each figure.
func validate(ctx context.Context, run trial, music string) error {
	pieces, err := piecesIn(music)
	if err != nil {
		return err
	}
	all := map[string][]float64{}
	for i, folder := range pieces {
		parts, err := readPiece(ctx, folder)
		if err != nil {
			return err
		}
		figures, err := run(ctx, dice{rand.New(rand.NewPCG(uint64(i), 2))}, parts, i)
		if err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(folder), err)
		}
		for name, figure := range figures {
			all[name] = append(all[name], figure)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fmt.Printf("%-28s %6.2f  (%d)\n", name, stat.Mean(all[name], nil), len(all[name]))
	}
	return nil
}

// blind gives the gain in dB on the first 12 seconds.
func blind(ctx context.Context, d dice, parts []part, i int) (map[string]float64, error) {
	s, err := newSession(d, parts, 2+i%3, 1+i%4/3)
	if err != nil || len(s.stems) < 2 {
		return nil, err
	}
	truth := spans(s.stems, 0, 0.6)
	stems, err := split(ctx, s.mix(truth), separate.Options{Stems: len(truth)})
	if err != nil {
		return nil, err
	}
	if s.format.Channels == 2 {
		s.family = "stereo"
	}
	gain := bestGain(truth, stems)
	return map[string]float64{s.family + ", dB": gain, "all, dB": gain}, nil
}

// byExample gives the gain in dB on the first 11 seconds, with the last 8 as examples.
func byExample(ctx context.Context, d dice, parts []part, i int) (map[string]float64, error) {
	s, err := newSession(d, parts, 2+i%3, 1)
	if err != nil || len(s.stems) < 2 {
		return nil, err
	}
	var o separate.Options
	for stem, example := range spans(s.stems, 0.6, 1) {
		if rms(example.Samples) < 0.005 {
			return nil, nil
		}
		o.Examples = append(o.Examples, separate.Example{Name: strconv.Itoa(stem), Source: example})
	}
	truth := spans(s.stems, 0, 0.55)
	stems, err := split(ctx, s.mix(truth), o)
	if err != nil {
		return nil, err
	}
	gain := stat.Mean(diagonal(gains(truth, stems), nil), nil)
	return map[string]float64{s.family + ", dB": gain, "all, dB": gain}, nil
}

// count gives, for each number of instruments from 1 to 5, how often it is estimated rightly.
func count(ctx context.Context, d dice, parts []part, _ int) (map[string]float64, error) {
	figures := map[string]float64{}
	for want := 1; want <= 5; want++ {
		s, err := newSession(d, parts, want, 1)
		if err != nil {
			return nil, err
		}
		if len(s.stems) != want || s.family == "lead" || want < 5 && d.chance(0.7) {
			continue // few pieces have five instruments
		}
		model, err := separate.Learn(ctx, s.mix(spans(s.stems, 0, 0.75)), separate.Options{})
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("%d instruments, %% right", want)
		if figures[name] = 0; len(model.Names) == want {
			figures[name] = 100
		}
	}
	return figures, nil
}

// long lets instruments enter and leave. It gives the gain of the whole piece with one pairing of stems,
// the gain of its 15-second excerpts separated one by one, and how often, in an excerpt
// where an instrument plays, its own stem is the one that holds most of it.
func long(ctx context.Context, d dice, parts []part, i int) (map[string]float64, error) {
	s, err := newSession(d, parts, 3+i%2, 1)
	if err != nil || len(s.stems) < 2 {
		return nil, err
	}
	length := int(s.stems[0].Len())
	rest(s.stems[0], 0, int(d.between(0.3, 0.85)*float64(length)))
	rest(s.stems[1], int(d.between(0.5, 0.8)*float64(length)), length)
	stems, err := split(ctx, s.mix(s.stems), separate.Options{Stems: len(s.stems)})
	if err != nil {
		return nil, err
	}
	order := bestOrder(gains(s.stems, stems))
	var kept, whole, apart []float64
	const excerpts = 12
	for e := range excerpts {
		from, to := float64(e)/excerpts, float64(e+1)/excerpts
		heard := spans(stems, from, to)
		var truth, own []*sound.Buffer
		for stem, t := range spans(s.stems, from, to) {
			if rms(t.Samples) > 0.015 {
				truth, own = append(truth, t), append(own, heard[order[stem]])
				kept = append(kept, 0)
				if holder(t, heard) == order[stem] {
					kept[len(kept)-1] = 100
				}
			}
		}
		if len(truth) > 1 && e%3 == 1 {
			alone, err := split(ctx, s.mix(truth), separate.Options{Stems: len(truth)})
			if err != nil {
				return nil, err
			}
			whole, apart = append(whole, stat.Mean(diagonal(gains(truth, own), nil), nil)), append(apart, bestGain(truth, alone))
		}
	}
	return map[string]float64{
		"whole piece, dB": bestGain(s.stems, stems), "in its own stem, %": stat.Mean(kept, nil),
		"excerpts of the whole, dB": stat.Mean(whole, nil), "excerpts one by one, dB": stat.Mean(apart, nil),
	}, nil
}

// spans returns the same part of each recording, between two fractions of its length.
func spans(recordings []*sound.Buffer, from, to float64) (parts []*sound.Buffer) {
	for _, r := range recordings {
		at := func(x float64) int { return int(x*float64(r.Len())) * r.Format().Channels }
		parts = append(parts, sound.NewBuffer(r.Format(), r.Samples[at(from):at(to)]))
	}
	return parts
}

func split(ctx context.Context, mix *sound.Buffer, o separate.Options) ([]*sound.Buffer, error) {
	o.STFT = window
	model, err := separate.Learn(ctx, mix, o)
	if err != nil {
		return nil, err
	}
	stems, writers := make([]*sound.Buffer, len(model.Names)), make([]sound.Writer, len(model.Names))
	for i := range stems {
		stems[i] = sound.NewBuffer(mix.Format(), nil)
		writers[i] = stems[i]
	}
	return stems, model.Render(ctx, mix, writers)
}

// holder returns the stem that holds most of a true stem.
func holder(truth *sound.Buffer, stems []*sound.Buffer) int {
	var held []float64
	for _, s := range stems {
		held = append(held, kernel.Dot64(truth.Samples, s.Samples))
	}
	return slices.Index(held, slices.Max(held))
}

// gains returns each stem's SI-SDR against each true stem, less that of their sum, held between -10 and 30 dB.
func gains(truth, stems []*sound.Buffer) [][]float64 {
	mix := make([]float32, len(truth[0].Samples))
	for _, t := range truth {
		kernel.Add(mix, mix, t.Samples)
	}
	table := make([][]float64, len(truth))
	for i, t := range truth {
		sisdr := func(x []float32) float64 {
			target := math.Pow(kernel.Dot64(x, t.Samples), 2)/(kernel.Dot64(t.Samples, t.Samples)+1e-20) + 1e-20
			return 10 * math.Log10(target/max(kernel.Dot64(x, x)-target, 1e-10))
		}
		for _, s := range stems {
			table[i] = append(table[i], max(-10, min(30, sisdr(s.Samples)-sisdr(mix))))
		}
	}
	return table
}

// diagonal returns the gain of stem order[i], or else stem i, for each true stem i.
func diagonal(table [][]float64, order []int) (picked []float64) {
	for i, row := range table {
		if order != nil {
			i = order[i]
		}
		picked = append(picked, row[i])
	}
	return picked
}

func bestOrder(table [][]float64) []int {
	return slices.MaxFunc(combin.Permutations(len(table), len(table)), func(a, b []int) int {
		return int(math.Copysign(1, stat.Mean(diagonal(table, a), nil)-stat.Mean(diagonal(table, b), nil)))
	})
}

func bestGain(truth, stems []*sound.Buffer) float64 {
	table := gains(truth, stems)
	return stat.Mean(diagonal(table, bestOrder(table)), nil)
}
