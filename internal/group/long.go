package group

import (
	"context"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/notes"
)

// The digest of a long recording is so many excerpts of so many seconds.
const digestExcerpts, excerptSeconds = 16, 3

// keptNotes is how many of the digest's notes each window is compared with.
const keptNotes = 200

// sortInWindows sorts a digest of the recording, and then each window against the digest.
func (s *sorting) sortInWindows(ctx context.Context, examples []*notes.Passage) error {
	sample, err := s.hear(s.sample(), false)
	if err != nil {
		return err
	}
	if s.hearing, _, err = s.newHearing(ctx, 0, sample, examples); err != nil {
		return err
	}
	if err := s.fitWindows(ctx); err != nil {
		return err
	}
	digest, err := s.digest(ctx)
	if err != nil {
		return err
	}
	if s.Stems == 0 {
		s.Stems = countInstruments(digest)
	}
	digest.Settle(shareOut(s.Stems, digest, s.exampleTakes))
	known := []*notes.Take{digest.Foremost(keptNotes)}
	return s.eachWindow(ctx, "notes", func(w *window) error {
		p, err := s.hearWindow(w, true)
		if err == nil {
			take := s.templates.Take(p, w.h, notes.Budget(p.Seconds()))
			w.owners = take.Owners(shareOut(s.Stems, take, known))
		}
		return err
	})
}

// sample returns the frames to learn templates from. Those of a long recording grow in number, slowly.
func (s *sorting) sample() []int {
	most := framesIn(s.spec, sampleSeconds)
	return matrix.Spread(s.spec.Frames(), min(max(most, s.spec.Frames()/8), 6*most))
}

// fitWindows divides the recording into windows, and fits the working activations in each.
func (s *sorting) fitWindows(ctx context.Context) error {
	total := s.spec.Frames()
	s.windows = make([]window, total/framesIn(s.spec, windowSeconds))
	for i := range s.windows {
		s.windows[i] = window{from: i * total / len(s.windows), to: (i + 1) * total / len(s.windows)}
	}
	return s.eachWindow(ctx, "activations", func(w *window) error {
		p, err := s.hearWindow(w, false)
		if err != nil {
			return err
		}
		w.level = p.Level
		w.h, err = s.templates.Activations(ctx, p.Y)
		return err
	})
}

// digest returns the notes of excerpts that between them show all that the recording holds.
func (s *sorting) digest(ctx context.Context) (*notes.Take, error) {
	excerpts, contents := s.excerpts()
	var frames []int
	for _, i := range covering(contents, digestExcerpts) {
		frames = append(frames, matrix.Range(excerpts[i][0], excerpts[i][1])...)
	}
	p, err := s.hear(frames, true)
	if err != nil {
		return nil, err
	}
	h, err := s.templates.Activations(ctx, p.Y)
	if err != nil {
		return nil, err
	}
	return s.templates.Take(p, h, notes.Budget(p.Seconds())), nil
}

// excerpts divides the windows into spans of frames, and says what each holds:
// how much of each component, and which sixth of the recording.
func (s *sorting) excerpts() (spans [][2]int, contents [][]float32) {
	const sections = 6
	var loudest float32
	for _, w := range s.windows {
		loudest = max(loudest, w.level)
	}
	for _, w := range s.windows {
		count := max(1, w.h.Cols/framesIn(s.spec, excerptSeconds))
		for i := range count {
			from, to := i*w.h.Cols/count, (i+1)*w.h.Cols/count
			content := make([]float32, notes.Rank+sections)
			for t := from; t < to; t++ {
				kernel.Axpy(w.level/(loudest+1e-36), w.h.Col(t), content[:notes.Rank])
			}
			content[notes.Rank+sections*(w.from+from)/s.spec.Frames()] = kernel.Sum(content) / 2
			spans, contents = append(spans, [2]int{w.from + from, w.from + to}), append(contents, content)
		}
	}
	return spans, contents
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
