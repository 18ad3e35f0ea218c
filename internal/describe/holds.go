package describe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"separate/internal/pitch"
)

// The shares of a stem's energy from which Holds mentions a note, and its
// unpitched sound.
const (
	noteShare      = 0.005
	unpitchedShare = 0.2
)

// Holds says in a few words what a stem's components are.
func Holds(components []Component) string {
	var total, unpitched, moment float64
	notes := map[float64]float64{}
	for _, c := range components {
		total += c.Share
		if c.Pitched {
			notes[math.Round(c.Pitch)] += c.Share
		} else {
			unpitched += c.Share
			moment += c.Share * c.Centroid
		}
	}
	var pitches []float64
	for note, share := range notes {
		if share >= noteShare*total {
			pitches = append(pitches, note)
		}
	}
	var words []string
	if total > 0 && len(pitches) > 0 {
		words = append(words, nameNotes(pitches))
	}
	if unpitched > unpitchedShare*total || (unpitched > 0 && len(words) == 0) {
		words = append(words, fmt.Sprintf("unpitched, around %.0f Hz", 10*math.Round(moment/unpitched/10)))
	}
	return cmp.Or(strings.Join(words, "; "), "nothing")
}

// nameNotes names up to four notes, and the range of more.
func nameNotes(pitches []float64) string {
	slices.Sort(pitches)
	var names []string
	for _, p := range pitches {
		names = append(names, pitch.Name(p))
	}
	if len(names) > 4 {
		return fmt.Sprintf("%d notes from %s to %s", len(names), names[0], names[len(names)-1])
	}
	return strings.Join(names, " ")
}
