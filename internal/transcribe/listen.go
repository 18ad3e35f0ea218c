package transcribe

import (
	"context"
	"slices"
	"sync"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/internal/pitch"
	"separate/internal/render"
	"separate/internal/transcriber"
	"separate/matrix"
	"separate/sound"
)

// An ear is what the blocks of one mix are heard with.
type ear struct {
	spec      *transcriber.Spectrogram
	masks     *render.Model // whose templates are on the rows of the spectrogram
	modelStep float64
	hearings  []*hearing
	listeners sync.Pool
}

// listen runs the transcriber on every stem that has more than drums and noise, block by block.
func (m *Model) listen(ctx context.Context, mix sound.Source, stems int, maskPower float64) ([]*hearing, error) {
	tuning := m.tuning()
	spec, err := transcriber.NewSpectrogram(mix, tuning)
	if err != nil {
		return nil, err
	}
	e := &ear{spec: spec, masks: m.onRows(tuning, maskPower), modelStep: m.step}
	e.listeners.New = func() any { return new(transcriber.Listener) }
	frames := spec.Frames()
	for stem := range stems {
		h := &hearing{components: m.pitched(stem), step: spec.Step()}
		if h.components != nil {
			h.starts, h.sounds, h.spoken = make([][transcriber.Keys]uint8, frames), make([][transcriber.Keys]uint8, frames), make([]uint8, frames)
		}
		e.hearings = append(e.hearings, h)
	}
	blocks := (frames + blockFrames - 1) / blockFrames
	return e.hearings, parallel.For(blocks, func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return e.hear(i*frames/blocks, (i+1)*frames/blocks)
	})
}

// pitched returns the components of a stem that are neither drums nor noise, or none if the stem is one of those.
func (m *Model) pitched(stem int) []int {
	all := matrix.Where(m.factors.Stem, stem)
	pitched := slices.DeleteFunc(slices.Clone(all), func(c int) bool { return m.components[c].Sound.Unpitched() })
	if len(pitched) == 0 || m.instrumentOf(all).Unpitched() {
		return nil
	}
	return pitched
}

// tuning returns the semitones by which the music is sharp, from the templates in proportion to their shares.
func (m *Model) tuning() float64 {
	var spectra []float32
	for c, d := range m.components {
		spectrum := m.factors.Magnitudes(c)
		kernel.Scale(spectrum, spectrum, float32(d.Share))
		spectra = append(spectra, spectrum...)
	}
	semitones, agreement := pitch.Intonation(spectra, len(spectra)/len(m.components), m.factors.BinHz)
	return semitones * min(max((agreement-looseTuning)/(firmTuning-looseTuning), 0), 1)
}

// onRows returns the model with its templates on a pitch axis, where its masks are far cheaper to make.
func (m *Model) onRows(tuning, maskPower float64) *render.Model {
	f := m.factors.Factors
	f.W = pitch.NewAxis(f.W.Rows, m.factors.BinHz, tuning).Apply(f.W)
	return &render.Model{Factors: f, Power: m.factors.Power, MaskPower: maskPower, Origin: m.factors.Stem}
}

// hear fills in the frames from up to to of every hearing.
func (e *ear) hear(from, to int) error {
	first, last := max(from-transcriber.Margin, 0), min(to+transcriber.Margin, e.spec.Frames())
	mix, err := e.spec.Read(first, last)
	if err != nil {
		return err
	}
	var stems [][]int
	for _, h := range e.hearings {
		stems = append(stems, h.components)
	}
	listener := e.listeners.Get().(*transcriber.Listener)
	defer e.listeners.Put(listener)
	stem, mixPeak := matrix.New(mix.Rows, mix.Cols), kernel.Largest(mix.Data)
	for i, mask := range e.masksAt(stems, first, last) {
		kernel.Mul(stem.Data, mix.Data, mask.Data)
		peak := kernel.Largest(stem.Data)
		if stems[i] == nil || peak <= silentStem*mixPeak+1e-30 {
			continue
		}
		kernel.Scale(stem.Data, stem.Data, 1/max(peak, quietStem*mixPeak))
		listener.Run(stem, func(t int, a *transcriber.Answer) {
			if t += first; t >= from && t < to {
				e.hearings[i].record(t, a)
			}
		})
	}
	return nil
}

// masksAt returns the masks of some stems from one frame up to another, each with two columns a frame. The long
// window's is made from more of the activations than the short one's, as it holds more of the mix.
func (e *ear) masksAt(stems [][]int, first, last int) []*matrix.Matrix {
	block, all := *e.masks, e.masks.H
	block.H = matrix.New(all.Rows, 2*(last-first))
	at := func(t int) []float32 {
		return all.Col(min(max(int(float64(t)*e.spec.Step()/e.modelStep+0.5), 0), all.Cols-1))
	}
	for t := first; t < last; t++ {
		long := 2 * (t - first)
		for near := t - transcriber.Blur; near <= t+transcriber.Blur; near++ {
			kernel.Axpy(1, at(near), block.H.Col(long))
		}
		copy(block.H.Col(long+1), at(t))
	}
	return block.Masks(stems, matrix.Range(0, block.H.Cols))
}

func (h *hearing) record(t int, a *transcriber.Answer) {
	for key := range transcriber.Keys {
		h.starts[t][key] = uint8(certain*a.Starts[key] + 0.5)
		h.sounds[t][key] = uint8(certain*a.Sounds[key] + 0.5)
	}
	h.spoken[t] = uint8(certain*a.Spoken + 0.5)
}
