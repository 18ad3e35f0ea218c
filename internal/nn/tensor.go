package nn

import (
	"math/bits"
	"sync"

	"separate/internal/kernel"
)

// A Tensor holds some values, its channels, for each row of each frame.
type Tensor struct {
	Frames, Rows, Channels int
	// Each frame has a row of zeros at either end, where a convolution reaches past it.
	data  []float32
	first int // where frame 0 begins
}

// spares are freed tensors, by the logarithm of their size.
var spares [bits.UintSize]sync.Pool

// NewTensor returns a tensor of zeros.
func NewTensor(frames, rows, channels int) *Tensor {
	x, used := spare(frames, rows, channels)
	if used {
		clear(x.data)
	}
	return x
}

// newOutput returns a tensor whose frames are yet to be set.
func newOutput(frames, rows, channels int) *Tensor {
	x, used := spare(frames, rows, channels)
	for t := 0; used && t < frames; t++ {
		clear(x.padded(t)[:channels])
		clear(x.padded(t)[(rows+1)*channels:])
	}
	return x
}

// spare returns a tensor, and whether its memory has been used.
func spare(frames, rows, channels int) (*Tensor, bool) {
	size := frames * (rows + 2) * channels
	if x, ok := spares[bits.Len(uint(size))].Get().(*Tensor); ok && cap(x.data) >= size {
		return &Tensor{frames, rows, channels, x.data[:size], 0}, true
	}
	return &Tensor{frames, rows, channels, make([]float32, size, size+size/16), 0}, false // the next may be a little longer
}

// Free offers the tensor's memory to the next one. It may not be used again.
func (x *Tensor) Free() { spares[bits.Len(uint(len(x.data)))].Put(x) }

// Trim drops the frames outside of from up to to.
func (x *Tensor) Trim(from, to int) {
	size := (x.Rows + 2) * x.Channels
	x.Frames, x.first = to-from, x.first+from*size
}

// Frame returns frame t, row after row.
func (x *Tensor) Frame(t int) []float32 { return x.padded(t)[x.Channels:][:x.Rows*x.Channels] }

// columns returns the frames from t on as columns, each from one of its padded rows on.
func (x *Tensor) columns(t, row int) kernel.Block {
	size := (x.Rows + 2) * x.Channels
	return kernel.Columns(x.data[x.first+t*size+row*x.Channels:], size)
}

// padded returns frame t with its two rows of zeros.
func (x *Tensor) padded(t int) []float32 {
	size := (x.Rows + 2) * x.Channels
	return x.data[x.first+t*size:][:size]
}
