package render

import (
	"slices"

	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/matrix"
)

// A plan says how tracks are made of the stems that the model was learned with,
// its origins. The mix is shared among the origins by their masks, and each
// origin among its components in proportion to their estimates. So components
// add up to their stem whatever the mask power.
type plan struct {
	model   *Model
	origins []part
	pieces  [][]piece // of each track
	offset  []float32 // each track's share of the mix's DC offset: that of its components in H
}

// A piece is what one track takes of one origin.
type piece struct {
	origin int // or noOrigin
	whole  bool
	part   part // unless whole
}

// noOrigin is the origin of a resynthesis, whose one piece is not a share.
const noOrigin = -1

func (m *Model) newPlan(tracks []Track) *plan {
	p := &plan{model: m, pieces: make([][]piece, len(tracks))}
	for origin := range slices.Max(m.Origin) + 1 {
		p.origins = append(p.origins, m.part(matrix.Where(m.Origin, origin)))
	}
	if m.Offset != nil {
		levels := m.H.RowSums()
		kernel.AddConst(levels, levels, 1e-30)
		matrix.SumToOne(levels)
		for _, track := range tracks {
			p.offset = append(p.offset, kernel.Sum(matrix.Pick(levels, track.Components)))
		}
	}
	for i, track := range tracks {
		if track.Resynthesis {
			p.pieces[i] = []piece{{origin: noOrigin, part: m.part(track.Components)}}
			continue
		}
		for origin, all := range p.origins {
			taken := slices.DeleteFunc(slices.Clone(all.components), func(c int) bool { return !slices.Contains(track.Components, c) })
			switch len(taken) {
			case 0:
			case len(all.components):
				p.pieces[i] = append(p.pieces[i], piece{origin: origin, whole: true})
			default:
				p.pieces[i] = append(p.pieces[i], piece{origin: origin, part: m.part(taken)})
			}
		}
	}
	return p
}

func (p *plan) resynthesis(track int) bool {
	return len(p.pieces[track]) > 0 && p.pieces[track][0].origin == noOrigin
}

// matrices returns the number of matrices that the plan's shares hold.
func (p *plan) matrices() int {
	n := len(p.origins)
	for _, piece := range slices.Concat(p.pieces...) {
		if !piece.whole {
			n++
		}
	}
	return n
}

// shares are a plan's values at a few frames of one channel, each bins × frames.
type shares struct {
	*plan
	masks []*matrix.Matrix   // of each origin
	parts [][]*matrix.Matrix // each piece's share of its origin; nil if whole; the estimate for a resynthesis
}

func (p *plan) newShares(frames int) *shares {
	s := &shares{plan: p, parts: make([][]*matrix.Matrix, len(p.pieces))}
	for range p.origins {
		s.masks = append(s.masks, matrix.New(p.model.bins(), frames))
	}
	for i, pieces := range p.pieces {
		s.parts[i] = make([]*matrix.Matrix, len(pieces))
		for j, piece := range pieces {
			if !piece.whole {
				s.parts[i][j] = matrix.New(p.model.bins(), frames)
			}
		}
	}
	return s
}

func (s *shares) compute(frames []int, channel int) {
	estimates := make([][]float32, len(s.origins))
	var sounding [][]float32 // a stem without components gets nothing, even where all vanish
	for i, origin := range s.origins {
		v := s.masks[i].Slice(0, len(frames))
		origin.estimate(v, frames, channel)
		estimates[i] = v.Data
		if len(origin.components) > 0 {
			sounding = append(sounding, v.Data)
		}
	}
	for i, pieces := range s.pieces {
		for j, piece := range pieces {
			if piece.whole {
				continue
			}
			v := s.parts[i][j].Slice(0, len(frames))
			piece.part.estimate(v, frames, channel)
			if piece.origin != noOrigin {
				mask.Portion(v.Data, estimates[piece.origin], len(piece.part.components), len(s.origins[piece.origin].components))
			}
		}
	}
	mask.Share(sounding, s.model.MaskPower)
}

// originMasks returns each origin's mask at the t-th of the frames.
func (s *shares) originMasks(t int) [][]float32 {
	masks := make([][]float32, len(s.masks))
	for origin, m := range s.masks {
		masks[origin] = m.Col(t)
	}
	return masks
}

// mask returns a track's mask at the t-th of the frames, in scratch if it has
// to be computed.
func (s *shares) mask(scratch []float32, track, t int) []float32 {
	pieces := s.pieces[track]
	if len(pieces) == 1 && pieces[0].whole {
		return s.masks[pieces[0].origin].Col(t)
	}
	clear(scratch)
	for j, piece := range pieces {
		if origin := s.masks[piece.origin].Col(t); piece.whole {
			kernel.Add(scratch, scratch, origin)
		} else {
			kernel.MulAdd(scratch, origin, s.parts[track][j].Col(t))
		}
	}
	return scratch
}
