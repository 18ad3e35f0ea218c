package nmf

import (
	"context"
	"math"
	"math/rand/v2"

	"separate/internal/kernel"
)

// nndsvd is the start of Boutsidis and Gallopoulos. Each singular pair uvᵀ is
// replaced by the larger of u⁺v⁺ᵀ and u⁻v⁻ᵀ. Zeros, which no multiplicative
// update could move, are then filled, as are components beyond Y's own rank.
func (s *solver) nndsvd(ctx context.Context) (w, h *Matrix, err error) {
	u, v, err := truncatedSVD(ctx, s.y, float32(1/s.level), s.Rank)
	if err != nil {
		return nil, nil, err
	}
	w, ht := NewMatrix(s.y.Rows, s.Rank), NewMatrix(s.y.Cols, s.Rank)
	for k := range u.Cols {
		largerPart(w.Col(k), ht.Col(k), u.Col(k), v.Col(k))
	}
	source := rand.New(rand.NewPCG(0, 0))
	fillZeros(w, source)
	fillZeros(ht, source)
	if s.gains != nil {
		w = s.splitChannels(w)
	}
	return s.spreadOverLags(w), ht.Transposed(), nil
}

// largerPart sets w and h to the positive or the negative parts of u and v, at equal lengths.
func largerPart(w, h, u, v []float32) {
	take := func(sign float32) (lengthW, lengthH float64) {
		kernel.Scale(w, u, sign)
		kernel.MaxConst(w, w, 0)
		kernel.Scale(h, v, sign)
		kernel.MaxConst(h, h, 0)
		return length(w), length(h)
	}
	negativeW, negativeH := take(-1)
	lengthW, lengthH := take(1)
	if negativeW*negativeH > lengthW*lengthH {
		lengthW, lengthH = take(-1)
	}
	if lengthW*lengthH > 0 {
		kernel.Scale(w, w, float32(math.Sqrt(lengthH/lengthW)))
		kernel.Scale(h, h, float32(math.Sqrt(lengthW/lengthH)))
	}
}

// fillZeros raises each element to a tenth of its column's mean, roughly: the
// fill varies a little, so that empty columns do not all stay alike.
func fillZeros(m *Matrix, source *rand.Rand) {
	const share = 0.1
	least := kernel.Sum(m.Data) / float32(len(m.Data)) * share
	if least == 0 {
		least = 1
	}
	for k, sum := range m.ColSums() {
		column, fill, spread := m.Col(k), share*sum/float32(m.Rows), float32(0)
		if sum == 0 {
			fill, spread = least, least
		}
		for i, x := range column {
			column[i] = max(x, fill+spread*source.Float32())
		}
	}
}

// splitChannels sets the gains from templates that span the channels, and returns their means.
func (s *solver) splitChannels(stacked *Matrix) *Matrix {
	bins := stacked.Rows / s.Channels
	w := NewMatrix(bins, s.Rank)
	for k := range s.Rank {
		gains, sum := s.gains.Col(k), kernel.Sum(stacked.Col(k))
		for c := range gains {
			part := stacked.Col(k)[c*bins:][:bins]
			kernel.Axpy(1/float32(s.Channels), part, w.Col(k))
			gains[c] = float32(s.Channels) * kernel.Sum(part) / sum
		}
	}
	return w
}

// spreadOverLags gives each template a decay, to about a twentieth at the last lag.
func (s *solver) spreadOverLags(w *Matrix) *Matrix {
	spread := NewMatrix(s.Lags*w.Rows, w.Cols)
	byLag := s.byLag(spread)
	for j := range byLag.Cols {
		kernel.Scale(byLag.Col(j), w.Col(j/s.Lags), float32(math.Exp(-3*float64(j%s.Lags)/float64(s.Lags))))
	}
	return spread
}
