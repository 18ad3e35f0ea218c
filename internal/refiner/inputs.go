package refiner

import (
	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/namer"
	"separate/internal/nn"
	"separate/matrix"
)

// The inputs for one stem in one cell, each within ±4. Any change to them needs a new refiner.
const (
	logMask    = iota // the stem's mask so far
	logOpinion        // the share that the namer would give it, by the classes that the stem is made of
	ownLevel          // the level of what the mask lets through
	linearMask        //
	belowMask         // the mask an octave below,
	fifthMask         // a fifth above,
	aboveMask         // and an octave above
	resembles         // how like the stem's the cell's classes are
	nearer            // how much nearer the cell sits to the stem than to the others
	usualShare        // the stem's share of the row, over the whole recording
	drums             // from here on, all stems have the same
	level
	frequency
	turn
	bend
	slope
	inputs
)

// least is added to a mask before its logarithm is taken, which is then divided by logScale.
const least, logScale = 0.004, 3

// Inputs returns what the refiner sees of an excerpt for each stem in turn, in one tensor that it reuses.
func (p *Profile) Inputs(e *namer.Excerpt, masks []*matrix.Matrix, use func(stem int, x *nn.Tensor)) {
	x := nn.NewTensor(e.Len(), cells.Rows, inputs)
	defer x.Free()
	classes, logs, mixed := matrix.New(cells.Rows, namer.Classes), matrix.New(cells.Rows, 2), matrix.New(cells.Rows, 2)
	for stem, masked := range masks {
		weights := matrix.Beside(p.owner.Slice(stem, stem+1), p.makeup.Slice(stem, stem+1))
		for t := range x.Frames {
			for c, class := range e.Classes {
				copy(classes.Col(c), class.Col(t))
			}
			matrix.ProductInto(mixed, classes, weights)
			mask, usual := masked.Col(t), p.usual.Col(stem)
			kernel.AddConst(logs.Col(0), mask, least)
			kernel.AddConst(logs.Col(1), mixed.Col(0), least)
			kernel.Log(logs.Data, logs.Data)
			frame, features := x.Frame(t), e.Features.Frame(t)
			for row := range cells.Rows {
				in, cell := (*[inputs]float32)(frame[row*inputs:]), (*[cells.Features]float32)(features[row*cells.Features:])
				in[logMask], in[logOpinion] = logs.Data[row]/logScale, logs.Data[cells.Rows+row]/logScale
				in[ownLevel], in[linearMask] = max(-1.3, cell[cells.Level]+logs.Data[row]/2), 2*mask[row]-1
				in[belowMask] = 2*mask[cells.Harmonics[0][row]] - 1
				in[fifthMask] = 2*mask[cells.Harmonics[2][row]] - 1
				in[aboveMask] = 2*mask[cells.Harmonics[3][row]] - 1
				in[resembles], in[usualShare] = 2*mixed.Data[cells.Rows+row]-0.5, 2*usual[row]-1
				if cell[cells.Direction+1] > 0 {
					in[nearer] = p.nearer(stem, row/zoneRows, (*[3]float32)(cell[cells.Direction:]))
				}
				if stem == 0 {
					in[drums] = 2 * (classes.Col(int(namer.Kick))[row] + classes.Col(int(namer.Snare))[row] + classes.Col(int(namer.Cymbals))[row])
					in[level], in[frequency] = cell[cells.Level], cell[cells.Frequency]
					in[turn], in[bend], in[slope] = cell[cells.Turn+1], cell[cells.Bend], cell[cells.Slope]
				}
			}
		}
		use(stem, x)
	}
}

// nearer compares a direction's distance from a stem with that from the nearest other one.
func (p *Profile) nearer(stem, zone int, d *[3]float32) float32 {
	own, other := float32(0), float32(100)
	for s := range p.direction {
		at := &p.direction[s][zone]
		x, y, z := d[0]-at[0], d[1]-at[1], d[2]-at[2]
		if distance := x*x + y*y + z*z; s == stem {
			own = distance
		} else if distance < other {
			other = distance
		}
	}
	return 2 * (other - own) / (other + own + 0.1)
}
