package nmf

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"separate/internal/kernel"
	"separate/matrix"
)

const (
	extraDirections = 10 // beyond the rank, in the subspace that is searched
	powerSteps      = 3
)

// truncatedSVD returns up to rank singular pairs of unit·y, the largest first:
// u orthonormal, and v scaled by the singular values. It is the subspace
// iteration of Halko, Martinsson and Tropp, from a fixed seed.
func truncatedSVD(ctx context.Context, y *Matrix, unit float32, rank int) (u, v *Matrix, err error) {
	source := rand.New(rand.NewPCG(0, 0))
	v = drawn(y.Cols, min(rank+extraDirections, y.Rows, y.Cols), source.NormFloat64)
	for range powerSteps + 1 {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		u = matrix.Product(y, orthonormal(v))
		kernel.Scale(u.Data, u.Data, unit)
		u = orthonormal(u)
		v = matrix.ProductTA(u, y).Transposed()
		kernel.Scale(v.Data, v.Data, unit)
	}
	if v.Cols == 0 {
		return u, v, nil
	}
	// Now y ≈ uvᵀ, and the eigenvectors of vᵀv turn u and v onto the singular vectors.
	var gram mat.SymDense
	gram.SymOuterK(1, v.Dense().T())
	var eigen mat.EigenSym
	if !eigen.Factorize(&gram, true) {
		return nil, nil, errors.New("the singular value decomposition failed: use a random start")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	largest := make([]int, min(rank, v.Cols))
	for k := range largest {
		largest[k] = v.Cols - 1 - k
	}
	turn := From(&vectors).PickCols(largest)
	return matrix.Product(u, turn), matrix.Product(v, turn), nil
}

// orthonormal overwrites m with an orthonormal basis of its columns, by
// Gram-Schmidt done twice. It drops the columns that add only rounding error.
func orthonormal(m *Matrix) *Matrix {
	kept := 0
	for j := range m.Cols {
		column := m.Col(j)
		before := length(column)
		for range 2 {
			for k := range kept {
				kernel.Axpy(-kernel.Dot(m.Col(k), column), m.Col(k), column)
			}
		}
		if after := length(column); after > 1e-5*before {
			kernel.Scale(m.Col(kept), column, float32(1/after))
			kept++
		}
	}
	return m.Slice(0, kept)
}

func length(x []float32) float64 { return math.Sqrt(kernel.Dot64(x, x)) }
