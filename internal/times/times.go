// Package times reads and writes times such as 1:15.5.
package times

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var timePattern = regexp.MustCompile(`^(?:(?:(\d+):)?(\d+):)?(\d+\.?\d*|\.\d+)s?$`)

// Parse reads seconds, minutes:seconds or hours:minutes:seconds.
func Parse(text string) (float64, error) {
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

// Format returns a time as minutes:seconds, with hours if it has any, to a
// hundredth of a second.
func Format(seconds float64) string {
	n := int64(math.Round(min(seconds, 1e15) * 100))
	text := fmt.Sprintf("%d:%02d", n/6000, n/100%60)
	if n >= 360_000 {
		text = fmt.Sprintf("%d:%02d:%02d", n/360_000, n/6000%60, n/100%60)
	}
	return text + strings.TrimRight(fmt.Sprintf(".%02d", n%100), ".0")
}
