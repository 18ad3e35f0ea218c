// Package transcriber says, for each of the piano's keys and each frame of a stem, how likely it is
// that a note starts there and that one sounds.
//
// It is a very small network whose layers are the same for every key. The first hears the levels of the
// key's partials, and the others compare it with the frames around it and with related keys.
// tools/train/learn/transcriber.py trains it.
package transcriber

import (
	_ "embed"
	"math"
	"slices"
	"sync"

	"separate/internal/kernel"
	"separate/internal/nn"
	"separate/internal/pitch"
	"separate/matrix"
)

// Keys is the number of keys, from [pitch.LowestKey] on.
const Keys = 88

// Margin is the number of frames to either side that an answer depends on.
const Margin = 17

const (
	floor    = 5e-4 // the least magnitude that is heard, against the loudest
	logScale = 4
	width    = 32 // channels of each key
	outputs  = 16 // of which the first three are used
	summary  = 4  // the layer before which each key learns what the others hold
)

// partials are the rows that a key hears under each window, from its own. Each comes with the rows on either side.
var partials = [2][]int{{-57, -36, -21, -3, 0, 3, 21, 36, 57, 72, 84, 93, 101, 108}, {-36, 0, 36, 57, 72, 84, 93}}

// A reach is how far a layer hears to either side, in frames or in keys.
type reach struct{ frames, keys int }

var reaches = []reach{{1, 0}, {0, 1}, {0, 12}, {2, 0}, {0, 19}, {4, 0}, {0, 2}, {8, 0}, {0, 1}, {1, 0}}

// A conv is a convolution with three taps. All but the first add to their input.
type conv struct {
	reach
	inputs  int // channels
	weights []float32
	bias    []float32 // for every key
}

const taps = 3

func readConv(r *nn.Reader, reach reach) conv {
	l := r.Layer()
	return conv{reach, l.Weights.Cols / taps, l.Weights.Data, slices.Repeat(l.Bias, Keys)}
}

type network struct {
	first        conv
	layers       []conv
	summary, out nn.Layer
}

//go:embed weights.bin
var weights []byte

var trained = sync.OnceValue(func() *network {
	r := nn.Reader(weights)
	n := &network{first: readConv(&r, reach{frames: 1})}
	for _, reach := range reaches {
		n.layers = append(n.layers, readConv(&r, reach))
	}
	n.summary = r.Layer()
	n.out = r.Layer()
	return n
})

// An Answer is what the network hears in one frame, as probabilities.
type Answer struct {
	Starts, Sounds [Keys]float32
	Spoken         float32 // that it is speech, and not music
}

// A Listener runs the network, and keeps its memory from one run to the next. Its zero value is ready.
type Listener struct{ space *matrix.Matrix }

// Run answers for each frame of magnitudes, which are Rows × frames with the stem's loudest at about 1. It spoils them.
func (l *Listener) Run(magnitudes *matrix.Matrix, use func(t int, a *Answer)) {
	n, frames := trained(), magnitudes.Cols
	levels := magnitudes.Data
	kernel.Scale(levels, levels, 1/floor)
	kernel.AddConst(levels, levels, 1)
	kernel.Log(levels, levels)
	kernel.Scale(levels, levels, 1.0/logScale)

	x, y := l.buffers(frames)
	n.first.fromPartials(x, magnitudes)
	for i, c := range n.layers {
		if i == summary {
			n.summarise(x)
		}
		for t := range frames {
			kernel.Add(y.Col(t), x.Col(t), c.bias)
			c.add(y.Col(t), t, frames, x.Col)
		}
		x, y = y, x
	}
	var a Answer
	for t := range frames {
		n.answer(&a, x.Col(t), y.Col(0))
		use(t, &a)
	}
}

