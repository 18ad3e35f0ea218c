package main

import "math"

// An op is one operation on whole vectors, which every processor can do.
type op int

const (
	opConstant op = iota // the same in every lane
	opScalar             // an argument, the same in every lane
	opLoad
	opLoadEven // elements 0, 2, 4 … of an array of pairs
	opLoadOdd
	opStore
	opStorePairs
	opTotal // adds to one of the kernel's sums
	opPeak  // raises the kernel's result, which starts as its scalar
	opPark  // stores to the stack, to free a register
	opFetch
	opAdd
	opSub
	opMul
	opDiv
	opMin
	opMax
	opSqrt
	opMulAdd
	opSubBits    // subtracts as integers
	opShiftLeft  // by the 23 bits of a mantissa
	opShiftRight // likewise, keeping the sign
	opToFloat
)

const mantissaBits = 23

// A value is an operation and its result.
type value struct {
	op    op
	args  []*value
	index int    // which array, scalar, sum or stack slot
	bits  uint32 // of a constant
}

func (v *value) uniform() bool { return v.op == opConstant || v.op == opScalar }

// A formula is what a kernel does to each element, in the order of doing.
type formula struct{ steps []*value }

func (f *formula) do(o op, args ...*value) *value { return f.at(o, 0, args...) }

func (f *formula) at(o op, index int, args ...*value) *value {
	v := &value{op: o, args: args, index: index}
	f.steps = append(f.steps, v)
	return v
}

func number(x float32) *value { return &value{op: opConstant, bits: math.Float32bits(x)} }
func scalar(i int) *value     { return &value{op: opScalar, index: i} }

func (f *formula) load(array int) *value        { return f.at(opLoad, array) }
func (f *formula) store(array int, v *value)    { f.at(opStore, array, v) }
func (f *formula) total(v *value)               { f.do(opTotal, v) }
func (f *formula) add(a, b *value) *value       { return f.do(opAdd, a, b) }
func (f *formula) sub(a, b *value) *value       { return f.do(opSub, a, b) }
func (f *formula) mul(a, b *value) *value       { return f.do(opMul, a, b) }
func (f *formula) div(a, b *value) *value       { return f.do(opDiv, a, b) }
func (f *formula) min(a, b *value) *value       { return f.do(opMin, a, b) }
func (f *formula) max(a, b *value) *value       { return f.do(opMax, a, b) }
func (f *formula) mulAdd(a, b, c *value) *value { return f.do(opMulAdd, a, b, c) }

func (f *formula) loadPairs(array int) (even, odd *value) {
	return f.at(opLoadEven, array), f.at(opLoadOdd, array)
}

// width returns how many floats of an array make one element: 0 if it is not used.
func (f *formula) width(array int) int {
	for _, v := range f.steps {
		switch {
		case v.index != array:
		case v.op == opLoad, v.op == opStore:
			return 1
		case v.op == opLoadEven, v.op == opLoadOdd, v.op == opStorePairs:
			return 2
		}
	}
	return 0
}

// count returns how many results (for opTotal, opPeak) or stack slots (for opPark) are used.
func (f *formula) count(o op) int {
	n := 0
	for _, v := range f.steps {
		if v.op == o {
			n = max(n, v.index+1)
		}
	}
	return n
}

// results returns how many registers, from 0 on, gather results, and by which operation.
func (f *formula) results() (n int, gather op) {
	if f.count(opPeak) > 0 {
		return 1, opMax
	}
	return f.count(opTotal), opAdd
}

// polynomial takes the coefficient of the highest power first.
func (f *formula) polynomial(x *value, coefficients ...float32) *value {
	p := number(coefficients[0])
	for _, c := range coefficients[1:] {
		p = f.mulAdd(p, x, number(c))
	}
	return p
}

// log is ln x for a positive, normal x = 2ⁿ(1 + r), with √½ ≤ 1 + r < √2.
func (f *formula) log(x *value) *value {
	n := f.do(opShiftRight, f.do(opSubBits, x, number(math.Sqrt2/2)))
	r := f.sub(f.do(opSubBits, x, f.do(opShiftLeft, n)), number(1))
	// ln(1 + r) / r, fitted for the least greatest error.
	p := f.polynomial(r, 0.08917864, -0.14350201, 0.14876963, -0.16565634, 0.19965398, -0.25001746, 0.3333386, -0.5, 1)
	return f.mulAdd(f.do(opToFloat, n), number(math.Ln2), f.mul(p, r))
}

// reduce writes eˣ as power·eʳ, with a power of two and |r| ≤ ½ ln 2, and
// returns (eʳ − 1 − r) / r² with them.
func (f *formula) reduce(x *value) (power, r, rest *value) {
	// Adding this rounds to an integer, and leaves a float's exponent in the low bits.
	const round = 3<<(mantissaBits-1) + 127
	const ln2High = 355.0 / 512 // times n it is exact
	x = f.min(f.max(x, number(-88)), number(88))
	rounded := f.mulAdd(x, number(math.Log2E), number(round))
	n := f.sub(rounded, number(round))
	r = f.mulAdd(n, number(ln2High-math.Ln2), f.mulAdd(n, number(-ln2High), x))
	return f.do(opShiftLeft, rounded), r, f.polynomial(r, 0.0013938205, 0.008363053, 0.041666433, 0.16666578, 0.5)
}

func (f *formula) exp(x *value) *value {
	power, r, rest := f.reduce(x)
	return f.mul(power, f.mulAdd(f.mulAdd(rest, r, number(1)), r, number(1)))
}

// expTail is eˣ − 1 − x, with all its digits near 0, where the power is 1 and r is x.
func (f *formula) expTail(x *value) *value {
	power, r, rest := f.reduce(x)
	scaled := f.mul(power, r)
	curved := f.mul(f.mul(rest, r), scaled)
	return f.add(curved, f.add(f.sub(scaled, x), f.sub(power, number(1))))
}

// unlessZero is 0 where x is 0, and elsewhere v, for v ≥ 0 and x ≥ 0.
func (f *formula) unlessZero(x, v *value) *value {
	return f.min(v, f.mul(f.mul(x, number(math.MaxFloat32)), number(math.MaxFloat32)))
}
