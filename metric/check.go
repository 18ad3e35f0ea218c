package metric

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"separate/sound"
)

// ErrLength is wrapped by the error for recordings of different lengths.
var ErrLength = errors.New("the lengths differ")

func checkShapes(truths, stems []Stem, mix *Stem) error {
	switch {
	case len(truths) == 0:
		return errors.New("there are no true stems")
	case len(truths) > MaxStems:
		return fmt.Errorf("%d true stems are more than the limit of %d", len(truths), MaxStems)
	case len(stems) != len(truths):
		return fmt.Errorf("the counts differ: %d to score (%s) but %d true (%s); give one stem for each true stem",
			len(stems), names(stems), len(truths), names(truths))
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

// names lists the first few stems.
func names(stems []Stem) string {
	const most = 6
	var list []string
	for _, s := range stems[:min(len(stems), most)] {
		list = append(list, s.Name)
	}
	if len(stems) > most {
		list = append(list, "…")
	}
	return strings.Join(list, ", ")
}
