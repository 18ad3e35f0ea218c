// Package sorter says of each pair of notes in a scene how likely it is that one
// instrument plays both, and how many instruments there are. It is a small
// transformer over the notes, whose attention is steered by the pairs' features.
// tools/train/learn/sorter_network.py defines and trains the same steps.
package sorter

import (
	_ "embed"
	"math"
	"sync"

	"separate/internal/kernel"
	"separate/internal/nn"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/matrix"
)

const (
	heads, rounds, blocks = 4, 3, 2
	sharpness             = 0.25 // scales every product of two notes' vectors

	// MostStems is the highest number of instruments that the network can be told, or can count.
	MostStems = 6
)

type (
	block struct{ attend, merge, up, down nn.Layer }
	round struct {
		blocks          [blocks]block
		compare, recall nn.Layer
	}
	network struct {
		pair, steer, up, down nn.Layer
		rounds                [rounds]round
		countUp, countDown    nn.Layer
	}
)

//go:embed weights.bin
var weights []byte

var trained = sync.OnceValue(func() *network {
	r := nn.Reader(weights)
	n := &network{pair: r.Layer(), steer: r.Layer(), up: r.Layer(), down: r.Layer()}
	for i := range n.rounds {
		for j := range blocks {
			n.rounds[i].blocks[j] = block{r.Layer(), r.Layer(), r.Layer(), r.Layer()}
		}
		n.rounds[i].compare, n.rounds[i].recall = r.Layer(), r.Layer()
	}
	n.countUp, n.countDown = r.Layer(), r.Layer()
	return n
})

// An Opinion is what the network makes of a scene.
type Opinion struct {
	Same  *matrix.Matrix // notes × notes: the probability that one instrument plays both
	Count []float32      // the log odds of 1 to MostStems instruments
}

// Ask shows the network a scene with so many instruments, or 0 for an unknown number.
func Ask(s notes.Scene, stems int) Opinion {
	n, notes := trained(), s.Notes.Cols
	share, told := make([]float32, notes), make([]float32, MostStems+1)
	kernel.Axpy(1/float32(notes), s.Weight, share)
	told[min(stems, MostStems)] = 1

	around, steers := n.readPairs(s, share)
	x := n.down.Apply(rectify(n.up.Apply(matrix.Below(s.Notes, around, repeated(told, notes)))))
	var same *matrix.Matrix
	for i, r := range n.rounds {
		steer := steers.Slice(i*(heads+1), (i+1)*(heads+1))
		for _, b := range r.blocks {
			b.update(x, steer, share)
		}
		same = r.conclude(x, steer.Col(heads), share)
	}
	summary := matrix.Product(rectify(n.countUp.Apply(normal(x))), column(share))
	return Opinion{same, n.countDown.Apply(summary).Data}
}

// readPairs returns each note's mean relation to the others, and, for each round,
// a column of notes² biases for each head and one for the opinion.
func (n *network) readPairs(s notes.Scene, share []float32) (around, steers *matrix.Matrix) {
	notes := s.Notes.Cols
	steer := n.steer.Weights.Transposed()
	around, steers = matrix.New(s.Pairs.Rows, notes), matrix.New(notes*notes, steer.Cols)
	const run = 32 // notes for one worker at a time
	_ = parallel.Runs(notes, run, func(from, to int) error {
		hidden, steered := matrix.New(steer.Rows, notes), matrix.New(notes, steer.Cols)
		for a := from; a < to; a++ {
			pairs := s.Pairs.Slice(a*notes, (a+1)*notes)
			kernel.Scale(around.Col(a), matrix.Product(pairs, column(share)).Data, 8)
			matrix.ProductTAInto(steered, rectify(n.pair.ApplyInto(hidden, pairs)), steer)
			for i, b := range n.steer.Bias {
				kernel.AddConst(steers.Col(i)[a*notes:][:notes], steered.Col(i), b)
			}
		}
		return nil
	})
	return around, steers
}

// update lets each note, a column of x, attend to the others and then think.
func (b block) update(x, steer *matrix.Matrix, share []float32) {
	parts, size := b.attend.Apply(normal(x)), x.Rows/heads
	heard := make([]*matrix.Matrix, heads)
	parallel.Each(heads, func(h int) {
		query, key, value := rows(parts, h*size, size), rows(parts, x.Rows+h*size, size), rows(parts, 2*x.Rows+h*size, size)
		kernel.Scale(query.Data, query.Data, sharpness)
		attention := matrix.ProductTA(key, query)
		kernel.Add(attention.Data, attention.Data, steer.Col(h))
		heard[h] = average(value, attention, share)
	})
	kernel.Axpy(1, b.merge.Apply(matrix.Below(heard...)).Data, x.Data)
	kernel.Axpy(1, b.down.Apply(rectify(b.up.Apply(normal(x)))).Data, x.Data)
}

// average returns, for each column of logits, the mean of the values under share·exp(logits).
func average(values, logits *matrix.Matrix, share []float32) *matrix.Matrix {
	totals := make([]float32, logits.Cols)
	for j := range logits.Cols {
		column := logits.Col(j)
		kernel.AddConst(column, column, -kernel.Largest(column))
		kernel.Exp(column, column)
		kernel.Mul(column, column, share)
		totals[j] = kernel.Sum(column)
	}
	return divided(matrix.Product(values, logits), totals)
}

// divided divides each column of x, in place.
func divided(x *matrix.Matrix, by []float32) *matrix.Matrix {
	for j, d := range by {
		kernel.Scale(x.Col(j), x.Col(j), 1/d)
	}
	return x
}

// conclude returns the round's opinion, and tells each note of its likely fellows.
func (r round) conclude(x *matrix.Matrix, direct, share []float32) *matrix.Matrix {
	notes, y := x.Cols, normal(x)
	sides := r.compare.Apply(y)
	odds := matrix.ProductTA(rows(sides, x.Rows/2, x.Rows/2), rows(sides, 0, x.Rows/2))
	kernel.Axpy(1/sharpness, direct, odds.Data)
	same := matrix.New(notes, notes)
	kernel.Axpy(-sharpness/2, odds.Data, same.Data)
	kernel.Axpy(-sharpness/2, odds.Transposed().Data, same.Data)
	kernel.Exp(same.Data, same.Data)
	for i, v := range same.Data {
		same.Data[i] = 1 / (1 + min(v, math.MaxInt32))
	}

	fellows, sizes, floored := same.Clone(), matrix.New(1, notes), make([]float32, notes)
	for j := range notes {
		size := kernel.Dot(same.Col(j), share)
		kernel.Mul(fellows.Col(j), fellows.Col(j), share)
		sizes.Data[j], floored[j] = 4*size, size+1e-3
	}
	heard := matrix.Below(divided(matrix.Product(y, fellows), floored), repeated(matrix.Product(y, column(share)).Data, notes), sizes)
	kernel.Axpy(1, r.recall.Apply(heard).Data, x.Data)
	return same
}
