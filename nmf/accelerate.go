package nmf

import "separate/internal/kernel"

// Momentum grows with every step that lowers the loss, up to a ceiling.
const (
	momentumDelay = 3
	mostMomentum  = 0.95
	longestCarry  = 1 // in nepers: momentum alone changes no element by more than a factor of e
)

// momentumAfter returns the momentum after that many good steps in a row.
func momentumAfter(steps int) float32 {
	return min(float32(steps)/float32(steps+momentumDelay), mostMomentum)
}

// carryOn multiplies step by a power of the last step, and records the result
// in last. This is Polyak's heavy ball, on the logarithms of the factors.
func (u *update) carryOn(step, last []float32) {
	kernel.MinConst(last, last, longestCarry)
	kernel.MaxConst(last, last, -longestCarry)
	kernel.Log(step, step)
	kernel.Axpy(u.momentum, last, step)
	copy(last, step)
	kernel.Exp(step, step)
}

// lastSteps returns room for the last step of each factor.
func lastSteps(f factors) factors {
	last := factors{w: NewMatrix(f.w.Dims()), h: NewMatrix(f.h.Dims())}
	if f.gains != nil {
		last.gains = NewMatrix(f.gains.Dims())
	}
	return last
}

// columns returns the storage of some columns of m, or nil if m is nil.
func columns(m *Matrix, from, to int) []float32 {
	if m == nil {
		return nil
	}
	return m.Slice(from, to).Data
}
