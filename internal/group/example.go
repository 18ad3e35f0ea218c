package group

import (
	"cmp"
	"context"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/nmf"
	"separate/stft"
)

// exampleSeconds is the most that the network hears of each example.
const exampleSeconds = 14

// Templates returns the templates of an instrument that plays alone, one a note or drum, strongest first.
func Templates(ctx context.Context, spec *stft.Spectrogram) (*matrix.Matrix, error) {
	const most, leastShare = 40, 0.001
	bands := notes.NewBands(spec.Bins(), spec.Hz(1))
	p, err := notes.Hear(spec, bands, matrix.Spread(spec.Frames(), framesIn(spec, sampleSeconds)), false)
	if err != nil {
		return nil, err
	}
	t, h, err := notes.Fit(ctx, bands, 0, nil, p)
	if err != nil {
		return nil, err
	}
	shares, order := t.Shares(h[0]), matrix.Range(0, notes.Rank)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(shares[b], shares[a]) })
	order = slices.DeleteFunc(order, func(c int) bool { return shares[c] < leastShare*slices.Max(shares) })
	order = order[:min(len(order), most)]
	// Alone, the strong templates take in what the faint ones held.
	fit, err := nmf.Fit(ctx, p.Y, nmf.Settings{W: t.W.PickCols(order), H: h[0].PickRows(order), Iterations: 20, SkipLoss: true})
	if err != nil {
		return nil, err
	}
	return bands.Spread(fit.W), nil
}

// hearExamples reads each example, or highlights of a long one.
func (s *sorting) hearExamples() ([]*notes.Passage, error) {
	var passages []*notes.Passage
	for _, e := range s.Examples {
		frames, err := highlights(e.Spectrogram)
		if err != nil {
			return nil, err
		}
		p, err := notes.Hear(e.Spectrogram, s.bands, frames, false)
		if err != nil {
			return nil, err
		}
		passages = append(passages, p)
	}
	return passages, nil
}

// highlights returns all frames of a short recording. Of a long one it returns
// single seconds, evenly spread over those that are not faint.
func highlights(spec *stft.Spectrogram) ([]int, error) {
	second := framesIn(spec, 1)
	if spec.Frames() <= (exampleSeconds+1)*second {
		return matrix.Range(0, spec.Frames()), nil
	}
	levels := make([]float64, spec.Frames()/second)
	for i := range levels {
		y, err := spec.Magnitude(matrix.Range(i*second, (i+1)*second))
		if err != nil {
			return nil, err
		}
		levels[i] = kernel.Sum64(y.Data)
	}
	faint := slices.Max(levels) / 10
	sounding := slices.DeleteFunc(matrix.Range(0, len(levels)), func(i int) bool { return levels[i] < faint })
	var frames []int
	for _, i := range matrix.Spread(len(sounding), exampleSeconds) {
		frames = append(frames, matrix.Range(sounding[i]*second, (sounding[i]+1)*second)...)
	}
	return frames, nil
}

// exampleNotes cuts the examples into notes whose stem is settled.
func (s *sorting) exampleNotes(t *notes.Templates, examples []*notes.Passage, h []*matrix.Matrix) (takes []*notes.Take) {
	for i, p := range examples {
		take := t.Take(p, h[i], min(notes.ExampleBudget, 400/len(examples)))
		shares := matrix.New(s.Stems, len(take.Notes))
		for n := range shares.Cols {
			shares.Col(n)[s.Examples[i].Stem] = 1
		}
		take.Settle(shares)
		takes = append(takes, take)
	}
	return takes
}
