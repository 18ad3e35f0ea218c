package nmf_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"separate/matrix"
	"separate/nmf"
)

func TestProductsAgreeWithGonum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.OneOf(rapid.IntRange(1, 30), rapid.SampledFrom([]int{96, 97, 129, 390}))
		rows, depth, cols := size.Draw(t, "rows"), size.Draw(t, "depth"), rapid.IntRange(1, 30).Draw(t, "cols")
		if rapid.Bool().Draw(t, "wide") {
			rows, cols = cols, rows
		}
		a, b := positive(1, rows, depth), scaled(positive(2, depth, cols), -1)
		got := matrix.ProductInto(constant(rows, cols), a, b)
		alike(t, "ab", got, times(a, b), 1e-5)
		if !slices.Equal(matrix.ProductTA(a.Transposed(), b).Data, got.Data) || !slices.Equal(matrix.ProductTB(a, b.Transposed()).Data, got.Data) {
			t.Fatal("the transposed forms differ")
		}
		if !slices.Equal(matrix.Product(a, b.Slice(cols-1, cols)).Data, got.Col(cols-1)) {
			t.Fatal("a column depends on the others")
		}
	})
}

func TestEmptyProducts(t *testing.T) {
	if got := matrix.ProductInto(constant(2, 3), nmf.NewMatrix(2, 0), nmf.NewMatrix(0, 3)); slices.Max(got.Data) != 0 {
		t.Errorf("an empty sum is %v", got.Data)
	}
	if got := matrix.Product(constant(2, 3), nmf.NewMatrix(3, 0)); got.Rows != 2 || got.Cols != 0 {
		t.Errorf("got %v", got)
	}
}

func TestConversions(t *testing.T) {
	dense := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	m := nmf.From(dense)
	if !slices.Equal(m.Data, []float32{1, 4, 2, 5, 3, 6}) || nmf.From(m) != m {
		t.Errorf("From gave %v, or copied a *Matrix", m)
	}
	alike(t, "Dense", m.Dense(), dense, 0)
	alike(t, "Transposed", m.Transposed(), dense.T(), 0)
	alike(t, "the picked part", m.PickCols([]int{2, 0}).PickRows([]int{1}), mat.NewDense(1, 2, []float64{6, 4}), 0)
}
