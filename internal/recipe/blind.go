package recipe

import (
	"context"
	"slices"

	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/stft"
)

// Blind finds the instruments of a mix in two steps.
//
//  1. Who owns what? The notes of a working NMF are sorted into instruments,
//     which gives each stem its share of Y (sorting.go).
//  2. Each share gets an NMF of its own. Side by side, these are the factors
//     (stemfit.go).
func Blind(ctx context.Context, mix *stft.Spectrogram, s Settings) (*Factors, error) {
	return newBandedMix(mix, s).separate(ctx, nil)
}

// separate takes both steps, steered by any examples.
func (m *bandedMix) separate(ctx context.Context, examples []soloExample) (*Factors, error) {
	sorted, err := m.sortNotes(ctx, examples)
	if err != nil {
		return nil, err
	}
	f, err := m.fitStems(ctx, sorted.stems, sorted.fits[0].templates, sorted.divide)
	if err != nil {
		return nil, err
	}
	f.Loss = slices.Insert(f.Loss, 0, Stage{Name: "templates", Loss: sorted.loss})
	return f, nil
}

// A divider is what step 1 hands to step 2. It divides a passage of the mix, at
// frames that rise, among the stems. It must be safe for concurrent use.
type divider func(ctx context.Context, p *notes.Passage, frames []int) (division, error)

// A division says who owns what in a passage. It has a matrix for each stem.
type division struct {
	masks []*matrix.Matrix // bands × frames: the stem's share of Y; they add up to 1
	owned []*matrix.Matrix // notes.Rank × frames: its part of the working activations, where its fit starts
}

// A bandedMix is the mix as both steps read it: in bands, and if it is long, a
// window at a time, so that memory does not follow the length.
type bandedMix struct {
	Settings
	spec     *stft.Spectrogram
	bands    *notes.Bands
	residual *residual // if not nil, only that part of the mix is read

	windows []span           // one for a short mix
	kept    []*notes.Passage // of each window, once read; nil if the mix is too long for that
}

func newBandedMix(spec *stft.Spectrogram, s Settings) *bandedMix {
	m := &bandedMix{Settings: s, spec: spec, bands: notes.NewBands(spec.Bins(), spec.Hz(1))}
	total, count := spec.Frames(), 1
	if total > framesIn(spec, shortSeconds) {
		count = total / framesIn(spec, windowSeconds)
	}
	for i := range count {
		m.windows = append(m.windows, span{i * total / count, (i + 1) * total / count})
	}
	if total <= framesIn(spec, keptSeconds) {
		m.kept = make([]*notes.Passage, count)
	}
	return m
}

// read reads frames of the mix, and with stereo the place of each sound.
func (m *bandedMix) read(frames []int, stereo bool) (*notes.Passage, error) {
	p, err := notes.Read(m.spec, m.bands, frames, stereo)
	if err == nil && m.residual != nil {
		p.Weigh(m.residual.mask(m.bands, frames))
	}
	return p, err
}

// readWindow reads a window, unless it was kept.
func (m *bandedMix) readWindow(window int, stereo bool) (_ *notes.Passage, err error) {
	if m.kept == nil {
		return m.read(m.windows[window].frames(), stereo)
	}
	if m.kept[window] == nil {
		m.kept[window], err = m.read(m.windows[window].frames(), true)
	}
	return m.kept[window], err
}

// sample returns the frames to learn templates from. Those of a long recording grow in number, slowly.
func (m *bandedMix) sample() []int {
	most := framesIn(m.spec, sampleSeconds)
	return matrix.Spread(m.spec.Frames(), min(max(most, m.spec.Frames()/8), 6*most))
}
