// Package namer says of each cell of a spectrogram how much of it is voice, drums, bass
// and so on. It is a small U-Net with LSTMs along time, which tools/train/learn/namer.py trains.
package namer

import (
	_ "embed"
	"sync"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/nn"
	"separate/matrix"
	"separate/stft"
)

//go:embed weights.bin
var weights []byte

var trained = sync.OnceValue(func() *nn.UNet { return nn.ReadUNet(weights, cells.Rows) })

// Margin is the number of frames past either end of a window that the namer should hear.
const Margin = 40

// An Excerpt is a span of a recording as the namer has heard it.
type Excerpt struct {
	cells.Span
	Features *nn.Tensor
	Classes  []*matrix.Matrix // cells.Rows × frames: each class's share of each cell
}

// Read names the cells of a span of a spectrogram with the default settings. It hears a margin
// of frames to either side too, which it does not return.
func Read(spec *stft.Spectrogram, span cells.Span, margin int) (*Excerpt, error) {
	wide := span.Widened(margin, cells.Whole(spec))
	x, err := cells.Read(spec, wide)
	if err != nil {
		return nil, err
	}
	from, to := span.From-wide.From, span.To-wide.From
	classes := classesOf(x, from, to)
	x.Trim(from, to)
	return &Excerpt{span, x, classes}, nil
}

// Share returns the share of each cell that some classes have together.
func (e *Excerpt) Share(classes Set) *matrix.Matrix {
	sum := matrix.New(cells.Rows, e.Len())
	for c, share := range e.Classes {
		if classes.Has(Class(c)) {
			kernel.Add(sum.Data, sum.Data, share.Data)
		}
	}
	return sum
}

// Makeup returns each class's share of the excerpt's energy.
func (e *Excerpt) Makeup() []float32 {
	makeup, energy := make([]float32, Classes), make([]float32, cells.Rows)
	for t := range e.Len() {
		for row := range energy {
			energy[row] = cells.Weight(e.Features.Frame(t)[row*cells.Features:], row)
		}
		kernel.Mul(energy, energy, energy)
		for c, share := range e.Classes {
			makeup[c] += kernel.Dot(energy, share.Col(t))
		}
	}
	matrix.SumToOne(makeup)
	return makeup
}

// Free offers the excerpt's memory to the next one. It may not be used again.
func (e *Excerpt) Free() { e.Features.Free() }

func classesOf(features *nn.Tensor, from, to int) []*matrix.Matrix {
	const highest = 60 // a logit whose exponential cannot overflow a sum
	classes, odds := make([]*matrix.Matrix, Classes), matrix.New(features.Rows, Classes)
	for c := range classes {
		classes[c] = matrix.New(features.Rows, to-from)
	}
	total := make([]float32, features.Rows)
	trained().Run(features, from, to, func(t int, logits []float32) {
		kernel.Copy(kernel.Columns(odds.Data, odds.Rows), kernel.Columns(logits, nn.Lanes).T(), odds.Rows, Classes)
		kernel.MinConst(odds.Data, odds.Data, highest)
		kernel.MaxConst(odds.Data, odds.Data, -highest)
		kernel.Exp(odds.Data, odds.Data)
		clear(total)
		for c := range classes {
			kernel.Add(total, total, odds.Col(c))
		}
		for c, share := range classes {
			kernel.Div(share.Col(t-from), odds.Col(c), total)
		}
	})
	return classes
}
