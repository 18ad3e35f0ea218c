package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"separate/internal/level"
	"separate/matrix"
	"separate/metric"
)

// A truth is the recordings that were given as true stems, sorted by what they are.
type truth struct {
	stems    []recording
	silent   []recording
	mixtures []recording // named as the mix, or sums of the stems
}

func sortTruths(ctx context.Context, given []recording) (*truth, error) {
	t := &truth{}
	for _, r := range given {
		switch peak, err := level.Peak(ctx, r); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", r.Name, err)
		case r.isNamedMix() && len(given) > 1:
			t.mixtures = append(t.mixtures, r)
		case peak == 0:
			t.silent = append(t.silent, r)
		default:
			t.stems = append(t.stems, r)
		}
	}
	if len(t.stems) == 0 {
		return nil, fmt.Errorf("%s: every true stem is silent or a mixture, so nothing can be scored", strings.Join(namesOf(given), ", "))
	}
	sums, err := metric.Mixtures(ctx, stemsOf(t.stems))
	t.mixtures = append(t.mixtures, matrix.Pick(t.stems, sums)...)
	t.stems = without(t.stems, t.mixtures...)
	return t, err
}

// TrueStems opens files and folders of true stems, and returns those that can be scored against.
func (f *Files) TrueStems(ctx context.Context, args []string) ([]metric.Stem, error) {
	given, err := f.open(ctx, args...)
	if err != nil {
		return nil, err
	}
	t, err := sortTruths(ctx, given)
	if err != nil {
		return nil, err
	}
	return stemsOf(t.stems), nil
}

func namesOf(recordings []recording) (names []string) {
	for _, r := range recordings {
		names = append(names, r.Name)
	}
	return names
}

func indexOf(recordings []recording, r recording) int {
	return slices.Index(namesOf(recordings), r.Name)
}

func without(all []recording, some ...recording) []recording {
	return slices.DeleteFunc(slices.Clone(all), func(r recording) bool { return indexOf(some, r) >= 0 })
}