// buffers returns two matrices with the channels of each key, for so many frames.
func (l *Listener) buffers(frames int) (x, y *matrix.Matrix) {
	if l.space == nil || l.space.Cols < 2*frames {
		l.space = matrix.New(width*Keys, 2*(frames+Margin))
	}
	return l.space.Slice(0, frames), l.space.Slice(frames, 2*frames)
}

// fromPartials sets x to the first layer's outputs. It holds the inputs of only three frames at a time.
func (c conv) fromPartials(x, levels *matrix.Matrix) {
	inputs := matrix.New(c.inputs*Keys, taps)
	frame := func(t int) []float32 { return inputs.Col(t % taps) }
	gather(frame(0), levels.Col(0))
	for t := range x.Cols {
		if t+1 < x.Cols {
			gather(frame(t+1), levels.Col(t+1))
		}
		copy(x.Col(t), c.bias)
		c.add(x.Col(t), t, x.Cols, frame)
	}
}

// gather sets, for each key, the levels of its partials and then its place on the keyboard.
func gather(inputs, levels []float32) {
	const spare = 72 // rows of silence past either end
	var padded [2][pitch.Rows + 2*spare]float32
	for window := range padded {
		copy(padded[window][spare:], levels[window*pitch.Rows:][:pitch.Rows])
	}
	for key := range Keys {
		for window, offsets := range partials {
			for _, offset := range offsets {
				*(*[3]float32)(inputs) = [3]float32(padded[window][spare+pitch.PerSemitone*key+offset:])
				inputs = inputs[3:]
			}
		}
		inputs[0] = float32(key)/(Keys/2) - 1
		inputs = inputs[1:]
	}
}

// add adds to out the convolution at frame t of so many frames, and rectifies it.
func (c conv) add(out []float32, t, frames int, frame func(t int) []float32) {
	for tap := range taps {
		at, shift := t+(tap-1)*c.frames, (tap-1)*c.keys
		if at < 0 || at >= frames {
			continue
		}
		from, to := max(0, -shift), min(Keys, Keys-shift)
		kernel.Product(kernel.Columns(out[from*width:], width), kernel.Columns(c.weights[tap*c.inputs*width:], width),
			kernel.Columns(frame(at)[(from+shift)*c.inputs:], c.inputs), width, c.inputs, to-from, true)
	}
	nn.Rectify(out)
}

// summarise adds to every key what the greatest value of each channel says.
func (n *network) summarise(x *matrix.Matrix) {
	peaks, scratch := matrix.New(width, x.Cols), make([]float32, x.Rows)
	for t := range x.Cols {
		copy(scratch, x.Col(t))
		for keys := Keys; keys > 1; keys -= keys / 2 {
			half := scratch[:keys/2*width]
			kernel.Max(half, half, scratch[(keys-keys/2)*width:])
		}
		copy(peaks.Col(t), scratch)
	}
	said := n.summary.Apply(peaks)
	for t := range x.Cols {
		for done := copy(scratch, said.Col(t)); done < len(scratch); {
			done += copy(scratch[done:], scratch[:done])
		}
		kernel.Add(x.Col(t), x.Col(t), scratch)
	}
}

// answer reads one frame of the last layer.
func (n *network) answer(a *Answer, x, scratch []float32) {
	kernel.Product(kernel.Columns(scratch, outputs), kernel.Columns(n.out.Weights.Data, outputs), kernel.Columns(x, width), outputs, width, Keys, false)
	bias := n.out.Bias
	var spoken float32
	for key := range Keys {
		logits := scratch[key*outputs:]
		a.Starts[key] = -logits[0] - bias[0]
		a.Sounds[key] = -logits[1] - bias[1]
		spoken += logits[2] / Keys
	}
	for _, odds := range [][]float32{a.Starts[:], a.Sounds[:]} {
		kernel.Exp(odds, odds)
		for key, against := range odds {
			odds[key] = 1 / (1 + against)
		}
	}
	a.Spoken = float32(1 / (1 + math.Exp(float64(-spoken-bias[2]))))
}
