package nmf

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"separate/internal/kernel"
)

// A Divergence is a member of the αβ family of Cichocki, Cruces and Amari:
//
//	d(p, q) = −(pᵅqᵝ − α/(α+β) pᵅ⁺ᵝ − β/(α+β) qᵅ⁺ᵝ) / αβ
//
// and its limits where α, β or α+β is 0. The zero value is KL. Equal members
// compare equal.
type Divergence struct {
	alpha, beta float64
	given       bool // false for KL
}

// The members that have kernels of their own.
var (
	KL        = AlphaBeta(1, 0)  // Kullback-Leibler: p ln(p/q) − p + q
	IS        = AlphaBeta(1, -1) // Itakura-Saito: p/q − ln(p/q) − 1
	Euclidean = AlphaBeta(1, 1)  // ½(p − q)²
)

// MaxExponent bounds |α| and |β|. Higher powers do not fit a float32.
const MaxExponent = 5

// AlphaBeta returns a member of the family. The β-divergence of other
// libraries, such as scikit-learn's beta_loss, is AlphaBeta(1, β−1).
func AlphaBeta(alpha, beta float64) Divergence {
	if alpha == 1 && beta == 0 {
		return Divergence{}
	}
	return Divergence{alpha, beta, true}
}

// Parameters returns α and β.
func (d Divergence) Parameters() (alpha, beta float64) {
	if !d.given {
		return 1, 0
	}
	return d.alpha, d.beta
}

// ParseDivergence reads "kl", "is", "euclidean" or "ALPHA,BETA".
func ParseDivergence(s string) (Divergence, error) {
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "kl", "kullback-leibler":
		return KL, nil
	case "is", "itakura-saito":
		return IS, nil
	case "euclidean", "frobenius":
		return Euclidean, nil
	}
	first, second, _ := strings.Cut(s, ",")
	alpha, errAlpha := strconv.ParseFloat(strings.TrimSpace(first), 64)
	beta, errBeta := strconv.ParseFloat(strings.TrimSpace(second), 64)
	if errAlpha != nil || errBeta != nil {
		return KL, fmt.Errorf("%q is not a divergence: use kl, is, euclidean, or ALPHA,BETA such as 0.5,0.5", s)
	}
	d := AlphaBeta(alpha, beta)
	return d, d.check()
}

func (d Divergence) check() error {
	if a, b := d.Parameters(); math.Abs(a) <= MaxExponent && math.Abs(b) <= MaxExponent {
		return nil
	}
	return fmt.Errorf("divergence %v is out of range: keep alpha and beta between -%d and %[2]d", d, MaxExponent)
}

// String returns what ParseDivergence reads.
func (d Divergence) String() string {
	switch d {
	case KL:
		return "kl"
	case IS:
		return "is"
	case Euclidean:
		return "euclidean"
	}
	return fmt.Sprintf("%g,%g", d.alpha, d.beta)
}

// MarshalText implements encoding.TextMarshaler.
func (d Divergence) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Divergence) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDivergence(string(text))
	return err
}

// smallAlpha is the |α| below which the step that is sure to lower the loss is
// too short to be of use.
const smallAlpha = 0.1

func (d Divergence) rule() kernel.Rule {
	switch {
	case d == KL:
		return kernel.KL
	case d == IS:
		return kernel.IS
	case d == Euclidean:
		return kernel.Euclidean
	case math.Abs(d.alpha) < smallAlpha:
		return kernel.Logarithm
	}
	return kernel.Power
}

// degree is the power of c by which the loss grows when Y and WH are scaled by c.
func (d Divergence) degree() float64 {
	a, b := d.Parameters()
	return a + b
}

// decades is how far from 1, in powers of ten, the data and the model may be
// before the powers that the kernels take of them come near float32's limits.
func (d Divergence) decades() float64 {
	a, b := d.Parameters()
	return 24 / max(2, math.Abs(a), math.Abs(b), math.Abs(a+b), math.Abs(b-1), math.Abs(a+b-1))
}
