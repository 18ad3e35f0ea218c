package recipe

import (
	"context"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/namer"
	"separate/internal/refiner"
	"separate/matrix"
	"separate/stft"
)

// naming gives a stem to each instrument, and one to the rest. The namer and the refiner say who owns
// what, window by window, and each share gets an NMF (stemfit.go).
type naming struct{ instruments }

func (n naming) outline() outline {
	return outline{"names", append([]stage{{"names", 0.8}}, fitStages...), n.names()}
}

func (n naming) learn(ctx context.Context, mix *stft.Spectrogram, t task) (*Factors, error) {
	h, err := newHearing(ctx, mix)
	if err != nil {
		return nil, err
	}
	d, err := h.divide(t.stems)
	if err != nil {
		return nil, err
	}
	d.sounds = n.sounds()
	windows := split(h.spec, h.sounding, windowSeconds)
	err = t.eachBlock(ctx, "names", len(windows), func(i int) error { return n.name(d, windows[i]) })
	if err != nil {
		d.close()
		return nil, err
	}
	return t.fitStems(ctx, mix, d)
}

// name records who owns what in a window.
func (n naming) name(d *division, window cells.Span) error {
	e, err := namer.Read(d.spec, window.Widened(refiner.Margin, cells.Whole(d.spec)), namer.Margin-refiner.Margin)
	if err != nil {
		return err
	}
	defer e.Free()
	return d.set(window, n.masks(e), e)
}

// masks returns each stem's mask of an excerpt. The refiner deals out anew what belongs to the stems
// that are heard. It would find something even for one that does not play.
func (n naming) masks(e *namer.Excerpt) (masks []*matrix.Matrix) {
	var heard []*matrix.Matrix
	makeup, theirs := e.Makeup(), make([]float32, cells.Rows*e.Len())
	for _, classes := range n.classes() {
		m := e.Share(classes)
		masks = append(masks, m)
		if classes.Share(makeup) > refinedShare {
			heard = append(heard, m)
			kernel.Add(theirs, theirs, m.Data)
		}
	}
	if len(heard) < 2 {
		return masks
	}
	mask.Share(values(heard), namerPower)
	refiner.NewProfile([]*namer.Excerpt{e}, heard).Refine(e, heard)
	for _, m := range heard {
		kernel.Mul(m.Data, m.Data, theirs)
	}
	return masks
}
