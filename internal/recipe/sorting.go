package recipe

import (
	"cmp"
	"context"
	"math"
	"slices"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/matrix"
	"separate/internal/namer"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/internal/refiner"
	"separate/internal/sorter"
	"separate/nmf"
	"separate/stft"
)

// A sorting divides a mix among instruments that have no names.
//
//  1. The namer says what kind of sound each cell holds.
//  2. A working NMF is fitted from a comb of harmonics for each semitone.
//  3. Its activations are cut into notes, since two instruments may take turns on one pitch.
//  4. The sorter says of each pair of notes whether one instrument plays both, and so shares
//     each note among the stems.
//  5. The refiner corrects the masks that follow from that, cell by cell.
//
// Steps 2 to 4 run up to four times, from different combs, and the results are averaged.
// A long mix is sorted against a digest (digest.go).
type sorting struct {
	Settings
	*division
	bands    *notes.Bands
	examples []soloExample

	shown bool      // the caller's spectrogram is the division's, so the working fit can be shown
	loss  []float64 // of the first fit, on magnitudes with a mean of 1
}

func newSorting(s Settings, d *division, mix *stft.Spectrogram) *sorting {
	return &sorting{Settings: s, division: d, bands: notes.NewBands(d.spec.Bins(), d.spec.Hz(1)), shown: mix.Bins() == d.spec.Bins() && mix.Frames() == d.spec.Frames()}
}

// A workingFit is the templates of a working NMF, with what they make of the examples.
type workingFit struct {
	*notes.Templates
	exampleNotes []*notes.NoteSet
	played       [][]float64 // each component's share of each example
}

// run fills the division. With examples, the number of stems must be given.
func (s *sorting) run(ctx context.Context) error {
	if s.isShort() {
		return s.sortAtOnce(ctx)
	}
	return s.sortInWindows(ctx)
}

// listen reads spans of a recording as one passage, with the namer's opinion of it.
func (s *sorting) listen(spec *stft.Spectrogram, spans []cells.Span, margin int) (*notes.Passage, error) {
	excerpts := make([]*namer.Excerpt, len(spans))
	err := parallel.For(len(spans), func(i int) (err error) {
		excerpts[i], err = namer.Read(spec, spans[i], margin)
		return err
	})
	if err != nil {
		return nil, err
	}
	return notes.ReadNamed(spec, s.bands, excerpts, spec == s.spec)
}

// sortAtOnce sorts a short mix whole, with more notes than a long one has time for.
func (s *sorting) sortAtOnce(ctx context.Context) error {
	mix, err := s.listen(s.spec, s.sounding, 0)
	if err != nil {
		return err
	}
	fits, activations, err := s.workingFits(ctx, mix)
	if err != nil {
		return err
	}
	sets, budget := make([]*notes.NoteSet, len(fits)), min(notes.Budget(mix.Seconds())*3/2, notes.Budget(shortSeconds))
	parallel.Each(len(fits), func(i int) { sets[i] = fits[i].Cut(mix, activations[i], budget) })
	_, masks, err := s.sortNotes(ctx, fits, sets)
	if err != nil {
		return err
	}
	profile, at := refiner.NewProfile(mix.Excerpts, masks), 0
	for _, e := range mix.Excerpts {
		own := make([]*matrix.Matrix, len(masks))
		for stem, m := range masks {
			own[stem] = m.Slice(at, at+e.Len())
		}
		profile.Refine(e, own)
		if err := s.set(e.Span, own, e.Classes, e.From); err != nil {
			return err
		}
		at += e.Len()
	}
	return ctx.Err()
}

// workingFits fits a passage of the mix from as many starts as the mix's length leaves time for.
func (s *sorting) workingFits(ctx context.Context, mix *notes.Passage) ([]*workingFit, []*matrix.Matrix, error) {
	starts := min(max(framesIn(s.spec, sortedSeconds)/cells.Len(s.sounding), 1), notes.Starts)
	fits, activations := make([]*workingFit, starts), make([]*matrix.Matrix, starts)
	return fits, activations, parallel.For(starts, func(i int) (err error) {
		fits[i], activations[i], err = s.newWorkingFit(ctx, i, mix)
		return err
	})
}

