package recipe

import (
	"slices"

	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/namer"
	"separate/matrix"
)

// A part is what gets an NMF of its own: a stem, or one kind of drum in it, so that a
// drum's templates are of that drum alone.
type part struct {
	stem  int
	sound describe.Sound
	drum  int // its place in the kit, or -1
}

// kit lists the drums that the namer tells apart.
var kit = [...]struct {
	class namer.Class
	sound describe.Sound
}{{namer.Kick, describe.Kick}, {namer.Snare, describe.Snare}, {namer.Cymbals, describe.Cymbals}}

// partsOf returns the parts of stems with these sounds, given their masks of y and the shares of the kit's drums.
// A stem of drums is all drums. If there is none, the stem that holds most of the drums has them as further parts.
func partsOf(sounds []describe.Sound, y *matrix.Matrix, masks, drums []*matrix.Matrix) (parts []part) {
	energy := func(factors ...*matrix.Matrix) float64 {
		product := y.Clone()
		for _, m := range factors {
			kernel.Mul(product.Data, product.Data, m.Data)
		}
		return kernel.Dot64(product.Data, product.Data)
	}
	held, host := make([][len(kit)]float64, len(sounds)), -1
	most := leastDrums * energy()
	for stem, m := range masks[:len(sounds)] {
		for i := range kit {
			held[stem][i] = energy(m, drums[i])
		}
		if all := held[stem][0] + held[stem][1] + held[stem][2]; all > most && !slices.Contains(sounds, describe.Drums) && sounds[stem] == sounds[stem].Instrument() {
			host, most = stem, all
		}
	}
	leading := slices.Repeat([]int{-1}, len(sounds)) // the loudest drum of each stem of drums
	for stem, sound := range sounds {
		if sound == describe.Drums {
			leading[stem] = slices.Index(held[stem][:], slices.Max(held[stem][:]))
		}
	}
	for stem, sound := range sounds {
		if sound != describe.Drums {
			parts = append(parts, part{stem, sound, -1})
		}
		for i, drum := range kit {
			if own := leading[stem]; own >= 0 && slices.Contains(leading, i) && held[stem][i] < held[stem][own]/2 {
				drum = kit[own] // where a kit is split, a snare's thud is no kick
			}
			if (sound == describe.Drums || stem == host) && held[stem][i] >= leastDrum*slices.Max(held[stem][:]) {
				parts = append(parts, part{stem, drum.sound, i})
			}
		}
	}
	return parts
}

// wholeStems returns a part for each stem.
func wholeStems(sounds []describe.Sound) (parts []part) {
	for stem, sound := range sounds {
		parts = append(parts, part{stem, sound, -1})
	}
	return parts
}

// masksOfParts divides each stem's mask among its parts. It overwrites the masks.
func masksOfParts(parts []part, masks, drums []*matrix.Matrix) []*matrix.Matrix {
	divided := make([]*matrix.Matrix, len(parts))
	for stem, m := range masks {
		var own []int // its drums
		var all []float32
		other := -1
		for i, p := range parts {
			switch {
			case p.stem != stem:
			case p.drum < 0:
				other, divided[i] = i, m
			case own == nil:
				own, all = []int{i}, slices.Clone(drums[p.drum].Data)
			default:
				own = append(own, i)
				kernel.Add(all, all, drums[p.drum].Data)
			}
		}
		if own == nil {
			continue
		}
		if other >= 0 { // the drums take what is theirs, as far as the mask reaches
			kernel.Max(all, all, m.Data)
		}
		kernel.Div(all, m.Data, all)
		for _, i := range own {
			divided[i] = drums[parts[i].drum].Clone()
			kernel.Mul(divided[i].Data, divided[i].Data, all)
			kernel.Sub(m.Data, m.Data, divided[i].Data)
		}
		kernel.MaxConst(m.Data, m.Data, 0)
	}
	return divided
}
