package pitch

import (
	"math"

	"separate/matrix"
)

// An Axis has PerSemitone rows for each semitone from the piano's LowestKey up to 8 kHz.
const (
	LowestKey   = 21
	PerSemitone = 3
	Rows        = 100 * PerSemitone
)

// Row returns the row at the centre of a key.
func Row(key int) int { return (key-LowestKey)*PerSemitone + PerSemitone/2 }

// An Axis turns spectra, whose bins are evenly spaced in Hz, into rows that are evenly spaced in pitch.
// A row is a triangle that reaches to the next row, or to the next bin if that is further.
type Axis struct {
	first   [Rows]int // the first bin of each row
	weights [Rows][]float32
}

// NewAxis returns the axis for spectra of so many bins, and for music that is tuned so many semitones sharp.
func NewAxis(bins int, binHz, tuning float64) *Axis {
	a := &Axis{}
	for row := range Rows {
		midi := LowestKey + float64(row-Row(LowestKey))/PerSemitone + tuning
		centre := Hz(midi) / binHz
		reach := max(Hz(midi+1.0/PerSemitone)/binHz-centre, 1)
		a.first[row] = min(int(math.Floor(centre-reach))+1, bins)
		for bin := a.first[row]; bin < bins && float64(bin) < centre+reach; bin++ {
			a.weights[row] = append(a.weights[row], float32(1-math.Abs(float64(bin)-centre)/reach))
		}
	}
	return a
}

// Apply returns the rows of each column of spectra.
func (a *Axis) Apply(spectra *matrix.Matrix) *matrix.Matrix {
	out := matrix.New(Rows, spectra.Cols)
	for t := range out.Cols {
		rows, spectrum := out.Col(t), spectra.Col(t)
		for row, weights := range a.weights {
			var sum float32
			for i, v := range spectrum[a.first[row]:][:len(weights)] {
				sum += weights[i] * v
			}
			rows[row] = sum
		}
	}
	return out
}
