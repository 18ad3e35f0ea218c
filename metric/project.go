package metric

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
)

var errSingular = errors.New("the true stems are too nearly copies of each other for BSS Eval")

// project returns, for each channel of each stem, the energy of its projection
// on the true signals from up to to, each delayed by 0 to taps-1 samples.
//
// That energy is dᵀG⁻¹d, where G holds the products of the delayed signals with
// each other and d their products with the channel. G is singular for a panned
// or band-limited stem, so its diagonal is raised, by as little as will do.
func (c correlations) project(ctx context.Context, from, to int) ([]float64, error) {
	var signals []int
	for i := from; i < to; i++ {
		if c[i][i][0] > 0 { // not a dead channel
			signals = append(signals, i)
		}
	}
	for ridge := 1e-14; ridge < 1e-5; ridge *= 10 {
		g, d := c.system(signals)
		for i := range g {
			g[i][i] += ridge
		}
		if energies, err := quadraticForms(ctx, g, d); !errors.Is(err, errSingular) {
			return energies, err
		}
	}
	return nil, errSingular
}

// system returns the first columns of G, one for each signal, and the vectors
// d. Rows go by delay and then by signal, and the signals have unit energy.
func (c correlations) system(signals []int) (g, d [][]float64) {
	k := len(signals)
	column := func(j int) []float64 {
		v := make([]float64, taps*k)
		for row, i := range signals {
			norm := math.Sqrt(c[i][i][0])
			for lag, product := range c[i][j] {
				v[lag*k+row] = product / norm
			}
		}
		return v
	}
	for _, j := range signals {
		v := column(j)
		floats.Scale(1/math.Sqrt(c[j][j][0]), v)
		g = append(g, v)
	}
	for j := len(c); j < len(c[0]); j++ {
		d = append(d, column(j))
	}
	return g, d
}

// quadraticForms returns dᵀG⁻¹d for each d, where G is symmetric, n × n and
// block Toeplitz with the k first columns g. It overwrites g and d.
//
// The generalised Schur algorithm yields the Cholesky factor L of G a column at
// a time, in O(kn²) operations and O(kn) memory, and dᵀG⁻¹d = |L⁻¹d|². With Z
// the shift down by k rows, it keeps G − ZGZᵀ = AAᵀ − BBᵀ for what is left of G.
func quadraticForms(ctx context.Context, g, d [][]float64) ([]float64, error) {
	k, n := len(g), len(g[0])
	a, b, ok := generators(g)
	if !ok {
		return nil, errSingular
	}
	forms := make([]float64, len(d))
	for i := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		gather(a, i)
		gather(b, i)
		l := a[0][i:]
		if !cancel(l, b[0][i:]) {
			return nil, errSingular
		}
		for j, rest := range d {
			y := rest[i] / l[0]
			forms[j] += y * y
			floats.AddScaled(rest[i:], -y, l)
		}
		shift := min(k, len(l))
		copy(l[shift:], l)
		clear(l[:shift])
	}
	return forms, nil
}

// generators returns the columns of A, which are the first k of L, and of B,
// which is A without its top block.
func generators(g [][]float64) (a, b [][]float64, ok bool) {
	b = grid[float64](len(g), len(g[0]))
	for j, column := range g {
		for _, earlier := range g[:j] {
			floats.AddScaled(column, -earlier[j], earlier)
		}
		if !(column[j] > 0) {
			return nil, nil, false
		}
		clear(column[:j])
		floats.Scale(1/math.Sqrt(column[j]), column)
		copy(b[j][len(g):], column[len(g):])
	}
	return g, b, true
}

// gather rotates the columns until only the first has anything in row i.
func gather(columns [][]float64, i int) {
	first := columns[0][i:]
	for _, column := range columns[1:] {
		if other := column[i:]; other[0] != 0 {
			r := math.Hypot(first[0], other[0])
			gonum.Implementation{}.Drot(len(first), first, 1, other, 1, first[0]/r, other[0]/r)
		}
	}
}

// cancel makes b[0] zero by a hyperbolic rotation of a and b, in the mixed form
// that is numerically stable. It fails unless G is positive definite.
func cancel(a, b []float64) bool {
	rho := b[0] / a[0]
	if !(math.Abs(rho) < 1) {
		return false
	}
	c := math.Sqrt((1 - rho) * (1 + rho))
	for t := range a {
		a[t] = (a[t] - rho*b[t]) / c
		b[t] = c*b[t] - rho*a[t]
	}
	return true
}
