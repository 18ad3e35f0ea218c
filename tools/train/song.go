package main

import (
	"math"
	"path/filepath"
	"slices"

	"separate/internal/kernel"
	"separate/internal/namer"
)

// A take is a part with its cue.
type take struct {
	part
	cue
}

// arrange chooses what plays together: a piece, of which some parts may give way to recorded ones.
func (s *studio) arrange(l *library) []take {
	collection := "played"
	if draw := s.Float64(); draw < 0.42 {
		collection = pick(s.dice, "songs", "frets", "backings", "backings", "backings", "backings")
	}
	var takes []take
	together := s.cue(-2.5, 2.5)
	for _, p := range pick(s.dice, l.pieces[collection]...) {
		takes = append(takes, take{p, together})
	}
	key := takes[0].key + 12*math.Log2(together.speed)
	// swap brings in a part from another piece, for those of the role. A singer may bring the others along.
	swap := func(role, from string, lowest, highest float64) {
		if l.parts[from] == nil {
			return
		}
		takes = slices.DeleteFunc(takes, func(t take) bool { return t.role == role })
		guest := pick(s.dice, l.parts[from]...)
		cue, company := s.cueInKey(key-guest.key, lowest, highest), s.chance(0.7)
		for _, p := range l.piece[filepath.Dir(guest.path)] {
			if p == guest || company && role == "voice" && p.role == "voice" {
				takes = append(takes, take{p, cue})
			}
		}
	}
	if collection == "played" && plays(takes, "drum") {
		if s.chance(0.08) {
			swap("drum", "songs/drums", -3, 3)
		}
		if s.chance(0.25) {
			swap(pick(s.dice, "chords", ""), pick(s.dice, "frets/guitar", "frets/guitar", "solos/guitar"), -3, 5)
		}
		if s.chance(0.04) {
			swap("bass", "solos/bass", -3, 5)
		}
	}
	if collection == "played" && plays(takes, "line") && s.chance(0.2) {
		swap("", "solos/strings", -9, 2)
	}
	sung := map[string]float64{"played": 0.35, "songs": 0.7, "frets": 0.7, "backings": 0.7}[collection]
	switch {
	case !plays(takes, "chords"):
	case s.chance(sung):
		switch draw := s.Float64(); {
		case draw < 0.5:
			swap("voice", "phrases/voice", -3, 4)
		case draw < 0.78:
			swap("voice", "played/voice", -2, 3)
		case draw < 0.86: // without these, a voice that has no pitch is taken for a snare
			swap("voice", "growled/voice", -5, 6)
		default:
			swap("voice", pick(s.dice, "songs/voice", "sung/voice", "talk/voice"), -3, 5)
		}
	case s.chance(0.35), collection != "played" && s.chance(0.8):
		// An instrument takes the singer's place, with the singer's reverb and echo, or those would give a voice away.
		if from := pick(s.dice, leads...); l.parts[from] != nil {
			swap("voice", from, -4, 3)
			takes[len(takes)-1].role = "voice"
			return takes
		}
	}
	if plays(takes, "voice") && s.chance(0.2) {
		swap("", pick(s.dice, "played/voice", "played/voice", "phrases/voice"), -2, 4)
	}
	return takes
}

// leads are the instruments that are most easily taken for a singer.
var leads = []string{
	"played/brass", "played/brass", "played/brass", "played/winds", "played/winds", "played/woodwind", "played/woodwind", "played/strings", "solos/strings",
}

func plays(takes []take, role string) bool {
	return slices.ContainsFunc(takes, func(t take) bool { return t.role == role })
}

// cueInKey returns a cue within a range that transposes by so many semitones, or a fifth more or
// less. Out of key, a guest would be too easy to tell from the band, with no partials in common.
func (s *studio) cueInKey(semitones, lowest, highest float64) cue {
	var options []float64
	for _, step := range []float64{0, 0, 5, 7} {
		if by := lowest + math.Mod(semitones+step-lowest+120, 12); by <= highest {
			options = append(options, by)
		}
	}
	if options == nil || s.chance(0.15) {
		return s.cue(lowest, highest)
	}
	by := pick(s.dice, options...)
	return s.cue(by-0.08, by+0.08)
}

// usualGain is the amplitude of some kinds against that of the others.
var usualGain = map[string]float32{"kick": 0.6, "snare": 0.55, "cymbals": 0.25, "other": 1.2, "backing": 1.4}

// recordSong returns the tracks of the takes that sound, each at its level and in its place.
func (s *studio) recordSong(takes []take, spreadDB float64) ([]*track, error) {
	var tracks []*track
	kit, sung := s.gain(spreadDB), false
	for _, t := range takes {
		pan, gain := s.between(-1, 1), s.gain(spreadDB)
		central := t.role == "voice" || t.role == "bass" || t.role == "drum" && t.kind != "cymbals" || t.role == "line" && !plays(takes, "voice") && plays(takes, "chords")
		if !s.spaced && central && s.chance(0.85) || s.chance(0.15) {
			pan = 0
		}
		if t.role == "voice" && sung { // a backing singer
			pan, gain = s.between(-1, 1), 0.6*s.gain(3)
		}
		sung = sung || t.role == "voice"
		recorded, err := s.record(t.part, t.cue, pan)
		if err != nil {
			return nil, err
		}
		if recorded == nil {
			continue
		}
		if recorded.classes&^namer.Drums == 0 {
			gain = kit * s.gain(3)
		}
		if usual, ok := usualGain[t.kind]; ok {
			gain *= float64(usual)
		}
		kernel.Scale(recorded.Samples, recorded.Samples, float32(0.05*gain))
		tracks = append(tracks, recorded)
	}
	return tracks, nil
}
