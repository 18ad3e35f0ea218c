package score

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The columns of a note table, in the order in which a header is searched.
const (
	end = iota
	duration
	start
	pitches
	part
	columnCount
)

// headings are the names of each column, the most telling first.
var headings = [columnCount][]string{
	start:    {"start", "onset", "begin", "from", "on", "time"},
	end:      {"end", "offset", "stop", "to", "off"},
	duration: {"duration", "dur", "length"},
	pitches:  {"pitch", "midi", "note", "key", "hz", "frequency", "freq", "f0"},
	part:     {"part", "instrument", "stem", "track", "voice", "staff", "hand", "label", "channel"},
}

// A unit is what a heading says of its numbers.
type unit int

const (
	unstated unit = iota
	seconds
	milliseconds
	microseconds
	samples
	metrical // it takes a tempo, or a frame rate, that the table does not have
	hertz
)

var units = map[unit][]string{
	seconds:      {"s", "sec", "secs", "second", "seconds"},
	milliseconds: {"ms", "msec", "msecs", "milli", "millis", "millisec", "millisecond", "milliseconds"},
	microseconds: {"us", "μs", "usec", "microsecond", "microseconds"},
	samples:      {"sample", "samples", "smp", "samp"},
	metrical:     {"beat", "beats", "tick", "ticks", "bar", "bars", "measure", "measures", "quarter", "quarters", "frame", "frames"},
	hertz:        {"hz", "hertz", "frequency", "freq", "f0"},
}

// A column is the place of a column, or -1, and how to read it.
type column struct {
	at      int
	heading string
	unit    unit
	rate    float64 // of samples, where the heading gives it
}

// columns describes a note table.
type columns [columnCount]column

var (
	camelCase = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	word      = regexp.MustCompile(`f0|\pL+`)
	rate      = regexp.MustCompile(`(?i)(\d{4,6})|(\d+(?:\.\d+)?) ?k`)
)

// words returns those of a heading: "Start (s)", "end_time", "noteOn".
func words(heading string) []string {
	return word.FindAllString(strings.ToLower(camelCase.ReplaceAllString(norm.NFKC.String(heading), "$1 $2")), -1)
}

// describe takes the column's unit from text, if that names one.
func (c *column) describe(text string) {
	for u := hertz; u > unstated; u-- { // of samples at so many Hz, the samples count
		if slices.ContainsFunc(words(text), func(w string) bool { return slices.Contains(units[u], w) }) {
			c.unit = u
		}
	}
	if m := rate.FindStringSubmatch(text); m != nil {
		c.rate, _ = strconv.ParseFloat(cmp.Or(m[1], m[2]+"e3"), 64)
	}
}

// findColumns reads cells as a header, and reports whether they are one. A
// heading counts by its first word or its last; one in beats only if no other does.
func findColumns(cells []string) (c columns, isHeader bool) {
	all, names := make([]column, len(cells)), make([][]string, len(cells))
	for i, cell := range cells {
		all[i], names[i] = column{at: i, heading: cell}, words(cell)
		all[i].describe(cell)
	}
	find := func(kind int, inBeats bool) column {
		for _, name := range headings[kind] {
			for _, isFirst := range []bool{true, false} {
				for i, w := range names {
					if len(w) > 0 && (all[i].unit == metrical) == inBeats &&
						(isFirst && strings.TrimSuffix(w[0], "time") == name || !isFirst && w[len(w)-1] == name) {
						names[i] = nil
						return all[i]
					}
				}
			}
		}
		return column{at: -1}
	}
	for kind := range c {
		c[kind] = find(kind, false)
	}
	for _, kind := range []int{end, duration, start} {
		if c[kind].at < 0 && (kind == start || max(c[end].at, c[duration].at) < 0) {
			c[kind] = find(kind, true)
		}
	}
	return c, c[start].at >= 0 && c[pitches].at >= 0 && max(c[end].at, c[duration].at) >= 0
}

// finish returns the column that says when a note ends.
func (c *columns) finish() int {
	if c[end].at < 0 {
		return duration
	}
	return end
}

// perSecond returns how many of a time column's units make a second. One without
// a unit has that of the other. Samples of no stated rate count at nominalRate.
func (c *columns) perSecond(kind int) (n float64, isNominal bool, err error) {
	own, other := c[kind], c[start+c.finish()-kind]
	if own.unit == unstated {
		own = other
	}
	switch own.unit {
	case milliseconds:
		return 1e3, false, nil
	case microseconds:
		return 1e6, false, nil
	case samples:
		stated := cmp.Or(own.rate, other.rate)
		if stated == 0 && other.unit != samples && other.unit != unstated {
			return 0, false, fmt.Errorf("the column %.40q needs its sample rate, as in start_samples_44100", own.heading)
		}
		return cmp.Or(stated, nominalRate), stated == 0, nil
	case metrical, hertz:
		return 0, false, fmt.Errorf("the column %.40q is not in seconds, milliseconds or samples; convert it, or export the score as MIDI", own.heading)
	}
	return 1, false, nil
}
