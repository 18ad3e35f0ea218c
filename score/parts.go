package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/unicode/norm"
)

// maxName is the most characters kept of a part's name.
const maxName = 100

// parts sorts strokes into parts. A named track is one instrument even where it
// uses several channels, as for bowing and plucking; only its drums are apart.
// A track without a name, or the only one with notes, is a part per channel.
func (f *smf) parts(strokes []stroke, c clock) (*Score, error) {
	byTrack := map[uint16][]stroke{}
	for _, s := range strokes {
		byTrack[s.on.track] = append(byTrack[s.on.track], s)
	}
	score := &Score{}
	if len(strokes) > 0 {
		score.Beats = f.beats(strokes, c)
		score.Key = f.key(strokes[0].on.tick)
	}
	for _, t := range slices.Sorted(maps.Keys(byTrack)) {
		name := cmp.Or(decodeName(f.tracks[t].name), decodeName(f.tracks[t].instrument))
		perChannel := name == "" || len(byTrack) == 1
		groups := groupChannels(byTrack[t], perChannel)
		for _, group := range groups {
			part := Part{Name: name, Notes: notesOf(group, c), Program: group[0].program + 1}
			if name == "" || len(groups) > 1 && (perChannel || part.Notes[0].Drum) {
				part.Name = group[0].instrument(len(groups) > 1)
			}
			score.Parts = append(score.Parts, part)
		}
		if len(score.Parts) > MaxParts {
			return nil, errTooManyParts
		}
	}
	return score, nil
}

// groupChannels returns the strokes of each channel, or of the drums and the rest.
func groupChannels(strokes []stroke, perChannel bool) [][]stroke {
	groups := make([][]stroke, 2*16)
	for _, s := range strokes {
		var g byte
		if perChannel {
			g = 2 * s.on.channel
		}
		if s.drum {
			g++
		}
		groups[g] = append(groups[g], s)
	}
	return slices.DeleteFunc(groups, func(g []stroke) bool { return g == nil })
}

func notesOf(strokes []stroke, c clock) []Note {
	notes := make([]Note, len(strokes))
	for i, s := range strokes {
		notes[i] = Note{Start: c.seconds(s.on.tick), End: c.seconds(s.end), Pitch: int(s.on.a), Drum: s.drum}
	}
	return notes
}

// instrument names the part of a stroke by its sound, or else by its place.
func (s stroke) instrument(sharesTrack bool) string {
	switch {
	case s.drum:
		return "drums"
	case s.program >= 0:
		return programs[s.program]
	case sharesTrack:
		return fmt.Sprintf("channel %d", s.on.channel+1)
	}
	return fmt.Sprintf("track %d", int(s.on.track)+1)
}

// decodeName reads a track's name, for which MIDI states no encoding. The space
// keeps the last character whole for the decoder's choice.
func decodeName(raw []byte) string {
	raw = slices.Concat(raw[:min(len(raw), 4*maxName)], []byte(" "))
	encoding, _, _ := charset.DetermineEncoding(raw, "")
	text, _ := encoding.NewDecoder().Bytes(raw) // its decoders replace what they cannot read
	return cleanName(string(text))
}

// cleanName returns a name on one line, without control characters.
func cleanName(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\uFEFF' })
	return strings.TrimSpace(fmt.Sprintf("%.*s", maxName, norm.NFC.String(strings.Join(words, " "))))
}
