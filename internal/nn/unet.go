package nn

import (
	"separate/internal/kernel"
	"separate/matrix"
)

// A UNet gives some outputs for each cell of a spectrogram. It halves the rows three times and
// the frames twice, listens along time, and comes back. Its convolutions reach about a second either
// way. A recurrent one hears all of its input.
type UNet struct {
	down1, down2, down3    conv
	left2, left3           block
	narrow, widen          conv
	squeeze, spread        Layer
	times                  [4]Layer // the i-th hears the frames 2ⁱ before and after
	right3, again3, right2 block
	up3, up2, up1          conv // each puts out two rows for one
	right1, fine, out      conv
	before, amid, after    *recurrence // nil unless it is recurrent
}

// ReadUNet reads a network for tensors of so many rows.
func ReadUNet(weights []byte, rows int) *UNet {
	r, n := Reader(weights), &UNet{}
	n.down1 = r.conv(single, span{4, 2}, rows/2)
	n.down2, n.left2 = r.conv(span{4, 2}, span{2, 2}, rows/4), r.block(rows/4)
	n.down3, n.left3 = r.conv(span{4, 2}, span{4, 2}, rows/8), r.block(rows/8)
	n.narrow, n.squeeze = r.conv(single, span{2, 2}, rows/16), r.Layer()
	for i := range n.times {
		n.times[i] = r.Layer()
	}
	n.spread, n.widen = r.Layer(), r.conv(single, single, rows/16)
	n.right3, n.again3, n.up3 = r.block(rows/8), r.block(rows/8), r.conv(single, single, rows/8)
	n.right2, n.up2 = r.block(rows/4), r.conv(single, single, rows/4)
	n.right1, n.up1 = r.conv(span{3, 1}, single, rows/2), r.conv(single, single, rows/2)
	n.fine, n.out = r.conv(single, single, rows), r.conv(single, single, rows)
	if len(r) > 0 {
		n.before, n.amid, n.after = r.recurrence(), r.recurrence(), r.recurrence()
	}
	return n
}

// Run calls use with the outputs of each frame of x from up to to: Lanes values a row, which use
// may change. The frames of x must be a multiple of 4.
func (n *UNet) Run(x *Tensor, from, to int, use func(t int, outputs []float32)) {
	x1 := n.down1.rectified(x)
	x2 := n.left2.apply(n.down2.rectified(x1))
	x3 := n.left3.apply(n.down3.rectified(x2))
	n.before.hear(x3.Frames, x3.Frame)
	n.listen(x3)
	x3 = n.right3.apply(x3)
	n.after.hear(x3.Frames, x3.Frame)
	// The way back reaches only so many frames of x3 to either side.
	const reach = 2
	first, last := max(from/4-reach, 0), min((to+3)/4+reach, x3.Frames)
	x1.Trim(4*first, 4*last)
	x2.Trim(2*first, 2*last)
	x3.Trim(first, last)
	n.up3.addTwice(x2, n.again3.apply(x3))
	n.up2.addTwice(x1, n.right2.apply(x2))
	defer x1.Free()

	size := max(len(n.right1.bias), len(n.out.bias))
	a, b := make([]float32, size), make([]float32, size)
	for t := from; t < to; t++ {
		Rectify(n.right1.frame(a, x1, t-4*first))
		hidden := n.up1.of(b, a)
		kernel.Add(hidden, hidden, n.fine.bias)
		n.fine.addTap(hidden, x.Frame(t), 0)
		Rectify(hidden)
		use(t, n.out.of(a, hidden))
	}
}

// listen adds to each frame of x what a summary of all its rows and of the frames around it says.
func (n *UNet) listen(x *Tensor) {
	y := matrix.New(len(n.narrow.bias), x.Frames)
	for t := range x.Frames {
		Rectify(n.narrow.frame(y.Col(t), x, t))
	}
	y = n.squeeze.Apply(y)
	Rectify(y.Data)
	for i, layer := range n.times {
		reach := 1 << i
		padded := matrix.Beside(matrix.New(y.Rows, reach), y, matrix.New(y.Rows, reach))
		heard := layer.Apply(matrix.Below(padded.Slice(0, y.Cols), y, padded.Slice(2*reach, padded.Cols)))
		Rectify(heard.Data)
		kernel.Add(y.Data, y.Data, heard.Data)
	}
	n.amid.hear(y.Cols, y.Col)
	y = n.spread.Apply(y)
	Rectify(y.Data)
	for t := range x.Frames {
		kernel.Add(x.Frame(t), x.Frame(t), n.widen.bias)
		n.widen.addTap(x.Frame(t), y.Col(t), 0)
	}
}

// addTwice adds the convolution of each frame of x to two frames of y, and frees x.
func (c conv) addTwice(y, x *Tensor) {
	defer x.Free()
	out := make([]float32, len(c.bias))
	for t := range y.Frames {
		if t%2 == 0 {
			c.frame(out, x, t/2)
		}
		kernel.Add(y.Frame(t), y.Frame(t), out)
	}
}

// A block is a convolution, and then two dense layers across the rows, which can relate a
// note's partials. Each adds to its input.
type block struct {
	conv            fastConv
	gather, scatter *matrix.Matrix
}

func (r *Reader) block(rows int) block {
	return block{r.fastConv(span{3, 1}, rows), r.Layer().Weights, r.Layer().Weights}
}

// apply returns the block's output, and frees x.
func (b block) apply(x *Tensor) *Tensor {
	defer x.Free()
	y, width := newOutput(x.Frames, x.Rows, x.Channels), b.gather.Rows
	gathered := kernel.Columns(make([]float32, x.Channels*width), x.Channels)
	b.conv.each(y, x, func(t int) {
		frame := kernel.Columns(y.Frame(t), x.Channels)
		Rectify(frame.Data)
		kernel.Add(frame.Data, frame.Data, x.Frame(t))
		kernel.Product(gathered, frame, kernel.Columns(b.gather.Data, width).T(), x.Channels, x.Rows, width, false)
		Rectify(gathered.Data)
		kernel.Product(frame, gathered, kernel.Columns(b.scatter.Data, x.Rows).T(), x.Channels, width, x.Rows, true)
	})
	return y
}
