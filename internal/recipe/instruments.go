package recipe

import (
	"fmt"
	"slices"
	"strings"

	"separate/internal/describe"
	"separate/internal/namer"
)

// An askable is an instrument that can be asked for by name.
type askable struct {
	sound    describe.Sound
	classes  namer.Set
	family   bool   // single cells do not tell it from the other families, and whole instruments do
	synonyms string // other names for it
	members  string // instruments that it includes
}

var askables = []askable{
	{describe.Voice, 1 << namer.Voice, false, "vocals vocal voices vox singer", "soprano alto tenor choir"},
	{describe.Drums, namer.Drums, false, "drum", "percussion tom toms"},
	{describe.Bass, 1 << namer.Bass, false, "", ""},
	{describe.Guitar, 1 << namer.Guitar, false, "guitars", "banjo mandolin ukulele"},
	{describe.Keys, 1 << namer.Keys, true, "piano keyboard keyboards", "organ harpsichord rhodes accordion vibraphone marimba harp"},
	{describe.Strings, 1 << namer.Strings, true, "string", "violin violins viola violas cello cellos fiddle"},
	{describe.Winds, namer.Winds, true, "wind", "flute piccolo recorder oboe clarinet bassoon saxophone sax trumpet trombone horn horns tuba brass woodwind woodwinds harmonica"},
	{describe.Kick, 1 << namer.Kick, false, "", ""},
	{describe.Snare, 1 << namer.Snare, false, "", ""},
	{describe.Cymbals, 1 << namer.Cymbals, false, "cymbal", "hihat hi-hat hihats hi-hats ride crash"},
}

// lookUp returns the instrument that a name in lower case stands for.
func lookUp(name string) (askable, error) {
	var names []string
	for _, a := range askables {
		switch {
		case name == string(a.sound) || slices.Contains(strings.Fields(a.synonyms), name):
			return a, nil
		case slices.Contains(strings.Fields(a.members), name):
			return askable{}, fmt.Errorf("%q belongs to the family %q: ask for that, or tell its members apart by giving a few seconds of one with --example", name, a.sound)
		}
		names = append(names, string(a.sound))
	}
	return askable{}, fmt.Errorf("%q cannot be asked for by name: the names are %s and other; for another instrument, give a few seconds of it with --example",
		name, strings.Join(names, ", "))
}

// Instrument returns the instrument that a name stands for, in any letter case, or says what to ask for instead.
func Instrument(name string) (describe.Sound, error) {
	a, err := lookUp(strings.ToLower(name))
	return a.sound, err
}

// SameInstrument reports whether two names stand for one instrument.
func SameInstrument(a, b string) bool {
	first, _ := Instrument(a)
	second, _ := Instrument(b)
	return strings.EqualFold(a, b) || first != "" && first == second || IsRest(a) && IsRest(b)
}

// IsRest reports whether a name is one for the stem of all else.
func IsRest(name string) bool { return IndexOfName([]string{"other", "others", "rest"}, name) >= 0 }

// An instrument is one that was asked for, with the name of its stem.
type instrument struct {
	name string
	askable
}

type instruments []instrument

// instrumentsOf returns the instruments that the namer finds cell by cell, and the families.
// Beside one of their pieces, the drums are the other pieces.
func instrumentsOf(names []string) (byCells, families instruments) {
	var pieces namer.Set
	for _, name := range names {
		a, _ := lookUp(name) // the caller has checked it
		if a.family {
			families = append(families, instrument{name, a})
			continue
		}
		byCells = append(byCells, instrument{name, a})
		if a.sound != describe.Drums {
			pieces |= a.classes
		}
	}
	for i := range byCells {
		if byCells[i].sound == describe.Drums {
			byCells[i].classes &^= pieces
		}
	}
	return byCells, families
}

func (all instruments) names() (names []string) {
	for _, in := range all {
		names = append(names, in.name)
	}
	return names
}

// sounds returns that of each instrument, and none for the rest.
func (all instruments) sounds() (sounds []describe.Sound) {
	for _, in := range all {
		sounds = append(sounds, in.sound)
	}
	return append(sounds, "")
}

// classes returns those of each instrument, and then those of the rest.
func (all instruments) classes() (sets []namer.Set) {
	rest := namer.All
	for _, in := range all {
		sets = append(sets, in.classes)
		rest &^= in.classes
	}
	return append(sets, rest)
}
