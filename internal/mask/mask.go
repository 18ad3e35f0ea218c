// Package mask shares the sound of a mix among its stems.
//
// From an estimate Vₛ of each stem's spectrum, the mask of stem s is
//
//	Mₛ = Vₛᵖ / Σᵣ Vᵣᵖ
//
// in every bin. The masks add up to one, so the masked spectra add up to the
// mix. With estimates of magnitude, p = 1 shares in proportion, p = 2 is the
// Wiener filter, and a high p gives each bin to its strongest stem.
package mask

import "separate/internal/kernel"

const (
	// tiny is added to every estimate, so that vanishing ones are equal.
	tiny = 1e-30
	// floor is the least mask. Less, times a quiet spectrum, is denormal and slow.
	floor = 1e-12
	// run is the number of bins shared at a time, to stay in the cache.
	run = 1056
)

// Share turns the stems' estimates, which are not negative and of one length,
// into their masks of the given power, in place. Where all the estimates
// vanish, the masks are equal.
func Share(estimates [][]float32, power float64) {
	var scratch [run]float32
	for from := 0; from < len(estimates[0]); from += run {
		to := min(from+run, len(estimates[0]))
		top := scratch[:to-from]
		clear(top)
		for _, v := range estimates {
			kernel.AddConst(v[from:to], v[from:to], tiny)
			kernel.Max(top, top, v[from:to])
		}
		// Relative to the largest, estimates of any level bear any power.
		for _, v := range estimates {
			v = v[from:to]
			kernel.Div(v, v, top)
			Raise(v, power)
			kernel.AddConst(v, v, floor)
		}
		total := top
		clear(total)
		for _, v := range estimates {
			kernel.Add(total, total, v[from:to])
		}
		for _, v := range estimates {
			kernel.Div(v[from:to], v[from:to], total)
		}
	}
}

// Raise raises values that are not negative to a power, in place.
func Raise(v []float32, power float64) {
	if power != 1 {
		kernel.Pow(v, v, float32(power))
	}
}

// Portion turns the estimate of some of a stem's components, of so many in all,
// into their share of the whole stem's estimate, in place. Where the whole
// vanishes, each component has an equal share.
func Portion(part, whole []float32, components, all int) {
	var scratch [run]float32
	kernel.AddConst(part, part, tiny*float32(components)/float32(all))
	for from := 0; from < len(part); from += run {
		to := min(from+run, len(part))
		kernel.AddConst(scratch[:to-from], whole[from:to], tiny)
		kernel.Div(part[from:to], part[from:to], scratch[:to-from])
	}
	kernel.AddConst(part, part, floor)
}
