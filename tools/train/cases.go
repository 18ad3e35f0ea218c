package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"separate/internal/cells"
	"separate/internal/namer"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/matrix"
	"separate/sound"
	"separate/stft"
)

var errUnfit = errors.New("an instrument is all but silent in this passage")

// writeCases writes the cases from first up to last that are not in the folder yet: for each,
// NUMBER.notes for the sorter and, if it has several stems, NUMBER.cells for the refiner.
func writeCases(ctx context.Context, l *library, folder string, first, last int) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return parallel.For(last-first, func(i int) error {
		name := filepath.Join(folder, fmt.Sprintf("%06d", first+i))
		if _, err := os.Stat(name + ".notes"); err == nil {
			return nil
		}
		d := newDice(first+i, -1)
		for range 100 {
			c, err := newCase(ctx, d, l)
			if err == nil {
				return c.write(d, name)
			} else if !errors.Is(err, errUnfit) {
				return err
			}
		}
		return errors.New("no piece makes a case")
	})
}

// A view is a span of a mix, or of one stem alone.
type view struct {
	span  cells.Span
	alone int // the stem, or -1 for the mix
}

// A lesson is one case: a mix cut into notes, with the truth about them.
type lesson struct {
	single bool
	bands  *notes.Bands
	mix    *stft.Spectrogram
	stems  []*stft.Spectrogram
	sets   []*notes.NoteSet // the notes to sort, and then those whose stems are known
	truths []*matrix.Matrix // of each set, stems × notes: each stem's energy in each note
}

func newCase(ctx context.Context, d dice, l *library) (*lesson, error) {
	const second = 40 // frames, about
	draw := d.Float64()
	span := cells.Span{To: second * pick(d, 6, 8, 11, 11, 11, 16)}
	other := cells.Span{From: 10 * second, To: 18 * second}
	if draw > 0.62 {
		span.To = other.From
	} else {
		other = span
	}
	s := newStudio(d, l, other.To*window.Hop, pick(d, 1, 1, 2))
	takes := s.arrange(l)
	if d.chance(0.22) { // chamber music, of which a small library may have none
		outside := func(t take) bool { return t.role != "line" && t.kind != "keys" }
		for tries := 0; tries < 200 && slices.ContainsFunc(takes, outside); tries++ {
			takes = s.arrange(l)
		}
	}
	c := d.cast(takes, pick(d, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 5, 5, 6))
	withRest := draw > 0.9 && len(instrumentsOf(takes)) > 2
	if withRest {
		c = d.castWithRest(takes)
	}
	stems, err := s.recordCast(c)
	if err != nil {
		return nil, err
	}

	views := []view{{span, -1}}
	switch {
	case draw <= 0.62 || len(stems) == 1:
	case draw < 0.76: // a window of a long piece, after its digest
		views = append(views, view{other, -1})
	default:
		examples := len(stems)
		if withRest {
			examples--
		} else if d.chance(0.2) {
			examples = 1 + d.IntN(examples)
		}
		for stem := range examples {
			views = append(views, view{cells.Span{From: other.To - second*pick(d, 4, 6, 8), To: other.To}, stem})
		}
	}
	for i, stem := range stems {
		if len(views) > 1 && len(stems) > 2 && d.chance(0.1) { // it sits out the passage to sort
			fade(stem, -window.Size, (span.To+cells.Step)*window.Hop, 0)
		} else if from := d.IntN(s.length); i > 0 && d.chance(0.13) {
			fade(stem, from-s.length/6, from+s.length/6, 0)
		}
	}
	made := &lesson{single: c.single}
	return made, made.hear(ctx, s.master(stems), stems, views)
}

// hear takes the views of a mix through the product's own steps, up to the notes.
func (c *lesson) hear(ctx context.Context, mix *sound.Buffer, stems []*sound.Buffer, views []view) (err error) {
	if c.mix, c.stems, err = spectrogramsOf(mix, stems); err != nil {
		return err
	}
	c.bands = notes.NewBands(c.mix.Bins(), c.mix.Hz(1))
	var passages []*notes.Passage
	for _, v := range views {
		spec := c.mix
		if v.alone >= 0 {
			spec = c.stems[v.alone]
		}
		excerpt, err := namer.Read(spec, v.span, 0)
		if err != nil {
			return err
		}
		p, err := notes.ReadNamed(spec, c.bands, []*namer.Excerpt{excerpt}, v.alone < 0)
		if err != nil {
			return err
		}
		if slices.Max(p.Levels) < 0.02 {
			return errUnfit
		}
		passages = append(passages, p)
	}
	templates, activations, err := notes.Fit(ctx, c.bands, int(mix.Len())/window.Hop/40%notes.Starts, nil, passages...)
	if err != nil {
		return err
	}
	for i, v := range views {
		budget := notes.Budget(passages[i].Seconds()) * 5 / 4
		if v.alone >= 0 {
			budget = notes.ExampleBudget
		}
		set := templates.Cut(passages[i], activations[i], budget)
		if len(set.Notes) == 0 {
			return errUnfit
		}
		truth, err := c.truthOf(set, v)
		if err != nil {
			return err
		}
		if i > 0 {
			set.Settle(sharesOf(truth))
		}
		c.sets, c.truths = append(c.sets, set), append(c.truths, truth)
	}
	if energy := matrix.Beside(c.truths...).RowSums(); slices.Min(energy) < 0.01*slices.Max(energy) {
		return errUnfit
	}
	return nil
}
