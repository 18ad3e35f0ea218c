package describe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"separate/internal/pitch"
	"separate/score"
)

// The shares of a stem's energy from which Holds mentions a note, a drum, and its
// unpitched sound.
const (
	noteShare      = 0.005
	playedShare    = 0.01   // of the notes, by length and loudness: a rarer one is likelier an overtone
	drumShare      = 0.0005 // cymbals are heard at far less energy
	unpitchedShare = 0.2
)

// Holds says in a few words what a stem's components are. Of their pitches it names those that the notes have.
func Holds(components []Component, played []score.Note) string {
	var total, unpitched, moment float64
	notes, drums := map[float64]float64{}, map[Sound]float64{}
	for _, c := range components {
		switch total += c.Share; {
		case c.Pitched:
			notes[math.Round(c.Pitch)] += c.Share
		case c.Sound != c.Sound.Instrument():
			drums[c.Sound] += c.Share
		default:
			unpitched, moment = unpitched+c.Share, moment+c.Share*c.Centroid
		}
	}
	heard, all := map[float64]float64{}, 0.0
	for _, n := range played {
		if weight := (n.End - n.Start) * float64(n.Velocity*n.Velocity); !n.Drum && notes[float64(n.Pitch)] > 0 {
			heard[float64(n.Pitch)] += weight
			all += weight
		}
	}
	var pitches []float64
	for note, share := range notes {
		if share >= noteShare*total && (len(notes) == 1 || heard[note] > playedShare*all) {
			pitches = append(pitches, note)
		}
	}
	var words []string
	if total > 0 && len(pitches) > 0 {
		words = append(words, nameNotes(pitches))
	}
	var kit []string
	for _, drum := range []Sound{Kick, Snare, Cymbals} {
		if drums[drum] > drumShare*total {
			kit = append(kit, string(drum))
		}
	}
	if kit != nil {
		words = append(words, strings.Join(kit, ", "))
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
