package nn

import (
	"slices"

	"separate/internal/kernel"
	"separate/matrix"
)

// A recurrence is an LSTM in each direction of time. It follows each row by itself.
type recurrence struct {
	forwards, backwards lstm
	merge               Layer
}

// An lstm has an input, a forget, a cell and an output gate, in this order. Their weights are scaled so that
// 1 + exp of their sum is 1/sigmoid, and for the cell 2/(1 + tanh).
type lstm [4]struct {
	ofInput Layer
	ofState *matrix.Matrix
}

func (r *Reader) recurrence() *recurrence { return &recurrence{r.lstm(), r.lstm(), r.Layer()} }

func (r *Reader) lstm() (l lstm) {
	ofInput, ofState := r.Layer(), r.Layer()
	width := ofState.Weights.Cols
	kernel.Add(ofInput.Bias, ofInput.Bias, ofState.Bias)
	for i, scale := range [4]float32{-1, -1, -2, -1} {
		gate, rows := &l[i], matrix.Range(i*width, (i+1)*width)
		gate.ofInput, gate.ofState = Layer{ofInput.Weights.PickRows(rows), matrix.Pick(ofInput.Bias, rows)}, ofState.Weights.PickRows(rows)
		for _, values := range [][]float32{gate.ofInput.Weights.Data, gate.ofInput.Bias, gate.ofState.Data} {
			kernel.Scale(values, values, scale)
		}
	}
	return l
}

// hear adds to each of so many frames what it makes of them all. A nil recurrence adds nothing.
func (r *recurrence) hear(frames int, frame func(t int) []float32) {
	if r == nil {
		return
	}
	channels := r.merge.Weights.Rows
	rows := len(frame(0)) / channels
	x := newOutput(frames, rows, channels)
	defer x.Free()
	for t := range frames {
		copy(x.Frame(t), frame(t))
		Standardise(&matrix.Matrix{Rows: channels, Cols: rows, Data: x.Frame(t)})
	}
	order, bias := matrix.Range(0, frames), slices.Repeat(r.merge.Bias, rows)
	for direction, l := range []lstm{r.forwards, r.backwards} {
		merge := kernel.Columns(r.merge.Weights.Data[direction*channels*channels/2:], channels)
		l.run(x, order, func(t int, state kernel.Block) {
			kernel.Product(kernel.Columns(frame(t), channels), merge, state, channels, channels/2, rows, true)
		})
		slices.Reverse(order)
	}
	for t := range frames {
		kernel.Add(frame(t), frame(t), bias)
	}
}

// run calls use with the state after each frame of x, in some order.
func (l lstm) run(x *Tensor, order []int, use func(t int, state kernel.Block)) {
	width, rows := l[0].ofState.Rows, x.Rows
	var now, biases [4][]float32
	for i, gate := range l {
		now[i], biases[i] = make([]float32, width*rows), slices.Repeat(gate.ofInput.Bias, rows)
	}
	state, memory, twos := make([]float32, width*rows), make([]float32, width*rows), slices.Repeat([]float32{2}, width*rows)
	// gatedTanh turns 2/(1 + tanh) into tanh, times a gate.
	gatedTanh := func(v, gate []float32) {
		kernel.Div(v, twos, v)
		kernel.AddConst(v, v, -1)
		kernel.Div(v, v, gate)
	}
	for _, t := range order {
		for i, gate := range l {
			sum := kernel.Columns(now[i], width)
			copy(sum.Data, biases[i])
			kernel.Product(sum, kernel.Columns(gate.ofInput.Weights.Data, width), kernel.Columns(x.Frame(t), x.Channels), width, x.Channels, rows, true)
			kernel.Product(sum, kernel.Columns(gate.ofState.Data, width), kernel.Columns(state, width), width, width, rows, true)
			onePlusExp(now[i])
		}
		input, forget, cell, output := now[0], now[1], now[2], now[3]
		gatedTanh(cell, input)
		kernel.Div(memory, memory, forget)
		kernel.Add(memory, memory, cell)
		kernel.Scale(state, memory, -2)
		onePlusExp(state)
		gatedTanh(state, output)
		use(t, kernel.Columns(state, width))
	}
}

func onePlusExp(v []float32) {
	kernel.MinConst(v, v, 30) // beyond that, quotients would become denormal and slow
	kernel.Exp(v, v)
	kernel.AddConst(v, v, 1)
}
