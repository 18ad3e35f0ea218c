package main

import (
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
	if draw := s.Float64(); draw < 0.28 {
		collection = pick(s.dice, "songs", "songs", "frets", "backings", "backings", "backings")
	}
	var takes []take
	together := s.cue(-2.5, 2.5)
	for _, p := range pick(s.dice, l.pieces[collection]...) {
		takes = append(takes, take{p, together})
	}
	has := func(role string) bool { return slices.ContainsFunc(takes, func(t take) bool { return t.role == role }) }
	// swap brings in a part from another piece, for those of the role.
	swap := func(role, from string, lowest, highest float64) {
		if parts := l.parts[from]; parts != nil {
			takes = slices.DeleteFunc(takes, func(t take) bool { return t.role == role })
			takes = append(takes, take{pick(s.dice, parts...), s.cue(lowest, highest)})
		}
	}
	if collection == "played" && has("drum") {
		if s.chance(0.08) {
			swap("drum", "songs/drums", -3, 3)
		}
		if s.chance(0.15) {
			swap(pick(s.dice, "chords", ""), "frets/guitar", -3, 5)
		}
	}
	if sung := map[string]float64{"played": 0.35, "songs": 0.7, "frets": 0.9, "backings": 1}[collection]; has("chords") && s.chance(sung) {
		switch draw := s.Float64(); {
		case draw < 0.4:
			swap("voice", "sung/voice", -3, 5)
		case draw < 0.45:
			swap("voice", "songs/voice", -4, 6)
		case draw < 0.5:
			swap("voice", "talk/voice", -2, 5)
		default:
			swap("voice", "played/voice", -2, 3)
		}
	}
	if has("voice") && s.chance(0.12) {
		swap("", "played/voice", -2, 2)
	}
	return takes
}

// usualGain is the amplitude of some kinds against that of the others.
var usualGain = map[string]float32{"kick": 0.6, "snare": 0.55, "cymbals": 0.25, "other": 1.2, "backing": 1.4}

// recordSong returns the tracks of the takes that sound, each at its level and in its place.
func (s *studio) recordSong(takes []take, spreadDB float64) ([]*track, error) {
	var tracks []*track
	kit, sung := s.gain(spreadDB), false
	for _, t := range takes {
		pan, gain := s.between(-1, 1), s.gain(spreadDB)
		if !s.spaced && (t.role == "voice" || t.role == "bass" || t.role == "drum" && t.kind != "cymbals") && s.chance(0.85) || s.chance(0.15) {
			pan = 0
		}
		if t.role == "voice" && sung { // a backing singer
			pan, gain = s.between(-1, 1), 0.55*s.gain(3)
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
