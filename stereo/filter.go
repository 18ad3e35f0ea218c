package stereo

import "separate/internal/kernel"

const (
	// refinements is the number of steps by which a bin's direction corrects its masks.
	refinements = 2
	// trust is the weight of the masks in such a step, against 1 for the direction.
	trust = 0.1
)

// A Filter splits frames of a two-channel mix among stems. It is for one goroutine.
type Filter struct {
	stems []Position
	frame frame

	shares        [][]float32 // vₛ
	misses        [][]float32 // 1 − rₛ·d
	blend         Position    // ρ
	spread        []float32   // 1 − ρ·ρ, the determinant of Σ
	miss          []float32   // 1 − ρ·d
	a, b          []float32   // scratch
	u, image      pair
	images        [][2][]complex64 // xₛ
	rest, portion []complex64
}

// NewFilter returns the filter for stems in the given positions.
func NewFilter(stems []Position) *Filter {
	bins := len(stems[0][0])
	f := &Filter{
		stems: stems, frame: newFrame(bins), shares: vectors(len(stems), bins), misses: vectors(len(stems), bins),
		blend: newPosition(bins), spread: make([]float32, bins), miss: make([]float32, bins),
		a: make([]float32, bins), b: make([]float32, bins), u: newPair(bins), image: newPair(bins),
		rest: make([]complex64, bins), portion: make([]complex64, bins),
	}
	for range stems {
		f.images = append(f.images, [2][]complex64{make([]complex64, bins), make([]complex64, bins)})
	}
	return f
}

// Split returns each stem's left and right spectrum, given those of the mix and
// the stems' masks. They add up to the mix, and the next call overwrites them.
func (f *Filter) Split(left, right []complex64, masks [][]float32) [][2][]complex64 {
	f.frame.set(left, right)
	for s, r := range f.stems {
		copy(f.shares[s], masks[s])
		gap(f.misses[s], r, f.frame.direction)
	}
	for range refinements {
		f.refine(masks)
	}
	f.wiener()
	f.restore([2][]complex64{left, right})
	return f.images
}

// refine moves the shares from the masks m towards those that make the bin's
// direction likely. It is a step of the fixed point for their posterior mode:
//
//	vₛ ← (trust·mₛ + vₛ²(2aₛ − cₛ)) / (trust + vₛaₛ)
//	aₛ = (1 − rₛ·ρ) / (1 − ρ·ρ),  cₛ = (1 − rₛ·d) / (1 − ρ·d)
func (f *Filter) refine(masks [][]float32) {
	f.blend.blend(f.shares, f.stems)
	gap(f.spread, f.blend, f.blend)
	gap(f.miss, f.blend, f.frame.direction)
	for s, v := range f.shares {
		under, over := f.a, f.b
		gap(under, f.stems[s], f.blend)
		kernel.Div(under, under, f.spread)
		kernel.Div(over, f.misses[s], f.miss)
		kernel.Sub(over, under, over)
		kernel.Add(over, over, under)
		kernel.MaxConst(over, over, 0)
		kernel.Mul(over, over, v)
		kernel.Mul(over, over, v)
		kernel.Axpy(trust, masks[s], over)
		kernel.Mul(under, under, v)
		kernel.AddConst(under, under, trust)
		kernel.Div(v, over, under)
	}
	normalise(f.shares, f.a)
}

// wiener sets the images to vₛRₛu, with u = Σ⁻¹x.
func (f *Filter) wiener() {
	// The inverse of ρ's covariance is that of −ρ, over the determinant.
	f.blend.blend(f.shares, f.stems)
	gap(f.spread, f.blend, f.blend)
	for _, coordinate := range f.blend {
		kernel.Scale(coordinate, coordinate, -1)
	}
	f.multiply(f.u, f.blend, f.frame.x)
	for s, r := range f.stems {
		f.multiply(f.image, r, f.u)
		kernel.Div(f.a, f.shares[s], f.spread)
		for c, image := range f.images[s] {
			kernel.Join(kernel.Floats(image), f.image[c].re, f.image[c].im)
			kernel.Gain(image, image, f.a)
		}
	}
}

// multiply sets y to Rx, where R is the covariance of the position r.
func (f *Filter) multiply(y pair, r Position, x pair) {
	plus, minus := r[2], f.b
	kernel.Scale(minus, plus, -1)
	kernel.AddConst(f.a, r[0], 1)
	for c := range y {
		own, other := x[c], x[1-c]
		sumOfProducts(y[c].re, f.a, own.re, r[1], other.re)
		kernel.MulAdd(y[c].re, minus, other.im)
		sumOfProducts(y[c].im, f.a, own.im, r[1], other.im)
		kernel.MulAdd(y[c].im, plus, other.re)
		// The second row has 1 − r₁ and the conjugate.
		kernel.Axpy(-2, r[0], f.a)
		plus, minus = minus, plus
	}
}

// restore shares out what rounding took from the sum of the images.
func (f *Filter) restore(x [2][]complex64) {
	for c := range x {
		rest := kernel.Floats(f.rest)
		copy(f.rest, x[c])
		for _, image := range f.images {
			kernel.Sub(rest, rest, kernel.Floats(image[c]))
		}
		for s, image := range f.images {
			kernel.Gain(f.portion, f.rest, f.shares[s])
			kernel.Add(kernel.Floats(image[c]), kernel.Floats(image[c]), kernel.Floats(f.portion))
		}
	}
}
