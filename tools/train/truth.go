package main

import (
	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/notes"
	"separate/sound"
	"separate/stft"
)

func spectrogramsOf(mix *sound.Buffer, stems []*sound.Buffer) (*stft.Spectrogram, []*stft.Spectrogram, error) {
	var specs []*stft.Spectrogram
	for _, b := range append([]*sound.Buffer{mix}, stems...) {
		spec, err := stft.New(b, window)
		if err != nil {
			return nil, nil, err
		}
		specs = append(specs, spec)
	}
	return specs[0], specs[1:], nil
}

// powersOf returns Re(S·X*) in each cell of a span, for each stem S of a mix X. They add up to the mix's power.
func powersOf(mix *stft.Spectrogram, stems []*stft.Spectrogram, span cells.Span) ([]*matrix.Matrix, error) {
	whole, readers, powers := mix.NewReader(), []*stft.Reader{}, []*matrix.Matrix{}
	for _, stem := range stems {
		readers, powers = append(readers, stem.NewReader()), append(powers, matrix.New(cells.Rows, span.Len()))
	}
	for t := range span.Len() {
		x, err := whole.Frame(span.From + t)
		if err != nil {
			return nil, err
		}
		for i, r := range readers {
			s, err := r.Frame(span.From + t)
			if err != nil {
				return nil, err
			}
			cells.Power(powers[i].Col(t), s, x)
		}
	}
	return powers, nil
}

// truthOf returns the energy of each stem in each note, stems × notes.
func (c *lesson) truthOf(set *notes.NoteSet, t *notes.Templates, v view) (*matrix.Matrix, error) {
	truth, model := matrix.New(len(c.stems), len(set.Notes)), matrix.Product(t.W, set.H)
	kernel.AddConst(model.Data, model.Data, 1e-6)
	for stem, spec := range c.stems {
		if v.alone >= 0 && v.alone != stem {
			continue
		}
		y, err := spec.Magnitude(cells.Frames(v.span))
		if err != nil {
			return nil, err
		}
		kernel.Mul(y.Data, y.Data, y.Data)
		power := t.Bands.Merge(y)
		kernel.Div(power.Data, power.Data, model.Data)
		perActivation := matrix.ProductTA(t.W, power)
		for i, n := range set.Notes {
			for frame := n.From; frame < n.To; frame++ {
				truth.Col(i)[stem] += perActivation.Col(frame)[n.Component] * set.H.Col(frame)[n.Component]
			}
		}
	}
	return truth, nil
}

// sharesOf scales each column to a sum of 1.
func sharesOf(truth *matrix.Matrix) *matrix.Matrix {
	shares := truth.Clone()
	kernel.AddConst(shares.Data, shares.Data, 1e-20)
	shares.Normalise()
	return shares
}
