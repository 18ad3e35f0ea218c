package recipe

import (
	"context"
	"math"
	"slices"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/namer"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/internal/sorter"
	"separate/matrix"
	"separate/nmf"
	"separate/stft"
)

// A noteSorter divides a mix among instruments that have no names.
//
//  1. The namer says what kind of sound each cell holds.
//  2. A working NMF is fitted from a comb of harmonics for each semitone.
//  3. Its activations are cut into notes, since two instruments may take turns on one pitch.
//  4. The sorter says of each pair of notes whether one instrument plays both, and so shares
//     each note among the stems.
//  5. The refiner corrects the masks that follow from that, cell by cell.
//
// A digest of the mix is sorted first, and then whatever it leaves out (digest.go).
type noteSorter struct {
	hearing
	reporter
	stems int // 0 is estimated
	bands *notes.Bands
	solos []solo // of the first stems; with them, the number of stems must be given
	shown bool   // the working fit is reported, as it has the shape of the model
}

var sortingStages = []stage{{"templates", 0.3}, {"digest", 0.7}, {"notes", 1.4}}

func newSorter(h hearing, stems int, r reporter) *noteSorter {
	return &noteSorter{hearing: h, reporter: r, stems: stems, bands: notes.NewBands(h.spec.Bins(), h.spec.Hz(1))}
}

// A workingFit is the templates of a working NMF, with what they make of the examples.
type workingFit struct {
	*notes.Templates
	exampleNotes []*notes.NoteSet
	played       [][]float64 // each component's share of each example
}

// listen reads spans of a recording as one passage, with the namer's opinion of it.
func (s *noteSorter) listen(spec *stft.Spectrogram, spans []cells.Span, margin int) (*notes.Passage, error) {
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

// workingFits fits a passage of the mix from each start. It returns the passage's activations too,
// and the loss of the first fit.
func (s *noteSorter) workingFits(ctx context.Context, mix *notes.Passage) (fits []*workingFit, activations []*matrix.Matrix, loss []float64, err error) {
	fits, activations = make([]*workingFit, notes.Starts), make([]*matrix.Matrix, notes.Starts)
	watchers := make([]func(nmf.Step), notes.Starts)
	watchers[0] = func(step nmf.Step) {
		loss = append(loss, step.Loss)
		if s.shown && s.reporter != nil {
			s.watch("templates", step.Iterations)(step)
		}
	}
	err = parallel.For(len(fits), func(i int) (err error) {
		fits[i], activations[i], err = s.newWorkingFit(ctx, i, mix, watchers[i])
		return err
	})
	return fits, activations, loss, err
}

// newWorkingFit fits a passage of the mix and the examples from one of the starts. It returns the mix's activations too.
func (s *noteSorter) newWorkingFit(ctx context.Context, start int, mix *notes.Passage, watch func(nmf.Step)) (*workingFit, *matrix.Matrix, error) {
	passages := []*notes.Passage{mix}
	for _, e := range s.solos {
		passages = append(passages, e.passage)
	}
	templates, h, err := notes.Fit(ctx, s.bands, start, watch, passages...)
	if err != nil {
		return nil, nil, err
	}
	fit := &workingFit{Templates: templates}
	for i, e := range s.solos {
		set := templates.Cut(e.passage, h[1+i], min(notes.ExampleBudget, allExampleNotes/len(s.solos)))
		fit.exampleNotes, fit.played = append(fit.exampleNotes, set), append(fit.played, templates.Shares(h[1+i]))
	}
	return fit, h[0], nil
}

// settle decides on the number of instruments, and returns each set's shares of its notes.
// Stems that would only be copies of each other are not made. A stem for all that the examples
// leave is sorted as the instruments that it holds, or a singer would be split off in its place.
func (s *noteSorter) settle(fits []*workingFit, sets []*notes.NoteSet) []*matrix.Matrix {
	stems, shares := s.stems, make([]*matrix.Matrix, len(sets))
	gathers := len(s.solos) > 0 && stems == len(s.solos)+1
	if stems == 0 || gathers {
		stems = max(stems, sorter.Count(sets...))
	}
	for _, fit := range fits {
		for i, set := range fit.exampleNotes {
			known := matrix.New(stems, len(set.Notes))
			for n := range known.Cols {
				known.Col(n)[i] = 1
			}
			set.Settle(known)
		}
	}
	for {
		distinct := make([]int, len(sets))
		for i, set := range sets { // in turn, since the pairs of one set take up to 200 MB
			shares[i] = sorter.ShareOut(stems, gathers, set, fits[i].exampleNotes)
			distinct[i] = sorter.Distinct(set, shares[i])
		}
		if len(s.solos) > 0 || slices.Max(distinct) == stems {
			return shares
		}
		stems = slices.Max(distinct)
	}
}

// masksOf returns the stems' masks of a passage's cells, from sets of its notes with their shares. fit made the first.
func (s *noteSorter) masksOf(ctx context.Context, fit *workingFit, sets []*notes.NoteSet, shares []*matrix.Matrix) ([]*matrix.Matrix, error) {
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
func (s *noteSorter) match(ours, theirs []*matrix.Matrix) []int {
	n := len(ours)
	alike := make([]float64, n*n)
	for j, other := range theirs {
		for i, own := range ours {
			alike[i*n+j] = cosine(own, other)
		}
	}
	for stem := range s.solos {
		alike[stem*n+stem] = 2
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
