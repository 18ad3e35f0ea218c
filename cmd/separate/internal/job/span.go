package job

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"separate/internal/times"
	"separate/sound"
)

// A Span is a part of a recording, in seconds. The zero value is all of it.
type Span struct {
	From float64
	To   float64 // 0 is the end
}

// ParseSpan reads FROM-TO, of which either may be left out.
func ParseSpan(text string) (s Span, err error) {
	from, to, ok := strings.Cut(strings.Replace(text, "–", "-", 1), "-")
	if !ok {
		return s, errors.New("give a time range such as 0:12-0:20")
	}
	if from != "" {
		if s.From, err = times.Parse(from); err != nil {
			return s, err
		}
	}
	if to != "" {
		if s.To, err = times.Parse(to); err == nil && s.To <= s.From {
			err = errors.New("a time range must end after it starts")
		}
	}
	return s, err
}

// of returns the span of a recording, up to its end at most, and the sample at
// which it starts.
func (s Span) of(src sound.Source) (sound.Source, int64, error) {
	if s == (Span{}) {
		return src, 0, nil
	}
	sample := func(seconds float64) int64 {
		return int64(min(math.Round(seconds*float64(src.Format().Rate)), float64(src.Len())))
	}
	from, to := sample(s.From), src.Len()
	if s.To > 0 {
		to = sample(s.To)
	}
	if from >= to {
		return nil, 0, fmt.Errorf("the passage from %s holds no samples, as the recording ends at %s: choose other times",
			times.Format(s.From), times.Format(sound.Seconds(src)))
	}
	return sound.Passage(src, from, to), from, nil
}