// newWorkingFit fits a passage of the mix and the examples from one of the starts. It returns the mix's activations too.
func (s *sorting) newWorkingFit(ctx context.Context, start int, mix *notes.Passage) (*workingFit, *matrix.Matrix, error) {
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
		return nil, nil, err
	}
	fit := &workingFit{Templates: templates}
	for i, e := range s.examples {
		set := templates.Cut(e.passage, h[1+i], min(notes.ExampleBudget, allExampleNotes/len(s.examples)))
		fit.exampleNotes, fit.played = append(fit.exampleNotes, set), append(fit.played, templates.Shares(h[1+i]))
	}
	return fit, h[0], nil
}

func (s *sorting) record(step nmf.Step) {
	s.loss = append(s.loss, step.Loss)
	if watch := s.watch("templates", step.Iterations); watch != nil && s.shown {
		watch(step)
	}
}

// sortNotes sorts each fit's notes of one passage. It returns their shares, and the masks that follow.
func (s *sorting) sortNotes(ctx context.Context, fits []*workingFit, sets []*notes.NoteSet) (shares, masks []*matrix.Matrix, err error) {
	if shares, err = s.settle(fits, sets); err != nil {
		return nil, nil, err
	}
	masks, err = s.masksOf(ctx, fits[0], sets, shares)
	return shares, masks, err
}

// settle decides on the number of instruments, and returns each set's shares of its notes.
// Stems that would only be copies of each other are not made. A stem for all that the examples
// leave is sorted as the instruments that it holds, or a singer would be split off in its place.
func (s *sorting) settle(fits []*workingFit, sets []*notes.NoteSet) ([]*matrix.Matrix, error) {
	stems, shares := s.Stems, make([]*matrix.Matrix, len(sets))
	gathers := len(s.examples) > 0 && stems == len(ExampleNames(s.Examples))+1
	if stems == 0 || gathers {
		stems = max(stems, sorter.Count(sets...))
	}
	for _, fit := range fits {
		for i, set := range fit.exampleNotes {
			known := matrix.New(stems, len(set.Notes))
			for n := range known.Cols {
				known.Col(n)[s.examples[i].stem] = 1
			}
			set.Settle(known)
		}
	}
	for {
		distinct := make([]int, len(sets))
		parallel.Each(len(sets), func(i int) {
			shares[i] = sorter.ShareOut(stems, sets[i], fits[i].exampleNotes)
			distinct[i] = sorter.Distinct(sets[i], shares[i])
		})
		if len(s.examples) > 0 || slices.Max(distinct) == stems {
			return shares, s.begin(min(stems, cmp.Or(s.Stems, stems)))
		}
		stems = slices.Max(distinct)
	}
}

// masksOf returns the stems' masks of a passage's cells, from sets of its notes with their shares. fit made the first.
func (s *sorting) masksOf(ctx context.Context, fit *workingFit, sets []*notes.NoteSet, shares []*matrix.Matrix) ([]*matrix.Matrix, error) {
	owned, estimates := sets[0].Divide(shares[0])
	for i, set := range sets[1:] {
		_, more := set.Divide(shares[1+i])
		for stem, match := range s.match(estimates, more) {
			kernel.Add(estimates[stem].Data, estimates[stem].Data, more[match].Data)
		}
	}
	if err := s.blendExampleFit(ctx, fit, sets[0].Y, owned, estimates); err != nil {
		return nil, err
	}
	mask.Share(values(estimates), notes.SharePower)
	return sets[0].InRows(s.bands, estimates), nil
}

// match returns, for each of our stems, the one of another fit that is the same
// instrument: that of the same example, or else the most alike first.
func (s *sorting) match(ours, theirs []*matrix.Matrix) []int {
	n := len(ours)
	alike := make([]float64, n*n)
	for j, other := range theirs {
		for i, own := range ours {
			alike[i*n+j] = cosine(own, other)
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

// cosine says how alike two estimates are, from 0 to 1.
func cosine(a, b *matrix.Matrix) float64 {
	return kernel.Dot64(a.Data, b.Data) / (math.Sqrt(kernel.Dot64(a.Data, a.Data)*kernel.Dot64(b.Data, b.Data)) + 1e-60)
}
