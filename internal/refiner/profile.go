package refiner

import (
	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/namer"
	"separate/matrix"
)

// zoneRows is the number of rows in which a stem is taken to have one direction.
const zoneRows, zones = 20, cells.Rows / 20

// A Profile is what each stem is like over a whole recording.
type Profile struct {
	makeup    *matrix.Matrix // classes × stems: each class's share of the stem
	owner     *matrix.Matrix // classes × stems: the stem's claim on the class
	usual     *matrix.Matrix // rows × stems: the stem's share of the row
	direction [][zones][3]float32
}

// NewProfile describes stems by their masks of some excerpts, each rows × the excerpts' frames in turn.
func NewProfile(excerpts []*namer.Excerpt, masks []*matrix.Matrix) *Profile {
	const tiny = 1e-9
	stems := len(masks)
	p := &Profile{makeup: matrix.Filled(namer.Classes, stems, tiny), usual: matrix.Filled(cells.Rows, stems, tiny)}
	var weight, own [cells.Rows]float32
	var direction [3][cells.Rows]float32
	sums, at := make([][3][cells.Rows]float32, stems), 0
	for _, e := range excerpts {
		for t := 0; t < e.Len(); t += 2 {
			for row := range cells.Rows {
				cell := e.Features.Frame(t)[row*cells.Features:]
				weight[row] = cells.Weight(cell, row)
				direction[0][row], direction[1][row], direction[2][row] = cell[cells.Direction], cell[cells.Direction+1], cell[cells.Direction+2]
			}
			for stem, mask := range masks {
				// The stem's own energy: cells that it shares say little about it.
				kernel.Mul(own[:], weight[:], mask.Col(at+t))
				kernel.Mul(own[:], own[:], own[:])
				kernel.Add(p.usual.Col(stem), p.usual.Col(stem), own[:])
				for c, class := range e.Classes {
					p.makeup.Col(stem)[c] += kernel.Dot(own[:], class.Col(t))
				}
				for i := range direction {
					kernel.MulAdd(sums[stem][i][:], own[:], direction[i][:])
				}
			}
		}
		at += e.Len()
	}
	p.direction = make([][zones][3]float32, stems)
	for stem := range stems {
		for zone := range zones {
			total := kernel.Sum(p.usual.Col(stem)[zone*zoneRows:][:zoneRows])
			for i := range direction {
				p.direction[stem][zone][i] = kernel.Sum(sums[stem][i][zone*zoneRows:][:zoneRows]) / total
			}
		}
	}
	p.makeup.Normalise()
	p.owner = p.makeup.Clone()
	kernel.AddConst(p.owner.Data, p.owner.Data, 0.01)
	kernel.Mul(p.owner.Data, p.owner.Data, p.owner.Data)
	for _, m := range []*matrix.Matrix{p.owner, p.usual} {
		totals := m.RowSums()
		for stem := range stems {
			kernel.Div(m.Col(stem), m.Col(stem), totals)
		}
	}
	return p
}

// Makeup returns each class's share of a stem, as the namer hears it in the mix.
func (p *Profile) Makeup(stem int) []float32 { return p.makeup.Col(stem) }
