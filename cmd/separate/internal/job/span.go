package job

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"separate/sound"
)

// A Span is a part of a recording, in seconds. The zero value is all of it.
type Span struct {
	From float64
	To   float64 // 0 is the end
}

var timePattern = regexp.MustCompile(`^(?:(?:(\d+):)?(\d+):)?(\d+\.?\d*|\.\d+)s?$`)

// ParseTime reads seconds, minutes:seconds or hours:minutes:seconds.
func ParseTime(text string) (float64, error) {
	parts := timePattern.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, errors.New("give a time such as 75, 1:15 or 1:15.5")
	}
	seconds := 0.0
	for i, part := range parts[1:] {
		value, _ := strconv.ParseFloat(part, 64) // a part that is left out is 0
		if i > 0 && parts[i] != "" && value >= 60 {
			return 0, errors.New("minutes and seconds after a colon must be under 60")
		}
		seconds = 60*seconds + value
	}
	return seconds, nil
}

// ParseSpan reads FROM-TO, of which either may be left out.
func ParseSpan(text string) (s Span, err error) {
	from, to, ok := strings.Cut(strings.Replace(text, "–", "-", 1), "-")
	if !ok {
		return s, errors.New("give a time range such as 0:12-0:20")
	}
	if from != "" {
		if s.From, err = ParseTime(from); err != nil {
			return s, err
		}
	}
	if to != "" {
		if s.To, err = ParseTime(to); err == nil && s.To <= s.From {
			err = errors.New("a time range must end after it starts")
		}
	}
	return s, err
}

// Clock returns a time as minutes:seconds, with hours if it has any, to a
// hundredth of a second.
func Clock(seconds float64) string {
	n := int64(math.Round(min(seconds, 1e15) * 100))
	text := fmt.Sprintf("%d:%02d", n/6000, n/100%60)
	if n >= 360_000 {
		text = fmt.Sprintf("%d:%02d:%02d", n/360_000, n/6000%60, n/100%60)
	}
	return text + strings.TrimRight(fmt.Sprintf(".%02d", n%100), ".0")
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
			Clock(s.From), Clock(sound.Seconds(src)))
	}
	return sound.Passage(src, from, to), from, nil
}
