package main

import (
	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/notes"
	"separate/matrix"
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

// powersOf returns Re(S·X*) in each cell of some frames, for each stem S of a mix X. They add up to the mix's power.
func powersOf(mix *stft.Spectrogram, stems []*stft.Spectrogram, frames []int) ([]*matrix.Matrix, error) {
	whole, readers, powers := mix.NewReader(), []*stft.Reader{}, []*matrix.Matrix{}
	for _, stem := range stems {
		readers, powers = append(readers, stem.NewReader()), append(powers, matrix.New(cells.Rows, len(frames)))
	}
	for t, frame := range frames {
		x, err := whole.Frame(frame)
		if err != nil {
			return nil, err
		}
		for i, r := range readers {
			s, err := r.Frame(frame)
			if err != nil {
				return nil, err
			}
			cells.Power(powers[i].Col(t), s, x)
		}
	}
	return powers, nil
}

// truthOf returns the energy of each stem in each note, stems × notes.
func (c *lesson) truthOf(set *notes.NoteSet, v view) (*matrix.Matrix, error) {
	truth := matrix.New(len(set.Notes), len(c.stems))
	for stem, spec := range c.stems {
		if v.alone >= 0 && v.alone != stem {
			continue
		}
		y, err := spec.Magnitude(cells.Frames(v.span))
		if err != nil {
			return nil, err
		}
		kernel.Mul(y.Data, y.Data, y.Data)
		copy(truth.Col(stem), set.EnergyIn(c.bands.Merge(y)))
	}
	return truth.Transposed(), nil
}

// sharesOf scales each column to a sum of 1.
func sharesOf(truth *matrix.Matrix) *matrix.Matrix {
	shares := truth.Clone()
	kernel.AddConst(shares.Data, shares.Data, 1e-20)
	shares.Normalise()
	return shares
}
