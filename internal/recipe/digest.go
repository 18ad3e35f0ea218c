package recipe

import (
	"cmp"
	"context"
	"math"
	"slices"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/namer"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/internal/refiner"
	"separate/internal/sorter"
	"separate/matrix"
)

// run returns the division, which the caller must close, and the loss of the first working fit.
//
// The digest is up to 48 s of the mix, which the sorter sees at once. It is sorted from several starts,
// whose results are averaged. Each window that it leaves out is then sorted against it, so that an
// instrument keeps its stem. For that one start is enough.
func (s *noteSorter) run(ctx context.Context) (d *division, loss []float64, err error) {
	frames := s.sample(s.spec)
	sample, err := notes.Read(s.spec, s.bands, frames)
	if err != nil {
		return nil, nil, err
	}
	fits, activations, loss, err := s.workingFits(ctx, sample)
	if err != nil {
		return nil, nil, err
	}
	inside, outside := s.digestOf(frames, activations[0])
	s.report("digest", 0, 2)
	sets, err := s.notesOf(ctx, fits, inside, digestBudget)
	if err != nil {
		return nil, nil, err
	}
	s.report("digest", 1, 2)
	masks, err := s.masksOf(ctx, fits[0], sets, s.settle(fits, sets))
	if err != nil {
		return nil, nil, err
	}
	if d, err = s.divide(min(len(masks), cmp.Or(s.stems, len(masks)))); err != nil {
		return nil, nil, err
	}
	d.profile = refiner.NewProfile(sets[0].Excerpts, masks)
	excerpts, own := sets[0].Excerpts, perExcerpt(sets[0].Excerpts, masks)
	parallel.Each(len(excerpts), func(i int) { d.profile.Refine(excerpts[i], own[i]) })
	sorted := digest{fits[0], settled(sets[0], masks), len(masks)}
	for i, e := range excerpts {
		err = cmp.Or(err, d.set(inside[i], own[i], e))
	}
	sets[0].Free()
	s.report("digest", 2, 2)
	if err == nil {
		windows := split(s.spec, outside, windowSeconds)
		err = s.eachBlock(ctx, "notes", len(windows), func(i int) error { return s.sortWindow(ctx, d, &sorted, windows[i]) })
	}
	if err != nil {
		d.close()
		return nil, nil, err
	}
	return d, loss, nil
}

// A digest is what the windows are sorted against.
type digest struct {
	fit         *workingFit
	known       *notes.NoteSet
	instruments int
}

// settled returns the notes that say most about their stems, by the masks that all starts and the refiner have agreed on.
func settled(set *notes.NoteSet, masks []*matrix.Matrix) *notes.NoteSet {
	shares := set.SharesUnder(masks)
	kernel.Pow(shares.Data, shares.Data, settledPower)
	shares.Normalise()
	set.Settle(shares)
	return set.Foremost(digestNotes)
}

// perExcerpt slices the masks of excerpts that lie end to end.
func perExcerpt(excerpts []*namer.Excerpt, masks []*matrix.Matrix) [][]*matrix.Matrix {
	own, at := make([][]*matrix.Matrix, len(excerpts)), 0
	for i, e := range excerpts {
		for _, m := range masks {
			own[i] = append(own[i], m.Slice(at, at+e.Len()))
		}
		at += e.Len()
	}
	return own
}

func (s *noteSorter) sortWindow(ctx context.Context, d *division, g *digest, window cells.Span) error {
	sets, err := s.notesOf(ctx, []*workingFit{g.fit}, []cells.Span{window}, windowBudget)
	if err != nil {
		return err
	}
	defer sets[0].Free()
	shares := sorter.ShareOut(g.instruments, false, sets[0], []*notes.NoteSet{g.known})
	masks, err := s.masksOf(ctx, g.fit, sets, []*matrix.Matrix{shares})
	if err != nil {
		return err
	}
	d.profile.Refine(sets[0].Excerpts[0], masks)
	return d.set(window, masks, sets[0].Excerpts[0])
}

// notesOf returns the notes of spans of the mix under each fit's templates: so many times the usual number.
// The spans are heard with the margins that the namer and the refiner need.
func (s *noteSorter) notesOf(ctx context.Context, fits []*workingFit, spans []cells.Span, times float64) ([]*notes.NoteSet, error) {
	wide := make([]cells.Span, len(spans))
	for i, span := range spans {
		wide[i] = span.Widened(refiner.Margin, cells.Whole(s.spec))
	}
	p, err := s.listen(s.spec, wide, namer.Margin-refiner.Margin)
	if err != nil {
		return nil, err
	}
	budget := min(int(times*float64(notes.Budget(p.Seconds()))), notes.Budget(digestExcerpts*excerptSeconds))
	sets := make([]*notes.NoteSet, len(fits))
	return sets, parallel.For(len(fits), func(i int) error {
		h, err := fits[i].Activations(ctx, p.Y)
		if err == nil {
			sets[i] = fits[i].Cut(p, h, budget)
		}
		return err
	})
}

// digestOf returns excerpts that between them show all that the mix holds: every component,
// and every sixth of its length. It goes by the working activations h of some frames. It returns the
// other spans too.
func (s *noteSorter) digestOf(frames []int, h *matrix.Matrix) (inside, outside []cells.Span) {
	const sections = 6
	excerpts := split(s.spec, s.sounding, excerptSeconds)
	contents := make([][]float32, len(excerpts))
	for i, e := range excerpts {
		contents[i] = make([]float32, notes.Rank+sections)
		for t, _ := slices.BinarySearch(frames, e.From); t < len(frames) && frames[t] < e.To; t++ {
			kernel.Axpy(1, h.Col(t), contents[i][:notes.Rank])
		}
		contents[i][notes.Rank+sections*i/len(excerpts)] = kernel.Sum(contents[i]) / 2
	}
	picked := covering(contents, digestExcerpts)
	for i, e := range excerpts {
		if slices.Contains(picked, i) {
			inside = extended(inside, e)
		} else {
			outside = extended(outside, e)
		}
	}
	return inside, outside
}

// extended appends a span, or lengthens the last one if they meet.
func extended(spans []cells.Span, next cells.Span) []cells.Span {
	if last := len(spans) - 1; last >= 0 && spans[last].To == next.From {
		spans[last].To = next.To
		return spans
	}
	return append(spans, next)
}

// covering picks up to n contents, one by one, so that the sum of the roots of their
// total is greatest: what has not been seen yet is worth most. It returns them in order.
func covering(contents [][]float32, n int) []int {
	have, roots := make([]float32, len(contents[0])), make([]float32, len(contents[0]))
	var picked []int
	for range min(n, len(contents)) {
		best, most := 0, float32(math.Inf(-1))
		for i, content := range contents {
			kernel.Add(roots, have, content)
			kernel.Sqrt(roots, roots)
			if worth := kernel.Sum(roots); worth > most && !slices.Contains(picked, i) {
				best, most = i, worth
			}
		}
		picked = append(picked, best)
		kernel.Add(have, have, contents[best])
	}
	slices.Sort(picked)
	return picked
}
