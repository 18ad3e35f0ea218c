package recipe

import (
	"context"
	"math"
	"slices"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/namer"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/internal/refiner"
	"separate/internal/sorter"
)

// sortInWindows sorts a digest of a long mix, and then each window against the
// digest, so that an instrument keeps its stem.
func (s *sorting) sortInWindows(ctx context.Context) error {
	frames := s.sample(s.spec)
	sample, err := notes.Read(s.spec, s.bands, frames)
	if err != nil {
		return err
	}
	fits, activations, err := s.workingFits(ctx, sample)
	if err != nil {
		return err
	}
	digest, err := s.notesOf(ctx, fits, s.digestOf(frames, activations[0]), 0)
	if err != nil {
		return err
	}
	s.Report("digest", 1, 2)
	shares, masks, err := s.sortNotes(ctx, fits, digest)
	if err != nil {
		return err
	}
	profile, known := refiner.NewProfile(digest[0].Excerpts, masks), make([][]*notes.NoteSet, len(fits))
	for i, set := range digest {
		kernel.Pow(shares[i].Data, shares[i].Data, settledPower)
		shares[i].Normalise()
		set.Settle(shares[i])
		known[i] = []*notes.NoteSet{set.Foremost(digestNotes)}
	}
	digest[0].Free()
	s.Report("digest", 2, 2)

	instruments, windows := len(masks), split(s.spec, s.sounding, windowSeconds)
	return s.eachBlock(ctx, "notes", len(windows), func(i int) error {
		wide := windows[i].Widened(refiner.Margin, cells.Whole(s.spec))
		sets, err := s.notesOf(ctx, fits, []cells.Span{wide}, namer.Margin-refiner.Margin)
		if err != nil {
			return err
		}
		defer sets[0].Free()
		shares := make([]*matrix.Matrix, len(sets))
		for i, set := range sets {
			shares[i] = sorter.ShareOut(instruments, set, known[i])
		}
		masks, err := s.masksOf(ctx, fits[0], sets, shares)
		if err != nil {
			return err
		}
		profile.Refine(sets[0].Excerpts[0], masks)
		return s.set(windows[i], masks, sets[0].Excerpts[0].Classes, wide.From)
	})
}

// notesOf returns the notes of spans of the mix under each fit's templates.
func (s *sorting) notesOf(ctx context.Context, fits []*workingFit, spans []cells.Span, margin int) ([]*notes.NoteSet, error) {
	p, err := s.listen(s.spec, spans, margin)
	if err != nil {
		return nil, err
	}
	sets := make([]*notes.NoteSet, len(fits))
	return sets, parallel.For(len(fits), func(i int) error {
		h, err := fits[i].Activations(ctx, p.Y)
		if err == nil {
			sets[i] = fits[i].Cut(p, h, notes.Budget(windowNotes*p.Seconds()))
		}
		return err
	})
}

// digestOf returns excerpts that between them show all that the mix holds: every component,
// and every sixth of its length. It goes by the working activations h of some frames.
func (s *sorting) digestOf(frames []int, h *matrix.Matrix) []cells.Span {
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
	return matrix.Pick(excerpts, covering(contents, digestExcerpts))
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
