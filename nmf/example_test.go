package nmf_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"separate/nmf"
)

// Two notes, played alone and then together.
func ExampleFit() {
	y := mat.NewDense(4, 3, []float64{
		6, 0, 3,
		0, 4, 4,
		2, 0, 1,
		0, 1, 1,
	})
	fit, err := nmf.Fit(context.Background(), y, nmf.Settings{Rank: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("W\n%.2f\nH\n%.1f\n", mat.Formatted(fit.W), mat.Formatted(fit.H))
	// Output:
	// W
	// ⎡0.75  0.00⎤
	// ⎢0.00  0.80⎥
	// ⎢0.25  0.00⎥
	// ⎣0.00  0.20⎦
	// H
	// ⎡8.0  0.0  4.0⎤
	// ⎣0.0  5.0  5.0⎦
}

// With the templates known, a fit says how much of each there is.
func ExampleFit_fixedTemplates() {
	templates := mat.NewDense(3, 2, []float64{
		1, 0,
		1, 1,
		0, 1,
	})
	y := mat.NewVecDense(3, []float64{2, 7, 5})
	fit, err := nmf.Fit(context.Background(), y, nmf.Settings{W: nmf.From(templates), FixW: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", fit.H.Data)
	// Output: [2.0 5.0]
}

// A multiplication table with one wrong entry, which hardly moves a robust member of the family.
func ExampleAlphaBeta() {
	y := mat.NewDense(9, 9, nil)
	y.Apply(func(i, j int, _ float64) float64 { return float64((i + 1) * (j + 1)) }, y)
	y.Set(1, 2, 600)
	for _, d := range []nmf.Divergence{nmf.KL, nmf.AlphaBeta(-1, 1)} {
		fit, err := nmf.Fit(context.Background(), y, nmf.Settings{Rank: 1, Divergence: d})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v: 2 × 3 is %.0f\n", d, fit.Approximation().At(1, 2))
	}
	// Output:
	// kl: 2 × 3 is 190
	// -1,1: 2 × 3 is 8
}

// Two channels of two bins each. The sound is three times as loud in the first.
func ExampleFit_channels() {
	y := mat.NewDense(4, 2, []float64{
		3, 6,
		9, 18,

		1, 2,
		3, 6,
	})
	fit, err := nmf.Fit(context.Background(), y, nmf.Settings{Rank: 1, Channels: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("gains %.1f, template %.2f\n", fit.Gains.Data, fit.W.Data)
	// Output: gains [1.5 0.5], template [0.25 0.75]
}

// A low bin that is always followed by a high one is one template of two frames.
func ExampleFit_lags() {
	y := mat.NewDense(2, 6, []float64{
		1, 0, 0, 2, 0, 0,
		0, 1, 0, 0, 2, 0,
	})
	fit, err := nmf.Fit(context.Background(), y, nmf.Settings{Rank: 1, Lags: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("lag 0 %.1f, lag 1 %.1f, onsets %.0f\n", fit.W.Data[:2], fit.W.Data[2:], fit.H.Data)
	// Output: lag 0 [0.5 0.0], lag 1 [0.0 0.5], onsets [2 0 0 4 0 0]
}

func ExampleStep() {
	y := mat.NewDense(2, 2, []float64{1, 2, 3, 1})
	ones := nmf.From(mat.NewVecDense(2, []float64{1, 1}))
	_, err := nmf.Fit(context.Background(), y, nmf.Settings{
		W: ones, H: ones.Transposed(), Divergence: nmf.Euclidean, Iterations: 2,
		Progress: func(s nmf.Step) {
			fmt.Printf("%d: loss %.2f, template %.2f\n", s.Iteration, s.Loss, s.Factors().W.Data)
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0: loss 2.50, template [0.50 0.50]
	// 1: loss 1.00, template [0.43 0.57]
	// 2: loss 0.96, template [0.39 0.61]
}
