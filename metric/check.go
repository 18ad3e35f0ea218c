package metric

import (
	"errors"
	"fmt"
	"slices"

	"separate/sound"
)

// ErrLength is wrapped by the error for recordings of different lengths.
var ErrLength = errors.New("the lengths differ")

func checkShapes(truths, stems []Stem, mix *Stem) error {
	switch {
	case len(truths) == 0:
		return errors.New("there are no true stems")
	case len(stems) == 0:
		return errors.New("there are no stems to score")
	case max(len(truths), len(stems)) > MaxStems:
		return fmt.Errorf("%d stems are more than the limit of %d", max(len(truths), len(stems)), MaxStems)
	}
	others := slices.Concat(truths[1:], stems)
	if mix != nil {
		others = append(others, *mix)
	}
	for _, other := range others {
		if err := checkAlike(other, truths[0]); err != nil {
			return err
		}
	}
	return nil
}

func checkAlike(a, b Stem) error {
	switch fa, fb := a.Format(), b.Format(); {
	case fa.Rate != fb.Rate:
		return fmt.Errorf("the rates differ: %s has %d Hz but %s has %d Hz; resample one of them", a.Name, fa.Rate, b.Name, fb.Rate)
	case fa.Channels != fb.Channels:
		return fmt.Errorf("the channel counts differ: %s has %d but %s has %d; mix both down to mono", a.Name, fa.Channels, b.Name, fb.Channels)
	case a.Len() != b.Len():
		return fmt.Errorf("%w: %s has %d samples (%.3f s) but %s has %d (%.3f s)",
			ErrLength, a.Name, a.Len(), sound.Seconds(a), b.Name, b.Len(), sound.Seconds(b))
	}
	return nil
}
