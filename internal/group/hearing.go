package group

import (
	"context"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/nmf"
)

// A hearing is one working fit of the mix, with the owners of its notes.
type hearing struct {
	templates *notes.Templates
	windows   []window

	exampleTakes []*notes.Take
	played       [][]float64 // each component's share of each example
}

// A window is a span of frames, with the working activations there and their owners.
type window struct {
	from, to int
	h        *matrix.Matrix // at the level of the passage, whose mean is 1
	level    float32
	owners   notes.Owners
	kept     *notes.Passage // unless the recording is too long for that
}

// newHearing makes a working fit from one of the starts, and returns the activations in the mix too.
func (s *sorting) newHearing(ctx context.Context, start int, mix *notes.Passage, examples []*notes.Passage) (*hearing, *matrix.Matrix, error) {
	var watch func(nmf.Step)
	if start == 0 {
		watch = s.watch
	}
	templates, h, err := notes.Fit(ctx, s.bands, start, watch, append([]*notes.Passage{mix}, examples...)...)
	if err != nil {
		return nil, nil, err
	}
	heard := &hearing{templates: templates, exampleTakes: s.exampleNotes(templates, examples, h[1:])}
	for _, example := range h[1:] {
		heard.played = append(heard.played, templates.Shares(example))
	}
	return heard, h[0], nil
}

func (s *sorting) watch(step nmf.Step) {
	s.workingLoss = append(s.workingLoss, step.Loss)
	if s.Progress != nil {
		s.Progress(Progress{"templates", step.Iteration, step.Iterations, &step})
	}
}

// sortAtOnce hears a short recording whole, once from each start, and with more
// notes than a long one has time for.
func (s *sorting) sortAtOnce(ctx context.Context, examples []*notes.Passage) error {
	mix, err := s.hear(matrix.Range(0, s.spec.Frames()), true)
	if err != nil {
		return err
	}
	budget := min(notes.Budget(mix.Seconds())*3/2, notes.Budget(glanceSeconds))
	hearings, takes := make([]*hearing, notes.Starts), make([]*notes.Take, notes.Starts)
	err = parallel.For(notes.Starts, func(i int) error {
		heard, h, err := s.newHearing(ctx, i, mix, examples)
		if err == nil {
			hearings[i], takes[i] = heard, heard.templates.Take(mix, h, budget)
		}
		return err
	})
	if err != nil {
		return err
	}
	if s.Stems == 0 {
		s.Stems = countInstruments(takes...)
	}
	s.hearing, s.others = hearings[0], hearings[1:]
	return parallel.For(notes.Starts, func(i int) error {
		owners := takes[i].Owners(shareOut(s.Stems, takes[i], hearings[i].exampleTakes))
		hearings[i].windows = []window{{to: mix.Y.Cols, h: takes[i].H, level: mix.Level, owners: owners}}
		return ctx.Err()
	})
}

// estimate returns each stem's part of the working activations and of WH, over
// level, at some frames, which must rise.
func (h *hearing) estimate(stems int, frames []int, level float32) (owned, parts []*matrix.Matrix) {
	for stem := range stems {
		own := matrix.New(notes.Rank, len(frames))
		for at := 0; at < len(frames); {
			i, _ := slices.BinarySearchFunc(h.windows, frames[at], func(w window, t int) int { return w.to - 1 - t })
			w := h.windows[i]
			part := w.owners.Part(w.h, stem)
			for ; at < len(frames) && frames[at] < w.to; at++ {
				kernel.Scale(own.Col(at), part.Col(frames[at]-w.from), w.level/max(level, 1e-36))
			}
		}
		owned, parts = append(owned, own), append(parts, matrix.Product(h.templates.W, own))
	}
	return owned, parts
}

// match returns, for each of our stems, the one of another hearing that is the same
// instrument: that of the same example, or else the most alike first.
func (s *sorting) match(ours, theirs []*matrix.Matrix) []int {
	length := func(m *matrix.Matrix) float64 { return math.Sqrt(kernel.Dot64(m.Data, m.Data)) + 1e-30 }
	n := len(ours)
	alike := make([]float64, n*n)
	for j, other := range theirs {
		by := length(other)
		for i, own := range ours {
			alike[i*n+j] = kernel.Dot64(own.Data, other.Data) / by / length(own)
		}
	}
	for _, e := range s.Examples {
		alike[e.Stem*n+e.Stem] = 2
	}
	matches := make([]int, n)
	for range n {
		best := slices.Index(alike, slices.Max(alike))
		matches[best/n] = best % n
		for other := range n {
			alike[best/n*n+other], alike[other*n+best%n] = -1, -1
		}
	}
	return matches
}
