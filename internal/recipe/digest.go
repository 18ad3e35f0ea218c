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
	fit, h, err := s.newWorkingFit(ctx, 0, sample)
	if err != nil {
		return err
	}
	digest, err := s.notesOf(ctx, fit, s.digestOf(frames, h))
	if err != nil {
		return err
	}
	sets := []*notes.NoteSet{digest}
	shares, err := s.settle([]*workingFit{fit}, sets)
	if err != nil {
		return err
	}
	masks, err := s.masksOf(ctx, fit, sets, shares)
	if err != nil {
		return err
	}
	digest.Settle(shares[0])
	profile, known := s.profileOf(digest.Passage, masks), []*notes.NoteSet{digest.Foremost(int(knob("dnotes", digestNotes)))}
	digest.Free()

	windows := split(s.spec, s.sounding, knob("window", windowSeconds))
	return s.eachBlock(ctx, "notes", len(windows), func(i int) error {
		wide := windows[i].Widened(namer.Margin, cells.Whole(s.spec))
		set, err := s.notesOf(ctx, fit, []cells.Span{wide})
		if err != nil {
			return err
		}
		defer set.Free()
		masks, err := s.masksOf(ctx, fit, []*notes.NoteSet{set}, []*matrix.Matrix{sorter.ShareOut(s.stems, set, known)})
		if err != nil {
			return err
		}
		refine(profile, set.Excerpts[0], masks)
		return s.set(windows[i], masks, set.Excerpts[0].Classes, wide.From)
	})
}

// notesOf returns the notes of spans of the mix under a fit's templates.
func (s *sorting) notesOf(ctx context.Context, fit *workingFit, spans []cells.Span) (*notes.NoteSet, error) {
	p, err := s.listen(s.spec, spans)
	if err != nil {
		return nil, err
	}
	h, err := fit.Activations(ctx, p.Y)
	if err != nil {
		return nil, err
	}
	return fit.Cut(p, h, notes.Budget(p.Seconds())), nil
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
	return matrix.Pick(excerpts, covering(contents, int(knob("dex", digestExcerpts))))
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
