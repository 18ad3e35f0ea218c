package recipe

import (
	"context"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/notes"
)

// sortInWindows sorts a digest of a long mix, and then each window against the
// digest, so that an instrument keeps its stem.
func (s *sorting) sortInWindows(ctx context.Context) error {
	sample, err := s.read(s.sample(), false)
	if err != nil {
		return err
	}
	fit, err := s.newWorkingFit(ctx, 0, sample)
	if err != nil {
		return err
	}
	s.fits, fit.owners = []*workingFit{fit}, make([]notes.Owners, len(s.windows))
	if fit.h, fit.levels, err = s.workingActivations(ctx, fit.templates); err != nil {
		return err
	}
	digest, err := s.digest(ctx, fit)
	if err != nil {
		return err
	}
	if s.stems == 0 {
		s.stems = countInstruments(digest)
	}
	digest.Settle(shareOut(s.stems, digest, fit.exampleNotes))
	known := []*notes.NoteSet{digest.Foremost(digestNotes)}
	return s.eachBlock(ctx, "notes", len(s.windows), func(i int) error {
		p, err := s.readWindow(i, true)
		if err == nil {
			set := fit.templates.Cut(p, fit.h.Slice(s.windows[i].from, s.windows[i].to), notes.Budget(p.Seconds()))
			fit.owners[i] = set.Owners(shareOut(s.stems, set, known))
		}
		return err
	})
}

// workingActivations fits the templates' activations in each window, and returns the windows' levels too.
func (m *bandedMix) workingActivations(ctx context.Context, t *notes.Templates) (*matrix.Matrix, []float32, error) {
	levels := make([]float32, len(m.windows))
	h, err := m.activations(ctx, "activations", notes.Rank, m.windows, func(i int) (*matrix.Matrix, error) {
		p, err := m.readWindow(i, false)
		if err != nil {
			return nil, err
		}
		levels[i] = p.Level
		return t.Activations(ctx, p.Y)
	})
	return h, levels, err
}

// digest returns the notes of excerpts that between them show all that the mix holds.
func (s *sorting) digest(ctx context.Context, fit *workingFit) (*notes.NoteSet, error) {
	excerpts, contents := s.excerpts(fit)
	var frames []int
	for _, i := range covering(contents, digestExcerpts) {
		frames = append(frames, excerpts[i].frames()...)
	}
	p, err := s.read(frames, true)
	if err != nil {
		return nil, err
	}
	h, err := fit.templates.Activations(ctx, p.Y)
	if err != nil {
		return nil, err
	}
	return fit.templates.Cut(p, h, notes.Budget(p.Seconds())), nil
}

// excerpts divides the windows into spans, and says what each holds: how much
// of each component, and which sixth of the mix.
func (s *sorting) excerpts(fit *workingFit) (excerpts []span, contents [][]float32) {
	const sections = 6
	loudest := slices.Max(fit.levels) + 1e-36
	for window, w := range s.windows {
		length := w.to - w.from
		count := max(1, length/framesIn(s.spec, excerptSeconds))
		for i := range count {
			excerpt := span{w.from + i*length/count, w.from + (i+1)*length/count}
			content := make([]float32, notes.Rank+sections)
			for t := excerpt.from; t < excerpt.to; t++ {
				kernel.Axpy(fit.levels[window]/loudest, fit.h.Col(t), content[:notes.Rank])
			}
			content[notes.Rank+sections*excerpt.from/s.spec.Frames()] = kernel.Sum(content) / 2
			excerpts, contents = append(excerpts, excerpt), append(contents, content)
		}
	}
	return excerpts, contents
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
