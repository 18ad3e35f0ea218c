package score

import (
	"cmp"
	"errors"
	"slices"
	"sort"
)

// A clock turns ticks into seconds. It is a list of spans of steady tempo.
type clock []span

type span struct {
	tick           int64
	seconds, speed float64 // at tick; seconds a tick
}

// newClock reads a file's division: ticks a quarter note or, with the top bit
// set, minus the SMPTE frame rate and ticks a frame, where tempo plays no part.
func newClock(division uint16, tempos []tempo) (clock, error) {
	if division == 0 || division&0x80FF == 0x8000 {
		return nil, errors.New("its header gives no length for a tick")
	}
	if division&0x8000 != 0 {
		rate := -float64(int8(division >> 8))
		if rate == 29 { // 30 drop frame
			rate = 30000.0 / 1001
		}
		return clock{{speed: 1 / (rate * float64(division&0xFF))}}, nil
	}
	slices.SortStableFunc(tempos, func(a, b tempo) int { return cmp.Compare(a.tick, b.tick) })
	c := clock{{speed: 0.5 / float64(division)}} // 120 quarter notes a minute until told otherwise
	for _, t := range tempos {
		c = append(c, span{t.tick, c[len(c)-1].at(t.tick), float64(t.microseconds) / 1e6 / float64(division)})
	}
	return c, nil
}

func (s span) at(tick int64) float64 { return s.seconds + float64(tick-s.tick)*s.speed }

func (c clock) seconds(tick int64) float64 {
	return c[sort.Search(len(c), func(i int) bool { return c[i].tick > tick })-1].at(tick)
}
