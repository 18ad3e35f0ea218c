package recipe

import (
	"context"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/nmf"
)

// A sorting says who owns each note of a mix.
//
//  1. A working NMF is fitted from a comb of harmonics for each semitone.
//  2. Its activations are cut into notes, since two instruments may take turns on one pitch.
//  3. The sorter says of each pair of notes whether one instrument plays both.
//  4. A symmetric NMF of those answers shares each note among the stems (cluster.go).
//
// A short mix goes through this several times, from different combs, and the
// results are averaged. A long one is sorted against a digest (digest.go).
type sorting struct {
	*bandedMix
	examples []soloExample

	stems int // given, or else estimated
	fits  []*workingFit
	loss  []float64 // of the first fit, on magnitudes with a mean of 1
}

// A workingFit is one NMF of the whole mix, with the owners of its notes.
type workingFit struct {
	templates *notes.Templates
	h         *matrix.Matrix // notes.Rank × frames, each window at the level of its passage
	levels    []float32      // of each window
	owners    []notes.Owners // of each window

	exampleNotes []*notes.NoteSet
	played       [][]float64 // each component's share of each example
}

// sortNotes is step 1 of [Blind]. With examples, the number of stems must be given.
func (m *bandedMix) sortNotes(ctx context.Context, examples []soloExample) (*sorting, error) {
	s := &sorting{bandedMix: m, examples: examples, stems: m.Stems}
	if len(m.windows) == 1 {
		return s, s.sortAtOnce(ctx)
	}
	return s, s.sortInWindows(ctx)
}

// sortAtOnce sorts a short mix whole, once from each start, and with more notes
// than a long one has time for.
func (s *sorting) sortAtOnce(ctx context.Context) error {
	mix, err := s.read(s.windows[0].frames(), true)
	if err != nil {
		return err
	}
	budget := min(notes.Budget(mix.Seconds())*3/2, notes.Budget(shortSeconds))
	s.fits = make([]*workingFit, notes.Starts)
	sets := make([]*notes.NoteSet, notes.Starts)
	err = parallel.For(notes.Starts, func(i int) (err error) {
		if s.fits[i], err = s.newWorkingFit(ctx, i, mix); err == nil {
			sets[i] = s.fits[i].templates.Cut(mix, s.fits[i].h, budget)
		}
		return err
	})
	if err != nil {
		return err
	}
	if s.stems == 0 {
		s.stems = countInstruments(sets...)
	}
	return parallel.For(notes.Starts, func(i int) error {
		fit := s.fits[i]
		fit.levels, fit.owners = []float32{mix.Level}, []notes.Owners{sets[i].Owners(shareOut(s.stems, sets[i], fit.exampleNotes))}
		return ctx.Err()
	})
}

// newWorkingFit fits a passage of the mix and the examples from one of the starts.
func (s *sorting) newWorkingFit(ctx context.Context, start int, mix *notes.Passage) (*workingFit, error) {
	var watch func(nmf.Step)
	if start == 0 {
		watch = s.record
	}
	passages := []*notes.Passage{mix}
	for _, e := range s.examples {
		passages = append(passages, e.passage)
	}
	templates, h, err := notes.Fit(ctx, s.bands, start, watch, passages...)
	if err != nil {
		return nil, err
	}
	fit := &workingFit{templates: templates, h: h[0]}
	for i, e := range s.examples {
		set := templates.Cut(e.passage, h[1+i], min(notes.ExampleBudget, allExampleNotes/len(s.examples)))
		shares := matrix.New(s.stems, len(set.Notes))
		for n := range shares.Cols {
			shares.Col(n)[e.stem] = 1
		}
		set.Settle(shares)
		fit.exampleNotes, fit.played = append(fit.exampleNotes, set), append(fit.played, templates.Shares(h[1+i]))
	}
	return fit, nil
}

func (s *sorting) record(step nmf.Step) {
	s.loss = append(s.loss, step.Loss)
	if watch := s.watch("templates", step.Iterations); watch != nil {
		watch(step)
	}
}

// divide is the sorting's [divider]: Wiener masks of what the fits give each stem.
func (s *sorting) divide(ctx context.Context, p *notes.Passage, frames []int) (division, error) {
	owned, estimates := s.estimate(s.fits[0], frames, p.Level)
	for _, other := range s.fits[1:] {
		_, more := s.estimate(other, frames, p.Level)
		for stem, match := range s.match(estimates, more) {
			kernel.Add(estimates[stem].Data, estimates[stem].Data, more[match].Data)
		}
	}
	if err := s.blendExampleFit(ctx, p.Y, owned, estimates); err != nil {
		return division{}, err
	}
	mask.Share(values(estimates), sharePower)
	return division{masks: estimates, owned: owned}, nil
}

// estimate returns each stem's part of a fit's H and of its WH, over level, at frames that rise.
func (s *sorting) estimate(fit *workingFit, frames []int, level float32) (owned, estimates []*matrix.Matrix) {
	for stem := range s.stems {
		own := matrix.New(notes.Rank, len(frames))
		for at := 0; at < len(frames); {
			i, _ := slices.BinarySearchFunc(s.windows, frames[at], func(w span, t int) int { return w.to - 1 - t })
			w := s.windows[i]
			part := fit.owners[i].Part(fit.h.Slice(w.from, w.to), stem)
			for ; at < len(frames) && frames[at] < w.to; at++ {
				kernel.Scale(own.Col(at), part.Col(frames[at]-w.from), fit.levels[i]/max(level, 1e-36))
			}
		}
		owned, estimates = append(owned, own), append(estimates, matrix.Product(fit.templates.W, own))
	}
	return owned, estimates
}

// match returns, for each of our stems, the one of another fit that is the same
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
	for _, e := range s.examples {
		alike[e.stem*n+e.stem] = 2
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
