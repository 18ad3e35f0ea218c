package nmf

import (
	"math"

	"separate/internal/kernel"
)

// floor is the least that an update leaves of a positive element of a factor.
// Products of two such are still normal floats: denormal ones are very slow.
const floor = 1e-15

// An update is the multiplicative rule. For KL it is Lee and Seung's:
//
//	W ← W ⊙ (Y ⊘ WH)Hᵀ ⊘ 1Hᵀ
//	H ← H ⊙ Wᵀ(Y ⊘ WH) ⊘ Wᵀ1
//
// and for any member of the family, with Q = WH,
//
//	H ← H ⊙ [Wᵀ(Yᵅ ⊙ Qᵝ⁻¹) ⊘ WᵀQᵅ⁺ᵝ⁻¹]^exponent
//
// and W likewise. A sweep makes the two sums, and apply does the rest.
type update struct {
	alpha    float64
	exponent float64 // 1 for KL and Euclidean, ½ for IS
	small    bool    // α is near 0: the exponent is reach/α, and over holds (over − under)/α
	reach    float64 // halved whenever the loss rises
	stretch  float64 // 1 unless accelerated
}

func newUpdate(d Divergence, smooth bool) update {
	a, b := d.Parameters()
	// The bound on the loss that a step minimises has a slope of uᵐ − uⁿ in the
	// step u, with m ≥ 0 ≥ n. Its minimum lies at the fraction's (m − n)-th root.
	m, n := max(a+b-1, b-1, 0), min(a+b-1, b-1, 0)
	if smooth {
		n = min(n, -1)
	}
	return update{alpha: a, exponent: math.Copysign(1/(m-n), a), small: d.rule() == kernel.Logarithm, reach: 1, stretch: 1}
}

// apply updates x, given the two sums for it, which it overwrites.
func (u *update) apply(x, over, under []float32) {
	step := over
	kernel.MaxConst(under, under, 0x1p-120)
	kernel.Div(step, over, under)
	if u.small {
		u.fullStep(step)
	} else {
		kernel.Pow(step, step, float32(u.exponent*u.stretch))
	}
	kernel.MulAbove(x, x, step, floor)
}

// fullStep turns g into (1 + αg)^(reach/α), which is exp(reach·g) at α = 0.
func (u *update) fullStep(g []float32) {
	if u.alpha != 0 {
		for i, x := range g {
			g[i] = float32(math.Log1p(max(u.alpha*float64(x), 1e-7-1)) / u.alpha)
		}
	}
	kernel.Scale(g, g, float32(u.reach))
	kernel.Exp(g, g)
}

// penalise adds a penalty's gradient, down − up, to the two sums. up may be nil.
func (u *update) penalise(over, under, down, up []float32) {
	weight := float32(math.Abs(u.alpha))
	switch {
	case u.small:
		kernel.Axpy(-1, down, over)
		weight = 1
	case u.alpha < 0:
		over, under = under, over
	}
	kernel.Axpy(weight, down, under)
	if up != nil {
		kernel.Axpy(weight, up, over)
	}
}
