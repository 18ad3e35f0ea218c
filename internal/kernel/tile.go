package kernel

import (
	"math"
	"slices"
)

// TileRows is the height of the tiles that Weigh is tuned for: while it works
// on one, it prefetches the data of the next one down.
const TileRows = 96

// A Rule is the elementwise step of a multiplicative update. From the data p
// and the model q it makes two weights, whose products with a factor are the
// numerator and the denominator of the update.
type Rule int

// The rules, with t = ln(p/q).
const (
	KL        Rule = iota // over = p/q; under is 1, and is not written
	IS                    // over = p/q², under = 1/q
	Euclidean             // over = p; under is q, and is not written; q is read only for the loss
	Power                 // over = under·exp(αt), under = q^(α+β−1)
	Logarithm             // over = under·(exp(αt) − 1)/α, which has a limit at α = 0; under as for Power
)

// Terms are the constants of a rule. The assembly reads them by position.
type Terms struct {
	unit, offset     float32
	alpha, overAlpha float32
	sumLessOne       float32

	// The αβ-divergence is q^(α+β) t² times the second divided difference of exp
	// at 0, αt and (α+β)t. Taken from the middle node it is a sum of two
	// positive terms, so that no case loses digits and none is special:
	//
	//	exp(sum·ln q + middle·t) · (weightAbove·tail(above·t) + weightBelow·tail(below·t))
	//
	// where tail(u) = exp(u) − 1 − u.
	sum, middle        float32
	above, weightAbove float32
	below, weightBelow float32
}

// NewTerms returns the terms for p = unit·y + offset and q = WH + offset.
func NewTerms(alpha, beta, unit, offset float64) *Terms {
	const nearZero = 1e-9 // stands for 0 where there is a limit
	nodes := []float64{0, alpha, alpha + beta}
	slices.Sort(nodes)
	above, below := max(nodes[2]-nodes[1], nearZero), max(nodes[1]-nodes[0], nearZero)
	divisor := math.Copysign(max(math.Abs(alpha), nearZero), alpha)
	return &Terms{
		unit: float32(unit), offset: float32(offset),
		alpha: float32(divisor), overAlpha: float32(1 / divisor),
		sumLessOne: float32(alpha + beta - 1),
		sum:        float32(alpha + beta), middle: float32(nodes[1]),
		above: float32(above), weightAbove: float32(1 / (above * (above + below))),
		below: float32(-below), weightBelow: float32(1 / (below * (above + below))),
	}
}

// Weigh applies the rule to a tile of WH, which arrives in over, and the same
// tile of y. If loss is set it returns the tile's divergence. All columns must
// be contiguous, and under is laid out as over is.
func (r Rule) Weigh(over Block, under []float32, y Block, rows, cols int, terms *Terms, loss bool) float64 {
	if min(rows, cols) < 1 || over.Down != 1 || y.Down != 1 {
		panic("kernel: a tile that is empty or not made of columns")
	}
	over.holds(rows, cols)
	Columns(under, over.Across).holds(rows, cols)
	y.holds(rows, cols)
	return float64(active.tile(r, loss)(rows, cols, over.Data, under, y.Data, over.Across, y.Across, terms))
}

func (t *tier) tile(r Rule, loss bool) tileFunc {
	if loss {
		return [...]tileFunc{t.klLoss, t.isLoss, t.euclideanLoss, t.powerLoss, t.logarithmLoss}[r]
	}
	return [...]tileFunc{t.kl, t.is, t.euclidean, t.power, t.logarithm}[r]
}
