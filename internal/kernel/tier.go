// Package kernel is float32 arithmetic on SIMD instructions: vector functions,
// a matrix product, and the elementwise step of NMF's updates.
//
// Each kernel has a twin in plain Go, which serves other processors and the
// purego build tag, and which the tests hold every tier to. The assembly is
// written by the program in gen, where a new kernel is a few lines of formula.
//
// The environment variable SEPARATE_KERNEL selects a tier (go, avx2, avx512,
// neon) if the processor has it. The tests run every tier that it has, and NEON under qemu.
//
// To add a kernel, write its formula in gen/kernels.go, its field in tier.go and its twin in
// plain.go, and run go generate.
package kernel

import "os"

//go:generate go run -C gen . -tier avx2
//go:generate go run -C gen . -tier avx512
//go:generate go run -C gen . -tier neon

type (
	vectorFunc  func(n int, dst, a, b []float32, s float32) float32
	tileFunc    func(rows, cols int, over, under, y []float32, stride, strideY int, terms *Terms) float32
	productFunc func(rows, depth int, c, a, b []float32, strideC, strideA, downB, acrossB int, add bool)
	narrowFunc  func(n int, w, sums, y []float32, stride, ahead int, terms *[2 + MostNarrow]float32) (totals [MostNarrow]float32)
)

type narrowFuncs struct{ forH, forW, withLoss narrowFunc }

// A tier is every kernel for one instruction set. Kernels check no bounds.
type tier struct {
	name  string
	lanes int

	product [productCols]productFunc // by the number of columns, less one
	narrow  [MostNarrow]narrowFuncs  // by the rank, less one

	add, sub, mul, div, max             vectorFunc
	scale, addConst, maxConst, minConst vectorFunc
	sqrt, exp, log, pow                 vectorFunc
	axpy, mulAdd, mulAbove              vectorFunc
	sum, sumNegative, largest, dot      vectorFunc
	magnitude, gain, split, join        vectorFunc

	kl, is, euclidean, power, logarithm                     tileFunc
	klLoss, isLoss, euclideanLoss, powerLoss, logarithmLoss tileFunc
}

var active = choose(os.Getenv("SEPARATE_KERNEL"))

// choose returns the named tier, or else the default.
func choose(name string) *tier {
	tiers := supported()
	for _, t := range tiers {
		if t.name == name {
			return t
		}
	}
	return tiers[0]
}

// Tier names the instruction set in use.
func Tier() string { return active.name }

// Pad rounds a number of rows up to whole vectors.
func Pad(rows int) int { return (rows + active.lanes - 1) / active.lanes * active.lanes }
