package separate

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"separate/nmf"
	"separate/sound"
)

// The limits of a separation. Those of the FFT size are in package stft,
// and those of a recording in package sound.
const (
	MaxRank      = 512 // also the most stems of the textbook recipe
	MaxStems     = 64  // of the other recipes
	MaxLags      = 64
	MaxPower     = 2
	MaxMaskPower = 100
	MaxOverlap   = 512 // FFT size ÷ hop

	MaxTemplateSize   = 1 << 26 // values in W, times the channels for a tensor: 256 MiB
	MaxActivationSize = 1 << 28 // values in H: 1 GiB
)

// leastPower is the least Power and MaskPower.
const leastPower = 0.1

// assumedRank stands in for a rank that the recipe has yet to choose.
const assumedRank = 64

func (o Options) checkRanges() error {
	stems := MaxStems
	if o.textbook() {
		stems = MaxRank
	}
	return cmp.Or(
		within("the rank", cmp.Or(o.Rank, 1), 1, MaxRank),
		within("the number of stems", cmp.Or(o.Stems, 1), 1, stems),
		within("the number of examples", len(o.Examples), 0, MaxStems),
		within("the number of lags", cmp.Or(o.Fit.Lags, 1), 1, MaxLags),
		within("the power", o.Power, leastPower, MaxPower),
		within("the mask power", cmp.Or(o.MaskPower, 1), leastPower, MaxMaskPower),
		o.checkSTFT(),
		o.checkFit(),
	)
}

// checkFit refuses at once what the solver would refuse after the mix is read.
func (o Options) checkFit() error {
	s := o.Fit
	return cmp.Or(
		within("the number of iterations", cmp.Or(s.Iterations, 1), 1, math.MaxInt32),
		within("the tolerance", s.Tolerance, 0, 1),
		within("the number of restarts", cmp.Or(s.Restarts, 1), 1, nmf.MaxRestarts),
		within("the sparsity", s.Sparsity, 0, nmf.MaxPenalty),
		within("the smoothness", s.Smoothness, 0, nmf.MaxPenalty),
		within("the rank times the lags", o.Rank*max(s.Lags, 1), 0, nmf.MaxRank),
	)
}

// checkSTFT checks as much of the STFT's settings as does not follow the rate.
func (o Options) checkSTFT() error {
	s := o.STFT
	if s.Size == 0 {
		s.Size, s.Hop = 16, min(s.Hop, 4)
	}
	return s.WithDefaults(0).Check()
}

func checkSource(s sound.Source) error {
	f := s.Format()
	if err := cmp.Or(
		within("the number of channels", f.Channels, 1, sound.MaxChannels),
		within("the sample rate", f.Rate, 1, sound.MaxRate),
	); err != nil {
		return err
	}
	switch hours := sound.Seconds(s) / 3600; {
	case s.Len() == 0:
		return errors.New("the recording holds no samples")
	case hours > sound.MaxHours:
		return fmt.Errorf("the recording lasts %.1f hours and the limit is %d: separate it a passage at a time", hours, sound.MaxHours)
	}
	return nil
}

// checkSize checks the products of settings that are each within their limits.
func (o Options) checkSize(mix sound.Source) error {
	rank := int64(cmp.Or(o.Rank, assumedRank))
	frames := int64(o.STFT.Frames(mix.Len()))
	rows := int64(o.STFT.Bins()) * int64(max(o.Fit.Lags, 1)) * int64(max(o.Fit.Channels, 1))
	switch {
	case o.STFT.Size > MaxOverlap*o.STFT.Hop:
		return fmt.Errorf("a hop of %d is too small for an FFT of %d samples: use at least %d",
			o.STFT.Hop, o.STFT.Size, (o.STFT.Size+MaxOverlap-1)/MaxOverlap)
	case rank*frames > MaxActivationSize:
		return fmt.Errorf("%d components over %d frames exceed the limit of %d activation values: raise the hop, lower the rank or take a passage",
			rank, frames, MaxActivationSize)
	case rank*rows > MaxTemplateSize:
		return fmt.Errorf("%d templates of %d values exceed the limit of %d in all: lower the FFT size, the rank or the lags",
			rank, rows, MaxTemplateSize)
	}
	return nil
}

// within refuses a value outside a range, and NaN.
func within[T int | float64](what string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", what, least, most, value)
}
