package recipe

import (
	"context"
	"math"
	"slices"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/namer"
	"separate/matrix"
	"separate/stft"
)

// gathering gives a stem to each family of instruments, such as the strings, and one to the rest.
//
// A single cell does not tell a violin from a clarinet, but a whole instrument does. So the mix is sorted
// into instruments, the namer hears each of them alone, and they are gathered into the families. A sorted
// stem may hold several families, as in a band, and there the namer's cells divide it.
type gathering struct{ instruments }

func (g gathering) outline() outline {
	return outline{"families", slices.Concat(sortingStages, fitStages), g.names()}
}

func (g gathering) learn(ctx context.Context, mix *stft.Spectrogram, t task) (*Factors, error) {
	h, err := newHearing(ctx, mix)
	if err != nil {
		return nil, err
	}
	h.opinions = append(h.opinions, g.classes()...)
	sorted, _, err := newSorter(h, 0, t.reporter).run(ctx)
	if err != nil {
		return nil, err
	}
	defer sorted.close()
	makeups, err := makeupsOf(h.spec, sorted.stems, sorted.inBins(h.spec), familySeconds)
	if err != nil {
		return nil, err
	}
	// A mask can blunt a piano's attacks until it sounds bowed, so the namer must hear the class in the mix too.
	for stem, makeup := range makeups {
		for class, share := range sorted.profile.Makeup(stem) {
			makeup[class] *= share + unheardClass
		}
	}
	h.opinions = h.opinions[:len(kit)]
	d, err := h.divide(t.stems)
	if err != nil {
		return nil, err
	}
	d.sounds = g.sounds()
	windows := split(h.spec, h.sounding, windowSeconds)
	err = t.eachBlock(ctx, "families", len(windows), func(i int) error {
		masks, opinions, err := sorted.masks(h.spec, matrix.Range(0, cells.Rows), cells.Frames(windows[i]))
		if err != nil {
			return err
		}
		return d.add(windows[i].From, append(gather(masks, opinions[len(kit):], makeups, g.classes()), opinions[:len(kit)]...))
	})
	if err != nil {
		d.close()
		return nil, err
	}
	return t.fitStems(ctx, mix, d)
}

// gather returns the families' masks. Each sorted stem's mask is shared among them by the product of two
// opinions: the namer's of the cell, and the stem's makeup, which is its opinion of the whole stem.
func gather(masks, opinions []*matrix.Matrix, makeups [][]float32, families []namer.Set) []*matrix.Matrix {
	gathered, shares := make([]*matrix.Matrix, len(families)), make([][]float32, len(families))
	for i, opinion := range opinions {
		gathered[i], shares[i] = matrix.New(opinion.Rows, opinion.Cols), make([]float32, len(opinion.Data))
		kernel.Pow(opinion.Data, opinion.Data, cellWeight)
	}
	for stem, m := range masks {
		for i, family := range families {
			kernel.Scale(shares[i], opinions[i].Data, claimOf(family, makeups[stem]))
		}
		mask.Share(shares, 1)
		for i, share := range shares {
			kernel.MulAdd(gathered[i].Data, m.Data, share)
		}
	}
	return gathered
}

// claimOf returns the claim of some classes on a stem. The kind that holds most of the stem has nearly all of it.
func claimOf(classes namer.Set, makeup []float32) (claim float32) {
	for i, share := range kindsOf(makeup) {
		if kinds[i].classes&classes != 0 {
			claim += float32(math.Pow(float64(share), stemWeight))
		}
	}
	return claim
}
