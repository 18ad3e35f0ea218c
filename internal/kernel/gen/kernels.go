package main

import "fmt"

// A shape is a way to call a kernel.
type shape int

const (
	vectorShape shape = iota // three arrays and a scalar
	tileShape                // three arrays with columns, and Terms
	narrowShape              // a column of Y, the columns of W and of its sums, and narrowTerms
)

// A kernel applies a formula to every element of some arrays. Package
// kernel says what each is for, and has its twin in plain Go.
type kernel struct {
	name  string
	shape shape
	formula
}

// The arrays of a vector kernel.
const dst, a, b = 0, 1, 2

func vector(name string, body func(f *formula)) *kernel {
	k := &kernel{name: name}
	body(&k.formula)
	return k
}

func unary(name string, body func(f *formula, x *value) *value) *kernel {
	return vector(name, func(f *formula) { f.store(dst, body(f, f.load(a))) })
}

func binary(name string, o op) *kernel {
	return vector(name, func(f *formula) { f.store(dst, f.do(o, f.load(a), f.load(b))) })
}

func vectorKernels() []*kernel {
	s, smallest := scalar(0), number(0x1p-126)
	return []*kernel{
		binary("add", opAdd), binary("sub", opSub), binary("mul", opMul), binary("div", opDiv), binary("max", opMax),
		unary("scale", func(f *formula, x *value) *value { return f.mul(x, s) }),
		unary("addConst", func(f *formula, x *value) *value { return f.add(x, s) }),
		unary("maxConst", func(f *formula, x *value) *value { return f.max(x, s) }),
		unary("minConst", func(f *formula, x *value) *value { return f.min(x, s) }),
		unary("sqrt", func(f *formula, x *value) *value { return f.do(opSqrt, x) }),
		unary("exp", (*formula).exp),
		unary("log", func(f *formula, x *value) *value { return f.log(f.max(x, smallest)) }),
		unary("pow", func(f *formula, x *value) *value {
			return f.unlessZero(x, f.exp(f.mul(f.log(f.max(x, smallest)), s)))
		}),
		unary("axpy", func(f *formula, x *value) *value { return f.mulAdd(x, s, f.load(dst)) }),
		unary("mulAdd", func(f *formula, x *value) *value { return f.mulAdd(x, f.load(b), f.load(dst)) }),
		unary("mulAbove", func(f *formula, x *value) *value { return f.max(f.mul(x, f.load(b)), f.unlessZero(x, s)) }),
		vector("sum", func(f *formula) { f.total(f.load(a)) }),
		vector("sumNegative", func(f *formula) { f.total(f.min(f.load(a), number(0))) }),
		vector("largest", func(f *formula) { f.do(opPeak, f.load(a)) }),
		vector("dot", func(f *formula) { f.total(f.mul(f.load(a), f.load(b))) }),
		vector("magnitude", func(f *formula) {
			re, im := f.loadPairs(a)
			f.store(dst, f.do(opSqrt, f.mulAdd(re, re, f.mul(im, im))))
		}),
		vector("gain", func(f *formula) {
			re, im := f.loadPairs(a)
			g := f.load(b)
			f.at(opStorePairs, dst, f.mul(re, g), f.mul(im, g))
		}),
		vector("split", func(f *formula) {
			even, odd := f.loadPairs(b)
			f.store(dst, even)
			f.store(a, odd)
		}),
		vector("join", func(f *formula) { f.at(opStorePairs, dst, f.load(a), f.load(b)) }),
	}
}

// The arrays of a tile kernel. The model arrives in the first.
const over, under, data = 0, 1, 2

// The scalars of a tile kernel, in the order of kernel.Terms.
var (
	unit, offset       = scalar(0), scalar(1)
	alpha, overAlpha   = scalar(2), scalar(3)
	sumLessOne         = scalar(4)
	sum, middle        = scalar(5), scalar(6)
	above, weightAbove = scalar(7), scalar(8)
	below, weightBelow = scalar(9), scalar(10)
)

