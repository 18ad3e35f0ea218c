package guide

import (
	"context"
	"math"
	"slices"

	"separate/internal/kernel"
	"separate/internal/matrix"
	"separate/internal/pitch"
	"separate/nmf"
)

// Templates are what is known of one stem's instrument.
type Templates struct {
	Stem  int
	W     *matrix.Matrix // in the bins of the mix
	Fixed bool           // they are used as they are: neither transposed nor adapted
}

// A Dictionary is a start for W, in which the fixed templates come first.
type Dictionary struct {
	W     *matrix.Matrix
	Stem  []int
	Known int // the components from here on are free for the rest of the mix

	fixed int
}

// restComponents are left for what the templates do not explain.
const restComponents = 24

// NewDictionary lines up the templates, with transposed copies for the notes
// that an instrument was not heard playing. Unless rest is negative, it adds
// broad templates for a stem of that number. The bins are binHz apart.
func NewDictionary(known []Templates, rest int, binHz float64, most int) *Dictionary {
	d := &Dictionary{W: &matrix.Matrix{Rows: known[0].W.Rows}}
	for _, fixed := range []bool{true, false} {
		d.fixed = d.W.Cols
		for _, t := range known {
			for c := 0; t.Fixed == fixed && c < t.W.Cols; c++ {
				d.add(t.W.Col(c), t.Stem)
			}
		}
	}
	room := max(0, most-d.W.Cols-restComponents) / len(known)
	for _, t := range known {
		if !t.Fixed {
			copies := Transpositions(t.W, binHz)
			for c := range min(room, copies.Cols) {
				d.add(copies.Col(c), t.Stem)
			}
		}
	}
	d.Known = d.W.Cols
	for c := 0; rest >= 0 && c < restComponents; c++ {
		d.add(pitch.Noise(45*math.Exp2(7.5*float64(c)/(restComponents-1)), binHz, d.W.Rows), rest)
	}
	return d
}

func (d *Dictionary) add(template []float32, stem int) {
	d.W.Cols, d.W.Data, d.Stem = d.W.Cols+1, append(d.W.Data, template...), append(d.Stem, stem)
	added := d.W.Col(d.W.Cols - 1)
	if sumToOne(added) == 0 { // it lay above the mix's highest frequency
		kernel.Fill(added, 1/float32(len(added)))
	}
}

// Transpositions returns a template for each semitone that the templates lack
// and that is within a fifth of one of them, the nearest first.
func Transpositions(w *matrix.Matrix, binHz float64) *matrix.Matrix {
	const reach = 7
	copies := &matrix.Matrix{Rows: w.Rows}
	notes, have := make([]float64, w.Cols), map[float64]bool{}
	for c := range notes {
		if midi, pitched := pitch.Of(w.Col(c), binHz); pitched {
			notes[c], have[math.Round(midi)] = math.Round(midi), true
		}
	}
	for distance := 1.0; distance <= reach; distance++ {
		for c, note := range notes {
			for _, shift := range []float64{distance, -distance} {
				if note > 0 && !have[note+shift] {
					have[note+shift] = true
					copies.Cols, copies.Data = copies.Cols+1, append(copies.Data, stretched(w.Col(c), math.Exp2(shift/12))...)
				}
			}
		}
	}
	return copies
}

// stretched returns a spectrum with every frequency multiplied by ratio.
func stretched(spectrum []float32, ratio float64) []float32 {
	out := make([]float32, len(spectrum))
	for bin := range out {
		from, part := math.Modf(min(float64(bin)/ratio, float64(len(out)-1)))
		low := int(from)
		out[bin] = spectrum[low]*float32(1-part) + spectrum[min(low+1, len(out)-1)]*float32(part)
	}
	sumToOne(out)
	return out
}

// Learn fits the dictionary to y: first with the known templates held, while the
// rest takes shape, and then for a fifth as long with only the fixed ones held.
// More would let a template drift to another instrument.
func (d *Dictionary) Learn(ctx context.Context, y *matrix.Matrix, s nmf.Settings) (*nmf.Result, error) {
	s.Rank, s.W, s.FixedTemplates = d.W.Cols, d.W, d.Known
	s.H = matrix.New(s.Rank, y.Cols)
	for t := range y.Cols {
		level := kernel.Sum(y.Col(t))/float32(s.Rank) + 1e-20
		kernel.Fill(s.H.Col(t), level)
	}
	first, err := nmf.Fit(ctx, y, s)
	if err != nil || d.fixed == d.Known {
		return first, err
	}
	s.W, s.H, s.FixedTemplates, s.Iterations = first.W, first.H, d.fixed, max(1, s.Iterations/5)
	second, err := nmf.Fit(ctx, y, s)
	if err == nil && len(second.Loss) > 0 {
		second.Loss = slices.Concat(first.Loss, second.Loss[1:])
	}
	return second, err
}
