package notes

import (
	"math"
	"sort"

	"separate/internal/kernel"
	"separate/matrix"
)

// Bands merges neighbouring bins where no partials are resolved: a band is one
// bin or 0.75% of its frequency, and 3% above 8 kHz. At 44.1 kHz that leaves a
// fifth of the rows and costs no separation.
type Bands struct {
	Hz    []float64 // the centre of each band
	edges []int     // band b holds the bins from edges[b] up to edges[b+1]
	binHz float64

	octaves []float32 // the centres, in octaves above 1 Hz
}

// NewBands returns the bands of a spectrum whose bins are binHz apart.
func NewBands(bins int, binHz float64) *Bands {
	b := &Bands{edges: []int{0}, binHz: binHz}
	for from := 0; from < bins; {
		ratio := 0.0075
		if float64(from)*binHz > 8000 {
			ratio = 0.03
		}
		to := min(bins, from+max(1, int(ratio*float64(from)+0.5)))
		b.edges, b.Hz = append(b.edges, to), append(b.Hz, float64(from+to-1)/2*binHz)
		b.octaves = append(b.octaves, float32(math.Log2(b.Hz[len(b.Hz)-1]+20)))
		from = to
	}
	return b
}

func (b *Bands) bins() int { return b.edges[len(b.Hz)] }

// Width returns the number of bins in a band.
func (b *Bands) Width(band int) float32 { return float32(b.edges[band+1] - b.edges[band]) }

// above returns the first band whose centre is at least hz.
func (b *Bands) above(hz float64) int { return sort.SearchFloat64s(b.Hz, hz) }

// Merge adds up the bins of each band, in every column. The columns may come from a
// recording at another rate, and end at a lower or higher frequency than the bands.
func (b *Bands) Merge(bins *matrix.Matrix) *matrix.Matrix {
	bands := matrix.New(len(b.Hz), bins.Cols)
	for t := range bins.Cols {
		b.merge(bands.Col(t), bins.Col(t))
	}
	return bands
}

func (b *Bands) merge(bands, bins []float32) {
	for i := range bands {
		var total float32
		for _, v := range bins[min(b.edges[i], len(bins)):min(b.edges[i+1], len(bins))] {
			total += v
		}
		bands[i] = total
	}
}

// Spread shares each band equally among its bins, in every column.
func (b *Bands) Spread(bands *matrix.Matrix) *matrix.Matrix {
	bins := matrix.New(b.bins(), bands.Cols)
	for t := range bands.Cols {
		to := bins.Col(t)
		for i, v := range bands.Col(t) {
			for bin := b.edges[i]; bin < b.edges[i+1]; bin++ {
				to[bin] = v / b.Width(i)
			}
		}
	}
	return bins
}

// Raise turns bands of magnitudes into bands of their powers, in place, as if a band's bins were equal.
func (b *Bands) Raise(bands *matrix.Matrix, power float64) {
	if power == 1 {
		return
	}
	widths := make([]float32, bands.Rows)
	for i := range widths {
		widths[i] = float32(math.Pow(float64(b.Width(i)), 1-power))
	}
	kernel.Pow(bands.Data, bands.Data, float32(power))
	for t := range bands.Cols {
		kernel.Mul(bands.Col(t), bands.Col(t), widths)
	}
}
