package nn

import (
	"slices"

	"separate/internal/kernel"
	"separate/matrix"
)

// Lanes divides the number of outputs of every convolution, so that they fill the vectors of any processor.
const Lanes = 16

// A span is how a convolution moves along frames or rows.
type span struct{ size, stride int }

var single = span{1, 1}

// first returns the first input of the i-th output.
func (s span) first(i int) int { return i*s.stride - (s.size-s.stride)/2 }

// A conv is a convolution over frames and rows.
type conv struct {
	weights      *matrix.Matrix
	frames, rows span
	bias         []float32 // for each row of a frame
}

// conv reads a convolution that puts out so many rows. Outputs of zero are added to fill the Lanes.
func (r *Reader) conv(frames, rows span, outputRows int) conv {
	l := r.Layer()
	if spare := -len(l.Bias) & (Lanes - 1); spare > 0 {
		l = Layer{matrix.Below(l.Weights, matrix.New(spare, l.Weights.Cols)), append(l.Bias, make([]float32, spare)...)}
	}
	return conv{l.Weights, frames, rows, slices.Repeat(l.Bias, outputRows)}
}

// frame sets out to frame t of the convolution of x.
func (c conv) frame(out []float32, x *Tensor, t int) []float32 {
	out = out[:len(c.bias)]
	copy(out, c.bias)
	for tap := range c.frames.size {
		if at := c.frames.first(t) + tap; at >= 0 && at < x.Frames {
			c.addTap(out, x.padded(at)[(1+c.rows.first(0))*x.Channels:], tap)
		}
	}
	return out
}

func (c conv) addTap(out, in []float32, tap int) { c.tap(out, in, tap, true) }

// tap sets out to what one frame of input gives, or adds that. The rows under the kernel are
// adjacent in memory, so this is a single product with columns that overlap.
func (c conv) tap(out, in []float32, tap int, add bool) {
	outputs, depth := c.weights.Rows, c.weights.Cols/c.frames.size
	kernel.Product(kernel.Columns(out, outputs), kernel.Columns(c.weights.Data[tap*depth*outputs:], outputs),
		kernel.Columns(in, depth/c.rows.size*c.rows.stride), outputs, depth, len(out)/outputs, add)
}

// of sets out to the convolution of one frame by itself.
func (c conv) of(out, in []float32) []float32 {
	out = out[:len(c.bias)]
	copy(out, c.bias)
	c.addTap(out, in, 0)
	return out
}

// rectified returns the convolution of x without its negative values.
func (c conv) rectified(x *Tensor) *Tensor {
	y := newOutput(x.Frames/c.frames.stride, x.Rows/c.rows.stride, c.weights.Rows)
	for t := range y.Frames {
		Rectify(c.frame(y.Frame(t), x, t))
	}
	return y
}
