package score

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// A Metre is a time signature: a bar holds Count notes of the value 1/Unit. The zero value is no metre.
type Metre struct{ Count, Unit int }

// The limits of a metre.
const (
	maxCount = 32
	maxUnit  = 32
)

// ParseMetre reads a time signature such as 3/4 or 6/8.
func ParseMetre(text string) (Metre, error) {
	above, below, _ := strings.Cut(text, "/")
	count, _ := strconv.Atoi(strings.TrimSpace(above)) // what is no number gives 0, which is refused
	unit, _ := strconv.Atoi(strings.TrimSpace(below))
	m := Metre{count, unit}
	if m.Check() != nil {
		return Metre{}, fmt.Errorf("%q is not a time signature: write one such as 3/4, 4/4 or 6/8", text)
	}
	return m, nil
}

// Check reports whether m is a time signature.
func (m Metre) Check() error {
	if m.Count < 1 || m.Count > maxCount || m.Unit > maxUnit || bits.OnesCount(uint(m.Unit)) != 1 {
		return fmt.Errorf("%d/%d is not a time signature", m.Count, m.Unit)
	}
	return nil
}

// String returns the time signature as it is written, or nothing.
func (m Metre) String() string {
	if m == (Metre{}) {
		return ""
	}
	return fmt.Sprintf("%d/%d", m.Count, m.Unit)
}

// Compound reports whether the beats are dotted notes, as in 6/8.
func (m Metre) Compound() bool { return m.Unit >= 8 && m.Count%3 == 0 }

// Beats returns the number of beats in a bar.
func (m Metre) Beats() int {
	if m.Compound() {
		return m.Count / 3
	}
	return m.Count
}

// quarters returns the length of a beat in quarter notes.
func (m Metre) quarters() float64 { return 4 * float64(m.Count/m.Beats()) / float64(m.Unit) }

// A Beat is one count of a bar.
type Beat struct {
	Seconds float64
	Number  int // in its bar, from 1
	Metre   Metre
}

// Tempo returns the usual number of beats a minute, or 0 if there are fewer than two.
func Tempo(beats []Beat) float64 {
	const run = 8 // beats that are timed together, which evens out their jitter
	step := min(run, len(beats)-1)
	if step < 1 {
		return 0
	}
	var lengths []float64
	for i, later := range beats[step:] {
		lengths = append(lengths, later.Seconds-beats[i].Seconds)
	}
	slices.Sort(lengths)
	return 60 * float64(step) / lengths[len(lengths)/2]
}

// MetreOf returns the metre that most beats have.
func MetreOf(beats []Beat) (most Metre) {
	counts := map[Metre]int{}
	for _, b := range beats {
		counts[b.Metre]++
		if counts[b.Metre] > counts[most] {
			most = b.Metre
		}
	}
	return most
}
