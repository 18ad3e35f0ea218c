package describe

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"separate/internal/pitch"
	"separate/score"
)

const (
	// These are the shares of the mix's energy under which a stem without notes, and a lone component, are not described.
	faintShare, faintComponent = 1e-4, 1e-6
	// These are the shares of a stem's energy from which a template's pitch, a drum and unpitched sound are mentioned.
	pitchShare     = 0.01
	drumShare      = 0.0005 // cymbals are heard at far less energy
	unpitchedShare = 0.2
)

// Holds says in a few words what a stem's components and notes are. searched says whether notes were looked for.
func Holds(components []Component, notes []score.Note, searched bool) string {
	var total, pitched, unpitched, moment float64
	drums := map[Sound]float64{}
	for _, c := range components {
		total += c.Share
		switch {
		case c.Pitched:
			pitched += c.Share
		case c.Sound != c.Sound.Instrument():
			drums[c.Sound] += c.Share
		default:
			unpitched += c.Share
			moment += c.Share * c.Centroid
		}
	}
	var words []string
	named := nameNotes(notes)
	switch {
	case named != "":
		words = append(words, named)
	case total == 0:
		return "nothing"
	case total < faintComponent, total < faintShare && len(components) > 1:
		return "next to nothing"
	case pitched <= unpitchedShare*total:
	case len(components) == 1:
		words = append(words, components[0].Note)
	case searched:
		words = append(words, "no notes")
	default:
		words = append(words, namePitches(components, total))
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
	// The templates of a voice or of chords often have no one pitch, though the stem has notes.
	if named == "" && unpitched > unpitchedShare*total {
		words = append(words, fmt.Sprintf("unpitched, around %.0f Hz", 10*math.Round(moment/unpitched/10)))
	}
	return strings.Join(words, "; ")
}

// mostNamed is the number of pitches that are named one by one.
const mostNamed = 4

// namePitches names the pitches of a few templates. Many give no range, as some are overtones.
func namePitches(components []Component, total float64) string {
	var keys []int
	for _, c := range components {
		if c.Pitched && c.Share >= pitchShare*total {
			keys = append(keys, int(math.Round(c.Pitch)))
		}
	}
	if names := namesOf(keys); len(names) > 0 && len(names) <= mostNamed {
		return strings.Join(names, " ")
	}
	return "pitched"
}

// namesOf names each of some keys once, from low to high.
func namesOf(keys []int) (names []string) {
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		names = append(names, pitch.Name(float64(key)))
	}
	return names
}

// nameNotes names a few pitches, and otherwise counts the notes and gives their range.
func nameNotes(notes []score.Note) string {
	var keys []int
	for _, n := range notes {
		if !n.Drum {
			keys = append(keys, n.Pitch)
		}
	}
	names := namesOf(keys)
	if len(names) > mostNamed {
		return fmt.Sprintf("%d notes from %s to %s", len(keys), names[0], names[len(names)-1])
	}
	return strings.Join(names, " ")
}
