package stereo

import (
	"fmt"
	"math"

	"separate/internal/kernel"
)

// A Position is a point inside the unit sphere for each bin: three coordinates,
// each with a value a bin.
type Position [3][]float32

// reach is how far from the centre of the sphere a position may lie. It keeps
// every covariance invertible, with a condition number of 1000 at most.
const reach = 0.998

func newPosition(bins int) Position {
	return Position{make([]float32, bins), make([]float32, bins), make([]float32, bins)}
}

// Check reports what keeps p from being a position of so many bins.
func (p Position) Check(bins int) error {
	for _, coordinate := range p {
		if len(coordinate) != bins {
			return fmt.Errorf("a stereo position has %d bins, not %d", len(coordinate), bins)
		}
	}
	for bin := range bins {
		if !(p.length(bin) < (1+reach)/2) {
			return fmt.Errorf("a stereo position is not inside the unit sphere in bin %d", bin)
		}
	}
	return nil
}

func (p Position) length(bin int) float64 {
	x, y, z := float64(p[0][bin]), float64(p[1][bin]), float64(p[2][bin])
	return math.Sqrt(x*x + y*y + z*z)
}

// confine brings p within reach.
func (p Position) confine() {
	for bin := range p[0] {
		if length := p.length(bin); length > reach {
			for _, coordinate := range p {
				coordinate[bin] *= float32(reach / length)
			}
		}
	}
}

// add adds weight·q to p.
func (p Position) add(weight []float32, q Position) {
	for i := range p {
		kernel.MulAdd(p[i], weight, q[i])
	}
}

// blend sets p to ρ = Σ vₛrₛ.
func (p Position) blend(shares [][]float32, stems []Position) {
	for i := range p {
		kernel.Mul(p[i], shares[0], stems[0][i])
	}
	for s := 1; s < len(stems); s++ {
		p.add(shares[s], stems[s])
	}
}

// approach moves p towards q by a share of the way.
func (p Position) approach(q Position, share float32) {
	for i := range p {
		kernel.Scale(p[i], p[i], 1-share)
		kernel.Axpy(share, q[i], p[i])
	}
}

// gap sets dst to 1 − p·q, which is 0 for one direction and 2 for opposite ones.
func gap(dst []float32, p, q Position) {
	kernel.Mul(dst, p[0], q[0])
	kernel.MulAdd(dst, p[1], q[1])
	kernel.MulAdd(dst, p[2], q[2])
	kernel.Scale(dst, dst, -1)
	kernel.AddConst(dst, dst, 1)
}

// A pair is the spectra of two channels, with real and imaginary parts apart.
type pair [2]struct{ re, im []float32 }

func newPair(bins int) (x pair) {
	for c := range x {
		x[c].re, x[c].im = make([]float32, bins), make([]float32, bins)
	}
	return x
}

// A frame is one frame of the mix.
type frame struct {
	x         pair
	power     []float32 // |L|² + |R|²
	direction Position  // 0 in a silent bin
	scratch   []float32
}

func newFrame(bins int) frame {
	return frame{newPair(bins), make([]float32, bins), newPosition(bins), make([]float32, bins)}
}

func (f *frame) set(left, right []complex64) {
	l, r, d, t := f.x[0], f.x[1], f.direction, f.scratch
	kernel.Split(l.re, l.im, kernel.Floats(left))
	kernel.Split(r.re, r.im, kernel.Floats(right))
	sumOfProducts(d[0], l.re, l.re, l.im, l.im)
	sumOfProducts(t, r.re, r.re, r.im, r.im)
	kernel.Add(f.power, d[0], t)
	kernel.Sub(d[0], d[0], t)
	sumOfProducts(d[1], l.re, r.re, l.im, r.im)
	kernel.Mul(d[2], l.im, r.re)
	kernel.Mul(t, l.re, r.im)
	kernel.Sub(d[2], d[2], t)

	kernel.AddConst(t, f.power, 1e-34)
	kernel.Div(d[0], d[0], t)
	kernel.Scale(t, t, 0.5)
	kernel.Div(d[1], d[1], t)
	kernel.Div(d[2], d[2], t)
}

// sumOfProducts sets dst to a·b + c·d.
func sumOfProducts(dst, a, b, c, d []float32) {
	kernel.Mul(dst, a, b)
	kernel.MulAdd(dst, c, d)
}

// normalise scales the stems' values so that they add up to one in every bin.
func normalise(values [][]float32, scratch []float32) {
	copy(scratch, values[0])
	for _, v := range values[1:] {
		kernel.Add(scratch, scratch, v)
	}
	for _, v := range values {
		kernel.Div(v, v, scratch)
	}
}

func vectors(n, bins int) [][]float32 {
	v := make([][]float32, n)
	for i := range v {
		v[i] = make([]float32, bins)
	}
	return v
}
