package nn

import (
	"separate/internal/kernel"
	"separate/matrix"
)

// A fastConv is a convolution over three frames that makes four frames at a time, with six products
// where twelve would be plain. It is Winograd's F(4, 3) along time: Aᵀ(Gw ⊙ Bᵀx).
type fastConv struct{ conv }

const tileFrames, tileTaps = 4, 6

// The transforms of the input, of the weights and of the output. Each line is a column.
var (
	winogradB = &matrix.Matrix{Rows: tileTaps, Cols: tileTaps, Data: []float32{
		4, 0, -5, 0, 1, 0,
		0, -4, -4, 1, 1, 0,
		0, 4, -4, -1, 1, 0,
		0, -2, -1, 2, 1, 0,
		0, 2, -1, -2, 1, 0,
		0, 4, 0, -5, 0, 1,
	}}
	winogradG = &matrix.Matrix{Rows: 3, Cols: tileTaps, Data: []float32{
		1. / 4, 0, 0,
		-1. / 6, -1. / 6, -1. / 6,
		-1. / 6, 1. / 6, -1. / 6,
		1. / 24, 1. / 12, 1. / 6,
		1. / 24, -1. / 12, 1. / 6,
		0, 0, 1,
	}}
	winogradA = &matrix.Matrix{Rows: tileTaps, Cols: tileFrames, Data: []float32{
		1, 1, 1, 1, 1, 0,
		0, 1, -1, 2, -2, 0,
		0, 1, 1, 4, 4, 0,
		0, 1, -1, 8, -8, 1,
	}}
)

// biasTap is the one that goes into every frame of the output as it is.
const biasTap = 1

func (r *Reader) fastConv(rows span, outputRows int) fastConv {
	c := r.conv(span{3, 1}, rows, outputRows)
	taps := matrix.Product(&matrix.Matrix{Rows: len(c.weights.Data) / 3, Cols: 3, Data: c.weights.Data}, winogradG)
	c.weights, c.frames.size = &matrix.Matrix{Rows: c.weights.Rows, Cols: len(taps.Data) / c.weights.Rows, Data: taps.Data}, tileTaps
	return fastConv{c}
}

// each sets y to the convolution of x, and calls done with each frame once it is set.
func (c fastConv) each(y, x *Tensor, done func(t int)) {
	in, out := matrix.New(len(x.padded(0)), tileTaps), matrix.New(len(c.bias), tileTaps)
	for t := 0; t < y.Frames; t += tileFrames {
		from, to, frames := max(t-1, 0), min(t-1+tileTaps, x.Frames), min(tileFrames, y.Frames-t)
		b := kernel.Columns(winogradB.Data[from-(t-1):], tileTaps)
		kernel.Product(kernel.Columns(in.Data, in.Rows), x.columns(from, 0), b, in.Rows, to-from, tileTaps, false)
		copy(out.Col(biasTap), c.bias)
		for tap := range tileTaps {
			c.tap(out.Col(tap), in.Col(tap)[(1+c.rows.first(0))*x.Channels:], tap, tap == biasTap)
		}
		kernel.Product(y.columns(t, 1), kernel.Columns(out.Data, out.Rows), kernel.Columns(winogradA.Data, tileTaps), out.Rows, tileTaps, frames, false)
		for i := range frames {
			done(t + i)
		}
	}
}