// tiles returns a tile kernel without the loss and one with it.
func tiles(name string, body func(f *formula, p, q *value, loss bool)) []*kernel {
	both := []*kernel{{name: name, shape: tileShape}, {name: name + "Loss", shape: tileShape}}
	for i, k := range both {
		body(&k.formula, k.mulAdd(k.load(data), unit, offset), k.add(k.load(over), offset), i == 1)
	}
	return both
}

func kl(f *formula, p, q *value, loss bool) {
	x := f.div(p, q)
	f.store(over, x)
	if loss {
		klLoss(f, x, q)
	}
}

// klLoss is in terms of x = p/q alone, so that it keeps its digits where p is near q.
func klLoss(f *formula, x, q *value) {
	logX := f.log(x)
	f.total(f.mul(q, f.mulAdd(x, logX, f.sub(number(1), x))))
}

func is(f *formula, p, q *value, loss bool) {
	inverse := f.div(number(1), q)
	x := f.mul(p, inverse)
	f.store(under, inverse)
	f.store(over, f.mul(x, inverse))
	if loss {
		f.total(f.sub(f.sub(x, number(1)), f.log(x)))
	}
}

func euclidean(f *formula, p, q *value, loss bool) {
	f.store(over, p)
	if loss {
		d := f.sub(p, q)
		f.total(f.mul(f.mul(d, d), number(0.5)))
	}
}

// alphaBeta returns the general kernel, given how over ⊘ under follows from t = ln(p/q).
func alphaBeta(ratio func(f *formula, t *value) *value) func(*formula, *value, *value, bool) {
	return func(f *formula, p, q *value, loss bool) {
		t := f.log(f.div(p, q))
		logQ := f.log(q)
		weight := f.exp(f.mul(logQ, sumLessOne))
		f.store(under, weight)
		f.store(over, f.mul(weight, ratio(f, t)))
		if loss {
			size := f.exp(f.mulAdd(t, middle, f.mul(logQ, sum)))
			upper := f.mul(f.expTail(f.mul(t, above)), weightAbove)
			f.total(f.mul(size, f.mulAdd(f.expTail(f.mul(t, below)), weightBelow, upper)))
		}
	}
}

func powerRatio(f *formula, t *value) *value { return f.exp(f.mul(t, alpha)) }
func logRatio(f *formula, t *value) *value   { return f.mulAdd(f.expTail(f.mul(t, alpha)), overAlpha, t) }

// The arrays of a narrow kernel: column k of W is array k, and of its sums mostNarrow + k.
// Its scalars are the unit, the offset, and a column of H.
const (
	mostNarrow = 4
	narrowY    = 2 * mostNarrow
)

// narrow returns KL's three kernels for a rank so low that the products are
// best done in registers: for H, for W, and for W with the loss.
func narrow(rank int) []*kernel {
	var all []*kernel
	for _, job := range []string{"H", "W", "Loss"} {
		f := &kernel{name: fmt.Sprint("narrow", job, rank), shape: narrowShape}
		q := offset
		for k := range rank {
			q = f.mulAdd(f.load(k), scalar(2+k), q)
		}
		x := f.div(f.mulAdd(f.load(narrowY), unit, offset), q)
		for k := range rank {
			if job == "H" {
				f.at(opTotal, k, f.mul(f.load(k), x))
			} else {
				f.store(mostNarrow+k, f.mulAdd(x, scalar(2+k), f.load(mostNarrow+k)))
			}
		}
		if job == "Loss" {
			klLoss(&f.formula, x, q)
		}
		all = append(all, f)
	}
	return all
}

func allKernels(registers int) []*kernel {
	all := vectorKernels()
	all = append(all, tiles("kl", kl)...)
	all = append(all, tiles("is", is)...)
	all = append(all, tiles("euclidean", euclidean)...)
	all = append(all, tiles("power", alphaBeta(powerRatio))...)
	all = append(all, tiles("logarithm", alphaBeta(logRatio))...)
	for rank := 1; rank <= mostNarrow; rank++ {
		all = append(all, narrow(rank)...)
	}
	for _, k := range all {
		k.prune()
		k.fit(registers)
	}
	return all
}
