package kernel

import "unsafe"

// Vector functions work on len(dst) elements, and panic if an input is shorter.
// dst may be one of the inputs. An element's result does not depend on its place.

func binary(f vectorFunc, dst, a, b []float32, s float32) {
	if n := len(dst); n > 0 {
		_, _ = a[n-1], b[n-1]
		f(n, dst, a, b, s)
	}
}

func unary(f vectorFunc, dst, a []float32, s float32) { binary(f, dst, a, a, s) }

// Add sets dst to a + b.
func Add(dst, a, b []float32) { binary(active.add, dst, a, b, 0) }

// Sub sets dst to a − b.
func Sub(dst, a, b []float32) { binary(active.sub, dst, a, b, 0) }

// Mul sets dst to a ⊙ b.
func Mul(dst, a, b []float32) { binary(active.mul, dst, a, b, 0) }

// Div sets dst to a ⊘ b.
func Div(dst, a, b []float32) { binary(active.div, dst, a, b, 0) }

// Max sets dst to the greater of a and b.
func Max(dst, a, b []float32) { binary(active.max, dst, a, b, 0) }

// MulAdd adds a ⊙ b to dst.
func MulAdd(dst, a, b []float32) { binary(active.mulAdd, dst, a, b, 0) }

// MulAbove sets dst to a ⊙ b, but to at least floor where a is positive.
// Neither a nor b may be negative.
func MulAbove(dst, a, b []float32, floor float32) { binary(active.mulAbove, dst, a, b, floor) }

// Scale sets dst to s·a.
func Scale(dst, a []float32, s float32) { unary(active.scale, dst, a, s) }

// AddConst sets dst to a + c.
func AddConst(dst, a []float32, c float32) { unary(active.addConst, dst, a, c) }

// MaxConst sets dst to the greater of a and c.
func MaxConst(dst, a []float32, c float32) { unary(active.maxConst, dst, a, c) }

// MinConst sets dst to the lesser of a and c.
func MinConst(dst, a []float32, c float32) { unary(active.minConst, dst, a, c) }

// Axpy adds s·x to dst, with its arguments in the order of BLAS.
func Axpy(s float32, x, dst []float32) { unary(active.axpy, dst, x, s) }

// Sqrt sets dst to √a.
func Sqrt(dst, a []float32) { unary(active.sqrt, dst, a, 0) }

// Exp sets dst to eᵃ. It is 0 from a = −88 down, and stops growing at a = 88.
func Exp(dst, a []float32) { unary(active.exp, dst, a, 0) }

// Log sets dst to ln a. Anything below 2⁻¹²⁶ counts as that, so ln 0 is −87.3.
func Log(dst, a []float32) { unary(active.log, dst, a, 0) }

// Pow sets dst to aᵖ, for a ≥ 0. 0ᵖ is 0 for every p.
func Pow(dst, a []float32, p float32) {
	switch p {
	case 0.5:
		Sqrt(dst, a)
	case 1:
		Scale(dst, a, 1)
	case 2:
		Mul(dst, a, a)
	default:
		unary(active.pow, dst, a, p)
	}
}

// Fill sets every element of dst to c.
func Fill(dst []float32, c float32) {
	clear(dst)
	AddConst(dst, dst, c)
}

// total sums in float32 over short runs only, so that long sums keep their digits.
func total(f vectorFunc, a, b []float32) float64 {
	const run = 4096
	if len(b) < len(a) {
		panic("kernel: vectors differ in length")
	}
	var sum float64
	for at := 0; at < len(a); at += run {
		sum += float64(f(min(run, len(a)-at), nil, a[at:], b[at:], 0))
	}
	return sum
}

// Sum returns the sum of a.
func Sum(a []float32) float32 { return float32(Sum64(a)) }

// Sum64 returns the sum of a, which may be beyond the range of a float32.
func Sum64(a []float32) float64 { return total(active.sum, a, a) }

// AnyNegative reports whether an element of a is below zero.
func AnyNegative(a []float32) bool { return total(active.sumNegative, a, a) < 0 }

// Largest returns the greatest element of a, which must not be empty.
func Largest(a []float32) float32 { return active.largest(len(a), nil, a, nil, a[0]) }

// Dot returns the sum of a ⊙ b.
func Dot(a, b []float32) float32 { return float32(Dot64(a, b)) }

// Dot64 is Dot without the last rounding.
func Dot64(a, b []float32) float64 { return total(active.dot, a, b) }

// Floats returns x as its real and imaginary parts in turn, sharing its storage.
func Floats(x []complex64) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(x))), 2*len(x))
}

// Magnitude sets dst to |x|, by way of |x|², which must be within float32's range.
func Magnitude(dst []float32, x []complex64) {
	active.magnitude(len(dst), dst, Floats(x[:len(dst):len(x)]), nil, 0)
}

// Gain sets dst to x ⊙ g.
func Gain(dst, x []complex64, g []float32) {
	n := len(dst)
	active.gain(n, Floats(dst), Floats(x[:n:len(x)]), g[:n:len(g)], 0)
}

// Split deals the first 2·len(even) elements of x to even and odd in turn.
func Split(even, odd, x []float32) {
	n := len(even)
	active.split(n, even, odd[:n:len(odd)], x[:2*n:len(x)], 0)
}

// Join is the inverse of Split.
func Join(x, even, odd []float32) {
	n := len(even)
	active.join(n, x[:2*n:len(x)], even, odd[:n:len(odd)], 0)
}
