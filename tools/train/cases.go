package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/internal/parallel"
	"separate/nmf"
	"separate/sound"
	"separate/stft"
)

// window is about 90 ms at the studio's rates.
var window = stft.Settings{Size: 3072, Hop: 768}

var errUnfit = errors.New("an instrument is all but silent in this passage")

// writeCases writes a file for each case from first up to last, from the pieces in music.
func writeCases(ctx context.Context, music, out string, first, last int) error {
	pieces, err := piecesIn(music)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	return parallel.For(last-first, func(i int) error {
		d := dice{rand.New(rand.NewPCG(uint64(first+i), 1))}
		for range 100 {
			data, err := makeCase(ctx, d, pick(d, pieces...))
			if err == nil {
				return os.WriteFile(filepath.Join(out, fmt.Sprintf("%06d.case", first+i)), data, 0o644)
			} else if !errors.Is(err, errUnfit) {
				return err
			}
		}
		return fmt.Errorf("no usable piece in %s", music)
	})
}

// A view is a passage of a mix, or of one stem alone, with the truth about it.
type view struct {
	*notes.Passage
	frames []int
	alone  int // the stem, or -1 for the mix
	known  bool
}

// makeCase records a piece and returns a scene with its truth, as learn.py reads it.
func makeCase(ctx context.Context, d dice, folder string) ([]byte, error) {
	parts, err := readPiece(ctx, folder)
	if err != nil {
		return nil, err
	}
	if len(parts) == 0 { // a song may have a passage with too few notes
		return nil, errUnfit
	}
	count := pick(d, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6) // few pieces have more than 4
	s, err := newSession(d, parts, count, pick(d, 1, 1, 1, 2))
	if err != nil {
		return nil, err
	}
	length := int(s.stems[0].Len())
	views, passages := frame(d, window.Frames(int64(length)), len(s.stems)), []*notes.Passage{}
	for _, stem := range s.stems[1:] {
		if own := views[0].frames; len(views) > 1 && d.chance(0.12) { // it sits out the passage to sort
			rest(stem, own[0]*window.Hop, min(length, own[len(own)-1]*window.Hop))
		} else if from := d.IntN(length * 2 / 3); d.chance(0.13) {
			rest(stem, from, from+length/3)
		}
	}
	var specs []*stft.Spectrogram
	for _, source := range append(slices.Clone(s.stems), s.mix(s.stems)) {
		spec, err := stft.New(sound.Source(source), window)
		if err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	stems, mix := specs[:len(s.stems)], specs[len(s.stems)]
	bands := notes.NewBands(mix.Bins(), mix.Hz(1))
	for i, v := range views {
		if v.alone < 0 {
			views[i].Passage, err = notes.Hear(mix, bands, v.frames, true)
		} else {
			views[i].Passage, err = notes.Hear(stems[v.alone], bands, v.frames, false)
		}
		if err != nil {
			return nil, err
		}
		passages = append(passages, views[i].Passage)
	}
	templates, activations, err := notes.Fit(ctx, bands, 0, nil, passages...)
	if err != nil {
		return nil, err
	}
	var takes []*notes.Take
	var truths []*nmf.Matrix
	for i, v := range views {
		take, truth, err := v.cut(templates, activations[i], stems)
		if err != nil {
			return nil, err
		}
		takes, truths = append(takes, take), append(truths, truth)
	}
	if !audible(matrix.Beside(truths...)) {
		return nil, errUnfit
	}
	return encode(notes.New(takes...), matrix.Beside(truths...), len(takes[0].Notes)), nil
}

// frame chooses what a case shows: first the passage to sort, and then, at times,
// a passage that is sorted already, or examples of some instruments.
func frame(d dice, frames, stems int) []view {
	const second = renderRate / 768
	draw := d.Float64()
	if draw < 0.72 || stems == 1 {
		length := second * pick(d, 5, 8, 11, 11, 14, 16)
		from := d.IntN(frames - length)
		if draw < 0.08 { // excerpts, as from a long piece
			return []view{{frames: slices.Concat(stft.Range(0, length/2), stft.Range(frames-length/2, frames)), alone: -1}}
		}
		return []view{{frames: stft.Range(from, from+length), alone: -1}}
	}
	split := frames/2 + d.IntN(2*second) - second
	this, other := stft.Range(0, split-second/2), stft.Range(split+second/2, frames)
	if d.chance(0.5) {
		this, other = other, this
	}
	views := []view{{frames: this, alone: -1}}
	if draw < 0.81 {
		return append(views, view{frames: other, alone: -1, known: true})
	}
	for stem := range pick(d, stems, stems, stems, 1+d.IntN(stems)) {
		views = append(views, view{frames: other[:second*pick(d, 4, 6, 8)], alone: stem, known: true})
	}
	return views
}

// cut returns the view's notes, and the energy of each stem in each: stems × notes.
func (v view) cut(t *notes.Templates, h *nmf.Matrix, stems []*stft.Spectrogram) (*notes.Take, *nmf.Matrix, error) {
	budget := notes.Budget(v.Seconds())
	if v.alone >= 0 {
		budget = notes.ExampleBudget
	} else if v.known {
		budget = budget * 3 / 4
	}
	take := t.Take(v.Passage, h, budget)
	if len(take.Notes) == 0 || v.Level < 1e-3 {
		return nil, nil, errUnfit
	}
	truth, model := nmf.NewMatrix(len(stems), len(take.Notes)), matrix.Product(t.W, h)
	kernel.AddConst(model.Data, model.Data, 1e-6)
	for stem, spec := range stems {
		if v.alone >= 0 && v.alone != stem {
			continue
		}
		y, err := spec.Magnitude(v.frames)
		if err != nil {
			return nil, nil, err
		}
		kernel.Mul(y.Data, y.Data, y.Data)
		power := t.Bands.Merge(y)
		kernel.Div(power.Data, power.Data, model.Data)
		perActivation := matrix.ProductTA(t.W, power)
		for i, n := range take.Notes {
			for frame := n.From; frame < n.To; frame++ {
				truth.Col(i)[stem] += perActivation.Col(frame)[n.Component] * h.Col(frame)[n.Component]
			}
		}
	}
	if v.known {
		take.Settle(shares(truth))
	}
	return take, truth, nil
}

func shares(truth *nmf.Matrix) *nmf.Matrix {
	shares := truth.Clone()
	for i := range shares.Cols {
		var total float32
		for _, e := range shares.Col(i) {
			total += e
		}
		for stem := range shares.Rows {
			shares.Col(i)[stem] /= total + 1e-20
		}
	}
	return shares
}

// audible reports whether every stem is within 20 dB of the loudest.
func audible(truth *nmf.Matrix) bool {
	energy := make([]float32, truth.Rows)
	for i, e := range truth.Data {
		energy[i%truth.Rows] += e
	}
	return slices.Min(energy) > 0.01*slices.Max(energy)
}

// encode writes the sizes, then notes, weights and truth as float32, then each feature of the pairs in 127ths.
func encode(s notes.Scene, truth *nmf.Matrix, open int) []byte {
	pairs := make([]int8, len(s.Pairs.Data))
	for i, v := range s.Pairs.Transposed().Data {
		pairs[i] = int8(math.RoundToEven(float64(127 * max(-1, min(1, v)))))
	}
	sizes := []int32{int32(s.Notes.Cols), int32(open), int32(truth.Rows), int32(s.Notes.Rows), notes.PairFeatures}
	var data bytes.Buffer
	for _, field := range []any{sizes, s.Notes.Data, s.Weight, truth.Data, pairs} {
		_ = binary.Write(&data, binary.LittleEndian, field) // a buffer takes any slice of numbers
	}
	return data.Bytes()
}
