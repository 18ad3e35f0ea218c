package score

import (
	"math"
	"slices"
	"sort"
)

const (
	ticksPerQuarter = 960
	// tempoSlack is the seconds by which a beat may be moved to spare a change of tempo.
	tempoSlack = 0.025
	// longestBeat is in seconds. A longer one is a rest of several bars.
	longestBeat = 3
)

// A tempoMap lays the beats of a score on the ticks of a MIDI file that starts at the time 0.
type tempoMap struct {
	beats      []Beat  // the first is at tick 0, and the last is past the notes
	ticks      []int64 // of each beat
	clock      clock
	tempos     []tempo
	signatures []signature
}

// newTempoMap returns the map of some beats, up to an end in seconds. Without beats it is a steady 120.
func newTempoMap(beats []Beat, end float64) *tempoMap {
	m := &tempoMap{beats: unbroken(beats, end)}
	var tick int64
	for _, b := range m.beats {
		m.ticks = append(m.ticks, tick)
		tick += int64(b.Metre.quarters() * ticksPerQuarter)
	}
	m.addTempos()
	m.clock, _ = newClock(ticksPerQuarter, m.tempos) // which fails only for other divisions
	m.addSignatures()
	return m
}

// unbroken returns beats that are counted on from the time 0 until past the end, through any long rest.
func unbroken(beats []Beat, end float64) (all []Beat) {
	for _, b := range beats {
		if b.Seconds > -tempoSlack && (all == nil || b.Seconds > all[len(all)-1].Seconds+2*tempoSlack) {
			all = append(all, b)
		}
	}
	if len(all) < 2 {
		return nil
	}
	usual := min(60/Tempo(all), longestBeat/2)
	beats, all = all, nil
	if first := beats[0]; first.Seconds > 2*tempoSlack {
		lead := max(1, int(math.Round(first.Seconds/usual)))
		all = counted(first.after(-lead, 0), lead, first.Seconds)
	}
	for i, b := range beats[:len(beats)-1] {
		next, count := beats[i+1].Seconds, 1
		if next-b.Seconds > longestBeat {
			count += b.Metre.Beats() * int(math.Ceil((next-b.Seconds)/usual/float64(b.Metre.Beats())))
		}
		all = append(all, counted(b, count, next)...)
	}
	last := beats[len(beats)-1]
	more := int(max(end-last.Seconds, 0)/usual) + 3
	all = append(all, counted(last, more, last.Seconds+float64(more)*usual)...)
	all[0].Seconds = 0
	return all
}

// after returns the beat so many after b, at a time.
func (b Beat) after(beats int, seconds float64) Beat {
	bar := b.Metre.Beats()
	return Beat{seconds, ((b.Number-1+beats)%bar+bar)%bar + 1, b.Metre}
}

// counted returns so many even beats, from the first up to a time.
func counted(first Beat, count int, until float64) (beats []Beat) {
	for i := range count {
		beats = append(beats, first.after(i, first.Seconds+(until-first.Seconds)*float64(i)/float64(count)))
	}
	return beats
}

// addTempos keeps each tempo for as long as some one tempo brings all its beats within the slack.
func (m *tempoMap) addTempos() {
	const longestQuarter = 1<<24 - 1 // microseconds
	if m.beats == nil {
		m.tempos = []tempo{{0, 500_000}}
	}
	var now float64
	for from := 0; from+1 < len(m.beats); {
		low, high, to := 0.0, math.Inf(1), from // seconds a tick
		var moment, weight float64
		for ; to+1 < len(m.beats); to++ {
			seconds, ticks := m.beats[to+1].Seconds-now, float64(m.ticks[to+1]-m.ticks[from])
			if (seconds-tempoSlack)/ticks > high || (seconds+tempoSlack)/ticks < low {
				break
			}
			low, high = max(low, (seconds-tempoSlack)/ticks), min(high, (seconds+tempoSlack)/ticks)
			moment += seconds * ticks
			weight += ticks * ticks
		}
		to = max(to, from+1)
		speed := min(max(moment/weight, low), high)
		microseconds := min(max(math.Round(1e6*ticksPerQuarter*speed), 1), longestQuarter)
		m.tempos = append(m.tempos, tempo{m.ticks[from], int(microseconds)})
		now += float64(m.ticks[to]-m.ticks[from]) * microseconds / 1e6 / ticksPerQuarter
		from = to
	}
}

// addSignatures gives each bar its metre. One that lacks beats, as an upbeat does, gets a shorter one.
func (m *tempoMap) addSignatures() {
	for from, to := 0, 1; from < len(m.beats); from, to = to, to+1 {
		metre := m.beats[from].Metre
		for to < len(m.beats) && m.beats[to].Metre == metre && m.beats[to].Number > m.beats[to-1].Number {
			to++
		}
		if to < len(m.beats) {
			metre.Count = metre.Count / metre.Beats() * (to - from)
		}
		if from == 0 || metre != m.signatures[len(m.signatures)-1].metre {
			m.signatures = append(m.signatures, signature{tick: m.ticks[from], metre: metre})
		}
	}
}

// tick returns the tick of a time.
func (m *tempoMap) tick(seconds float64) int64 {
	seconds = max(seconds, 0)
	s := m.clock[sort.Search(len(m.clock), func(i int) bool { return m.clock[i].seconds > seconds })-1]
	return s.tick + int64(math.Round((seconds-s.seconds)/s.speed))
}

// beatAt returns the beat that holds a tick.
func (m *tempoMap) beatAt(tick int64) int {
	i, found := slices.BinarySearch(m.ticks, tick)
	if !found {
		i--
	}
	return min(i, len(m.ticks)-2)
}
