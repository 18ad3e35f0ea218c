// Package refiner corrects the stems' masks cell by cell, for any number and kind of stems.
//
// The sorter gives whole notes to stems, and the namer knows classes but not stems. A small U-Net
// sees the mix with one stem's mask and the namer's opinion of that stem, and says how far to
// trust each. tools/train/learn/refiner.py trains it.
package refiner

import (
	_ "embed"
	"sync"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/namer"
	"separate/internal/nn"
	"separate/matrix"
)

//go:embed weights.bin
var weights []byte

var trained = sync.OnceValue(func() *nn.UNet { return nn.ReadUNet(weights, cells.Rows) })

// Margin is the number of frames past either end of a window that the refiner should see. It leans on
// context less than the namer does.
const Margin = 16

// Refine corrects an excerpt's masks, each rows × frames, in place.
func (p *Profile) Refine(e *namer.Excerpt, masks []*matrix.Matrix) {
	const highest = 40 // a logit whose exponential cannot overflow a sum
	if len(masks) == 1 {
		return
	}
	odds := make([][]float32, len(masks))
	p.Inputs(e, masks, func(stem int, x *nn.Tensor) {
		judge(masks[stem], x)
		odds[stem] = masks[stem].Data
		kernel.MinConst(odds[stem], odds[stem], highest)
		kernel.Exp(odds[stem], odds[stem])
	})
	mask.Share(odds, 1)
}

// judge sets a stem's logits, rows × frames, from its inputs. The network puts out a bias,
// and how far to trust the mask and the namer's opinion.
func judge(logits *matrix.Matrix, x *nn.Tensor) {
	trained().Run(x, 0, x.Frames, func(t int, outputs []float32) {
		column, frame := logits.Col(t), x.Frame(t)
		for row := range column {
			in, out := frame[row*inputs:], outputs[row*nn.Lanes:]
			column[row] = out[0] + logScale*((0.6+out[1])*in[logMask]+(0.4+out[2])*in[logOpinion])
		}
	})
}
