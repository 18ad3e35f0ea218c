package nmf

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// Init is a way to choose the starting factors.
type Init int

const (
	// NNDSVD starts from the positive parts of Y's singular vectors, with the zeros filled.
	NNDSVD Init = iota
	// Random starts from random numbers, drawn from Settings.Seed.
	Random
)

func (i Init) String() string {
	if i == Random {
		return "random"
	}
	return "nndsvd"
}

// DefaultIterations is what Settings.Iterations is when it is 0.
const DefaultIterations = 200

// Limits on Settings.
const (
	MaxRank     = 4096 // of rank × lags
	MaxRestarts = 10_000
	MaxPenalty  = 1e6
	// MaxFactorSize bounds rank × lags × (rows + columns), the size of W and H together.
	MaxFactorSize = 1 << 27
)

// Settings say what to fit and how. Only the rank is needed.
type Settings struct {
	// Rank is the number of components. It may be 0 if W or H is given.
	Rank int
	// Divergence is the loss.
	Divergence Divergence

	// Iterations is the most that are run. Each updates W and then H.
	Iterations int
	// Tolerance ends the fit when the last ten iterations lowered the loss by
	// less than this share of it each, on average. 0 runs every iteration.
	Tolerance float64

	// Init and Seed choose the factors that are not given.
	Init Init
	Seed uint64
	// Restarts is the number of fits, of which the lowest loss wins; 0 means 1.
	// All but the first start at random, except in the factor that is given.
	Restarts int

	// W, (lags·bins) × rank, and H, rank × frames, are given starts. They are
	// not modified. A zero in them stays zero.
	W, H *Matrix
	// FixW and FixH keep a given factor as it is. FixedTemplates keeps that many
	// columns of W, from the first on.
	FixW, FixH     bool
	FixedTemplates int

	// Sparsity favours activations near zero, and Smoothness activations that
	// change little from frame to frame. Their effect depends neither on Y's
	// level nor on how a component's scale is split between W and H. Try 0.1 to 10.
	Sparsity, Smoothness float64

	// Lags above 1 makes each template last that many frames (NMF deconvolution).
	// W then holds the lags one below the other, lag 0 first.
	Lags int
	// Channels above 1 fits a tensor. Y then holds the channels' matrices one
	// below the other, (channels·bins) × frames; they share W and H, and each
	// component has a gain in each channel.
	Channels int

	// Accelerate carries each update on in the direction of the ones before, and
	// takes back a step that raises the loss. Off, the update is the textbook's.
	Accelerate bool
	// SkipLoss leaves Result.Loss empty, which saves time unless another setting needs the loss.
	SkipLoss bool
	// Progress, if not nil, is called at the start and after each iteration, on Fit's goroutine.
	Progress func(Step)
}

// complete fills in the defaults and checks the settings for a Y of that size.
func (s *Settings) complete(rows, cols int) error {
	s.Iterations = cmp.Or(s.Iterations, DefaultIterations)
	s.Restarts, s.Lags, s.Channels = cmp.Or(s.Restarts, 1), cmp.Or(s.Lags, 1), cmp.Or(s.Channels, 1)
	if s.W != nil {
		s.Rank = cmp.Or(s.Rank, s.W.Cols)
	}
	if s.H != nil {
		s.Rank = cmp.Or(s.Rank, s.H.Rows)
	}
	if s.FixW {
		s.FixedTemplates = s.Rank
	}
	s.FixW = s.FixedTemplates == s.Rank
	if err := cmp.Or(s.checkNumbers(), s.Divergence.check()); err != nil {
		return err
	}
	if err := s.checkSize(rows, cols); err != nil {
		return err
	}
	return s.checkStart(rows/s.Channels, cols)
}

func (s *Settings) checkNumbers() error {
	for _, n := range []struct {
		name               string
		value, least, most float64
	}{
		{"rank", float64(s.Rank), 1, MaxRank},
		{"iterations", float64(s.Iterations), 1, math.MaxInt32},
		{"tolerance", s.Tolerance, 0, 1},
		{"init", float64(s.Init), float64(NNDSVD), float64(Random)},
		{"restarts", float64(s.Restarts), 1, MaxRestarts},
		{"fixed templates", float64(s.FixedTemplates), 0, float64(s.Rank)},
		{"sparsity", s.Sparsity, 0, MaxPenalty},
		{"smoothness", s.Smoothness, 0, MaxPenalty},
		{"lags", float64(s.Lags), 1, MaxRank},
		{"channels", float64(s.Channels), 1, math.MaxInt32},
	} {
		if math.IsNaN(n.value) || n.value < n.least || n.value > n.most {
			return fmt.Errorf("%s must be from %.0f to %.0f, not %.10g", n.name, n.least, n.most, n.value)
		}
	}
	return nil
}

func (s *Settings) checkSize(rows, cols int) error {
	switch {
	case rows < 1 || cols < 1:
		return errors.New("the matrix is empty")
	case rows%s.Channels != 0:
		return fmt.Errorf("%d rows do not divide into %d channels", rows, s.Channels)
	case s.Rank*s.Lags > MaxRank:
		return fmt.Errorf("rank %d times %d lags is above %d: lower one of them", s.Rank, s.Lags, MaxRank)
	case rows+cols > MaxFactorSize/(s.Rank*s.Lags):
		return fmt.Errorf("the factors of a %d × %d matrix would hold more than %d numbers: lower the rank", rows, cols, MaxFactorSize)
	}
	return nil
}

func (s *Settings) checkStart(bins, frames int) error {
	switch {
	case s.W == nil && s.FixedTemplates > 0:
		return errors.New("a fixed W is asked for, but none is given")
	case s.H == nil && s.FixH:
		return errors.New("a fixed H is asked for, but none is given")
	case s.W != nil && s.H != nil && s.Restarts > 1:
		return errors.New("restarts would all be the same, since both W and H are given")
	}
	return cmp.Or(checkGiven("W", s.W, s.Lags*bins, s.Rank), checkGiven("H", s.H, s.Rank, frames))
}

func checkGiven(name string, m *Matrix, rows, cols int) error {
	if m == nil {
		return nil
	}
	if m.Rows != rows || m.Cols != cols {
		return fmt.Errorf("the given %s is %d × %d, and must be %d × %d", name, m.Rows, m.Cols, rows, cols)
	}
	_, err := checkedMean("the given "+name, m)
	return err
}
