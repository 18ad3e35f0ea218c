package nmf_test

import (
	"fmt"
	"testing"

	"separate/matrix"
	"separate/nmf"
)

// BenchmarkIteration times one iteration, with its loss, on a minute's spectrogram.
func BenchmarkIteration(b *testing.B) {
	y := peaky(1, 2049, 2584)
	for _, d := range []nmf.Divergence{nmf.KL, nmf.IS, nmf.Euclidean, nmf.AlphaBeta(0.5, 0.5)} {
		for _, rank := range []int{3, 32, 64} {
			b.Run(fmt.Sprintf("%v/rank=%d", d, rank), func(b *testing.B) {
				fit(b, y, nmf.Settings{Rank: rank, Divergence: d, Init: nmf.Random, Iterations: b.N + 1, Progress: func(s nmf.Step) {
					switch s.Iteration {
					case 0:
						b.ResetTimer()
					case b.N:
						b.StopTimer()
					}
				}})
			})
		}
	}
}

// BenchmarkShortFit times a whole call that is short enough for its set-up to count.
func BenchmarkShortFit(b *testing.B) {
	y := peaky(1, 640, 430)
	for _, rank := range []int{16, 20, 64, 88} {
		s := nmf.Settings{W: positive(2, 640, rank), H: positive(3, rank, 430), Iterations: 10, SkipLoss: true}
		b.Run(fmt.Sprint("rank=", rank), func(b *testing.B) {
			for b.Loop() {
				fit(b, y, s)
			}
			b.ReportMetric(8*float64(len(y.Data)*rank*s.Iterations*b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}

func BenchmarkNNDSVD(b *testing.B) {
	y := peaky(1, 2049, 2584)
	for _, rank := range []int{3, 32} {
		b.Run(fmt.Sprint("rank=", rank), func(b *testing.B) {
			for b.Loop() {
				fit(b, y, nmf.Settings{Rank: rank, Iterations: 1, SkipLoss: true})
			}
		})
	}
}

func BenchmarkProduct(b *testing.B) {
	for _, size := range [][3]int{{64, 64, 250}, {250, 16, 250}, {640, 430, 200}, {24, 20, 60000}, {20, 24, 60000}} {
		rows, depth, cols := size[0], size[1], size[2]
		x, y, dst := positive(1, rows, depth), positive(2, depth, cols), nmf.NewMatrix(rows, cols)
		xt, yt := x.Transposed(), y.Transposed()
		for i, product := range []func(){
			func() { matrix.ProductInto(dst, x, y) }, func() { matrix.ProductTAInto(dst, xt, y) }, func() { matrix.ProductTBInto(dst, x, yt) },
		} {
			b.Run(fmt.Sprintf("%dx%dx%d/%s", rows, depth, cols, []string{"AB", "TA", "TB"}[i]), func(b *testing.B) {
				for b.Loop() {
					product()
				}
				b.ReportMetric(2*float64(rows*depth*cols*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
