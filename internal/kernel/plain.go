package kernel

import "math"

// plain is the tier in plain Go.
var plain = tier{
	name:    "go",
	lanes:   4,
	product: [productCols]productFunc{productGo(1), productGo(2), productGo(3), productGo(4), productGo(5), productGo(6)},
	narrow:  [MostNarrow]narrowFuncs{narrowGo(1), narrowGo(2), narrowGo(3), narrowGo(4)},

	add: func(n int, dst, a, b []float32, _ float32) float32 {
		for i := range n {
			dst[i] = a[i] + b[i]
		}
		return 0
	},
	sub: func(n int, dst, a, b []float32, _ float32) float32 {
		for i := range n {
			dst[i] = a[i] - b[i]
		}
		return 0
	},
	mul: func(n int, dst, a, b []float32, _ float32) float32 {
		for i := range n {
			dst[i] = a[i] * b[i]
		}
		return 0
	},
	div: func(n int, dst, a, b []float32, _ float32) float32 {
		for i := range n {
			dst[i] = a[i] / b[i]
		}
		return 0
	},
	max: func(n int, dst, a, b []float32, _ float32) float32 {
		for i := range n {
			dst[i] = max(a[i], b[i])
		}
		return 0
	},
	scale: func(n int, dst, a, _ []float32, s float32) float32 {
		for i := range n {
			dst[i] = a[i] * s
		}
		return 0
	},
	addConst: func(n int, dst, a, _ []float32, s float32) float32 {
		for i := range n {
			dst[i] = a[i] + s
		}
		return 0
	},
	maxConst: func(n int, dst, a, _ []float32, s float32) float32 {
		for i := range n {
			dst[i] = max(a[i], s)
		}
		return 0
	},
	minConst: func(n int, dst, a, _ []float32, s float32) float32 {
		for i := range n {
			dst[i] = min(a[i], s)
		}
		return 0
	},
	sqrt: func(n int, dst, a, _ []float32, _ float32) float32 {
		for i := range n {
			dst[i] = sqrt32(a[i])
		}
		return 0
	},
	exp: func(n int, dst, a, _ []float32, _ float32) float32 {
		for i := range n {
			dst[i] = exp32(float64(a[i]))
		}
		return 0
	},
	log: func(n int, dst, a, _ []float32, _ float32) float32 {
		for i := range n {
			dst[i] = float32(log64(a[i]))
		}
		return 0
	},
	pow: func(n int, dst, a, _ []float32, s float32) float32 {
		for i := range n {
			dst[i] = unlessZero(a[i], exp32(float64(s)*log64(a[i])))
		}
		return 0
	},
	axpy: func(n int, dst, a, _ []float32, s float32) float32 {
		for i := range n {
			dst[i] += a[i] * s
		}
		return 0
	},
	mulAdd: func(n int, dst, a, b []float32, _ float32) float32 {
		for i := range n {
			dst[i] += a[i] * b[i]
		}
		return 0
	},
	mulAbove: func(n int, dst, a, b []float32, s float32) float32 {
		for i := range n {
			dst[i] = max(a[i]*b[i], unlessZero(a[i], s))
		}
		return 0
	},
	sum: func(n int, _, a, _ []float32, _ float32) float32 {
		var sum float64
		for i := range n {
			sum += float64(a[i])
		}
		return float32(sum)
	},
	sumNegative: func(n int, _, a, _ []float32, _ float32) float32 {
		var sum float64
		for i := range n {
			sum += float64(min(a[i], 0))
		}
		return float32(sum)
	},
	largest: func(n int, _, a, _ []float32, s float32) float32 {
		for _, x := range a[:n] {
			s = max(s, x)
		}
		return s
	},
	dot: func(n int, _, a, b []float32, _ float32) float32 {
		var sum float64
		for i := range n {
			sum += float64(a[i] * b[i])
		}
		return float32(sum)
	},
	magnitude: func(n int, dst, a, _ []float32, _ float32) float32 {
		for i := range n {
			dst[i] = sqrt32(a[2*i]*a[2*i] + a[2*i+1]*a[2*i+1])
		}
		return 0
	},
	gain: func(n int, dst, a, b []float32, _ float32) float32 {
		for i := range n {
			dst[2*i], dst[2*i+1] = a[2*i]*b[i], a[2*i+1]*b[i]
		}
		return 0
	},
	split: func(n int, dst, a, b []float32, _ float32) float32 {
		for i := range n {
			dst[i], a[i] = b[2*i], b[2*i+1]
		}
		return 0
	},
	join: func(n int, dst, a, b []float32, _ float32) float32 {
		for i := range n {
			dst[2*i], dst[2*i+1] = a[i], b[i]
		}
		return 0
	},

	kl: tileGo(klGo, false), klLoss: tileGo(klGo, true),
	is: tileGo(isGo, false), isLoss: tileGo(isGo, true),
	euclidean: tileGo(euclideanGo, false), euclideanLoss: tileGo(euclideanGo, true),
	power: tileGo(powerGo, false), powerLoss: tileGo(powerGo, true),
	logarithm: tileGo(logarithmGo, false), logarithmLoss: tileGo(logarithmGo, true),
}

func sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }
func log64(x float32) float64  { return math.Log(float64(max(x, 0x1p-126))) }

func exp32(x float64) float32 {
	if x <= -88 {
		return 0
	}
	return float32(math.Exp(min(x, 88)))
}

func unlessZero(x, v float32) float32 {
	if x == 0 {
		return 0
	}
	return v
}
