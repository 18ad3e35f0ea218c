package kernel

import "math"

func productGo(cols int) productFunc {
	return func(rows, depth int, c, a, b []float32, strideC, strideA, downB, acrossB int, add bool) {
		for j := range cols {
			for i := 0; i < rows; i += 4 {
				var s0, s1, s2, s3 float32
				for k, atA, atB := 0, i, j*acrossB; k < depth; k, atA, atB = k+1, atA+strideA, atB+downB {
					x, y := a[atA:atA+4:atA+4], b[atB]
					s0, s1, s2, s3 = s0+x[0]*y, s1+x[1]*y, s2+x[2]*y, s3+x[3]*y
				}
				to := c[j*strideC+i:][:4]
				if add {
					s0, s1, s2, s3 = s0+to[0], s1+to[1], s2+to[2], s3+to[3]
				}
				to[0], to[1], to[2], to[3] = s0, s1, s2, s3
			}
		}
	}
}

// A columnFunc applies a rule to one column of a tile.
type columnFunc func(over, under, y []float32, t *Terms, loss bool) float64

func tileGo(column columnFunc, loss bool) tileFunc {
	return func(rows, cols int, over, under, y []float32, stride, strideY int, t *Terms) float32 {
		var sum float64
		for j := range cols {
			sum += column(over[j*stride:][:rows], under[j*stride:][:rows], y[j*strideY:][:rows], t, loss)
		}
		return float32(sum)
	}
}

func (t *Terms) pair(y, wh float32) (p, q float32) { return y*t.unit + t.offset, wh + t.offset }

func klGo(over, _, y []float32, t *Terms, loss bool) (sum float64) {
	for i := range over {
		p, q := t.pair(y[i], over[i])
		over[i] = p / q
		if loss {
			sum += klLossGo(float64(over[i]), float64(q))
		}
	}
	return sum
}

func isGo(over, under, y []float32, t *Terms, loss bool) (sum float64) {
	for i := range over {
		p, q := t.pair(y[i], over[i])
		over[i], under[i] = p/q/q, 1/q
		if x := float64(p / q); loss {
			sum += x - 1 - math.Log(x)
		}
	}
	return sum
}

func euclideanGo(over, _, y []float32, t *Terms, loss bool) (sum float64) {
	for i := range over {
		p, q := t.pair(y[i], over[i])
		over[i] = p
		if d := float64(p - q); loss {
			sum += d * d / 2
		}
	}
	return sum
}

func powerGo(over, under, y []float32, t *Terms, loss bool) float64 {
	return alphaBetaGo(over, under, y, t, loss, math.Exp)
}

func logarithmGo(over, under, y []float32, t *Terms, loss bool) float64 {
	return alphaBetaGo(over, under, y, t, loss, func(u float64) float64 { return math.Expm1(u) * float64(t.overAlpha) })
}

func alphaBetaGo(over, under, y []float32, t *Terms, loss bool, ratio func(float64) float64) (sum float64) {
	for i := range over {
		p, q := t.pair(y[i], over[i])
		logRatio, logQ := log64(p/q), log64(q)
		under[i] = exp32(float64(t.sumLessOne) * logQ)
		over[i] = under[i] * float32(ratio(float64(t.alpha)*logRatio))
		if loss {
			upper := float64(t.weightAbove) * expTail(float64(t.above)*logRatio)
			lower := float64(t.weightBelow) * expTail(float64(t.below)*logRatio)
			sum += math.Exp(float64(t.sum)*logQ+float64(t.middle)*logRatio) * (upper + lower)
		}
	}
	return sum
}

// expTail is exp(u) − 1 − u.
func expTail(u float64) float64 {
	if math.Abs(u) < 1e-4 {
		return u * u * (0.5 + u/6)
	}
	return math.Expm1(u) - u
}

func narrowGo(rank int) narrowFuncs {
	ratio := func(w []float32, y float32, stride int, terms *[2 + MostNarrow]float32) (x, q float32) {
		q = terms[1]
		for k, h := range terms[2 : 2+rank] {
			q += w[k*stride] * h
		}
		return (y*terms[0] + terms[1]) / q, q
	}
	forH := func(n int, w, _, y []float32, stride, _ int, terms *[2 + MostNarrow]float32) (totals [MostNarrow]float32) {
		for i := range n {
			x, _ := ratio(w[i:], y[i], stride, terms)
			for k := range rank {
				totals[k] += w[k*stride+i] * x
			}
		}
		return totals
	}
	forW := func(loss bool) narrowFunc {
		return func(n int, w, sums, y []float32, stride, _ int, terms *[2 + MostNarrow]float32) [MostNarrow]float32 {
			var sum float64
			for i := range n {
				x, q := ratio(w[i:], y[i], stride, terms)
				for k := range rank {
					sums[k*stride+i] += x * terms[2+k]
				}
				if loss {
					sum += klLossGo(float64(x), float64(q))
				}
			}
			return [MostNarrow]float32{float32(sum)}
		}
	}
	return narrowFuncs{forH, forW(false), forW(true)}
}

func klLossGo(x, q float64) float64 { return q * (x*math.Log(x) - x + 1) }
