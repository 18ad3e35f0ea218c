package render

import "separate/matrix"

// allChannels asks for the mean over the channels.
const allChannels = -1

// A part is some of a model's components.
type part struct {
	model      *Model
	components []int
	w          *matrix.Matrix // bins × (components·lags): a column for each lag of each template
}

func (m *Model) part(components []int) part {
	w := m.W.PickCols(components)
	return part{m, components, &matrix.Matrix{Rows: m.bins(), Cols: w.Cols * m.Lags, Data: w.Data}}
}

// estimate sets v, bins × len(frames), to the part's WH in one channel:
//
//	V[f, t] = Σ_c gain[c] Σ_lag W[lag, f, c] H[c, t − lag]
func (p part) estimate(v *matrix.Matrix, frames []int, channel int) {
	m := p.model
	if len(p.components) == 0 {
		clear(v.Data)
		return
	}
	h := matrix.New(p.w.Cols, len(frames))
	for i, c := range p.components {
		gain := m.gain(c, channel)
		for j, t := range frames {
			for lag := range min(m.Lags, t+1) {
				h.Col(j)[i*m.Lags+lag] = gain * m.H.Col(t - lag)[c]
			}
		}
	}
	matrix.ProductInto(v, p.w, h)
}

// gain returns a component's gain in a channel.
func (m *Model) gain(component, channel int) float32 {
	if m.Gains == nil {
		return 1
	}
	gains := m.Gains.Col(component)
	if channel != allChannels {
		return gains[channel]
	}
	var sum float32
	for _, g := range gains {
		sum += g
	}
	return sum / float32(len(gains))
}

// Estimate returns the part of WH that some components make, at the given
// frames: bins × len(frames), in the units of Y.
func (m *Model) Estimate(components, frames []int) *matrix.Matrix {
	v := matrix.New(m.bins(), len(frames))
	m.part(components).estimate(v, frames, allChannels)
	return v
}

// Masks returns the mask of each set of components at the given frames, bins × len(frames).
func (m *Model) Masks(stems [][]int, frames []int) []*matrix.Matrix {
	tracks := make([]Track, len(stems))
	for stem, components := range stems {
		tracks[stem].Components = components
	}
	shares := m.newPlan(tracks).newShares(len(frames))
	shares.compute(frames, allChannels)
	masks := make([]*matrix.Matrix, len(tracks))
	for stem := range masks {
		masks[stem] = matrix.New(m.bins(), len(frames))
		for t := range frames {
			column := masks[stem].Col(t)
			copy(column, shares.mask(column, stem, t))
		}
	}
	return masks
}
