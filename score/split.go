package score

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"separate/internal/pitch"
)

// Split returns the score with one part divided at a pitch: "NAME left" has
// the notes below it and "NAME right" the others. With an empty name, all the
// parts together are divided, into "left" and "right".
func (s *Score) Split(name string, at int) (*Score, error) {
	from, to, prefix := 0, len(s.Parts), ""
	if name != "" {
		if from = s.Index(name); from < 0 {
			return nil, fmt.Errorf("the score has no part %q to split: its parts are %q", name, s.Names())
		}
		to, prefix = from+1, s.Parts[from].Name+" "
	}
	hands := []Part{{Name: prefix + "left"}, {Name: prefix + "right"}}
	for _, p := range s.Parts[from:to] {
		for _, n := range p.Notes {
			hand := &hands[0]
			if n.Pitch >= at {
				hand = &hands[1]
			}
			if hand.Notes != nil && hand.inSamples != p.inSamples {
				return nil, errors.New("only some parts count samples at no stated rate: state it, as in start_samples_44100")
			}
			hand.Notes, hand.inSamples = append(hand.Notes, n), p.inSamples
			hand.Program = p.Program
		}
	}
	for _, hand := range hands {
		if len(hand.Notes) == 0 {
			return nil, fmt.Errorf("dividing at %s leaves %q no notes: choose a pitch inside the range that is played", pitch.Name(float64(at)), hand.Name)
		}
		sortNotes(hand.Notes)
	}
	split := &Score{Parts: slices.Concat(s.Parts[:from], hands, s.Parts[to:]), Beats: s.Beats, Key: s.Key}
	split.distinguishNames()
	return split, split.Check()
}

var noteName = regexp.MustCompile(`^([A-Ga-g])([#♯]{0,2}|[bB♭]{0,2})(-?\d)$`)

// ParsePitch reads a MIDI note number, which it rounds, or a name such as C4
// (middle C, 60), F#3 or Bb5.
func ParsePitch(text string) (int, error) {
	text = strings.TrimSpace(text)
	v, err := strconv.ParseFloat(text, 64)
	if m := noteName.FindStringSubmatch(text); m != nil {
		octave, _ := strconv.Atoi(m[3])
		shift := len([]rune(m[2]))
		if !strings.ContainsAny(m[2], "#♯") {
			shift = -shift
		}
		v, err = float64(12*(octave+1)+strings.Index("C D EF G A B", strings.ToUpper(m[1]))+shift), nil
	}
	if v = math.Round(v); err != nil || !(0 <= v && v <= 127) {
		return 0, fmt.Errorf("%.40q is not a pitch; give a MIDI note number from 0 to 127 or a name such as C4 or F#3", text)
	}
	return int(v), nil
}
