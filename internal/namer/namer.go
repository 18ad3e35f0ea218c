// Package namer says of each cell of a spectrogram how much of it is voice, drums, bass
// and so on. It is a small U-Net, which tools/train/learn/namer.py trains.
package namer

import (
	_ "embed"
	"sync"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/nn"
	"separate/stft"
)

//go:embed weights.bin
var weights []byte

var trained = sync.OnceValue(func() *nn.UNet { return nn.ReadUNet(weights, cells.Rows) })

// Margin is the number of frames past either end of a window that the networks must hear, for no seam to show.
const Margin = 48

// An Excerpt is a span of a recording as the namer has heard it.
type Excerpt struct {
	cells.Span
	Features *nn.Tensor
	Classes  []*matrix.Matrix // cells.Rows × frames: each class's share of each cell
}

// Read names the cells of a span of a spectrogram with the default settings.
func Read(spec *stft.Spectrogram, span cells.Span) (*Excerpt, error) {
	x, err := cells.Read(spec, span)
	if err != nil {
		return nil, err
	}
	each := make([]Set, Classes)
	for c := range each {
		each[c] = 1 << c
	}
	return &Excerpt{span, x, Shares(x, each)}, nil
}

// Shares returns each set's share of each cell, rows × frames. The sets must hold every class once.
func Shares(features *nn.Tensor, sets []Set) []*matrix.Matrix {
	const highest = 60 // a logit whose exponential cannot overflow a sum
	shares, members := make([]*matrix.Matrix, len(sets)), matrix.New(nn.Lanes, len(sets)+1)
	for i, set := range append(sets[:len(sets):len(sets)], All) {
		for c := range Class(Classes) {
			if set.Has(c) {
				members.Col(i)[c] = 1
			}
		}
	}
	for i := range shares {
		shares[i] = matrix.New(features.Rows, features.Frames)
	}
	sums := matrix.New(features.Rows, members.Cols)
	trained().Run(features, func(t int, logits []float32) {
		kernel.MinConst(logits, logits, highest)
		kernel.MaxConst(logits, logits, -highest)
		kernel.Exp(logits, logits)
		matrix.ProductTAInto(sums, &matrix.Matrix{Rows: nn.Lanes, Cols: features.Rows, Data: logits}, members)
		for i, share := range shares {
			kernel.Div(share.Col(t), sums.Col(i), sums.Col(len(sets)))
		}
	})
	return shares
}
