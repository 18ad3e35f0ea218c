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
	for _, t := range slices.Sorted(maps.Keys(byTrack)) {
		name := cmp.Or(decodeName(f.tracks[t].name), decodeName(f.tracks[t].instrument))
		perChannel := name == "" || len(byTrack) == 1
		groups := groupChannels(byTrack[t], perChannel)
		for _, group := range groups {
			part := Part{name, notesOf(group, c)}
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
	groups := make([][]stroke, 16)
	for _, s := range strokes {
		g := s.on.channel
		if !perChannel && g != percussionLine {
			g = 0
		}
		groups[g] = append(groups[g], s)
	}
	return slices.DeleteFunc(groups, func(g []stroke) bool { return g == nil })
}

func notesOf(strokes []stroke, c clock) []Note {
	notes := make([]Note, len(strokes))
	for i, s := range strokes {
		notes[i] = Note{Start: c.seconds(s.on.tick), End: c.seconds(s.end), Pitch: int(s.on.a), Drum: s.on.channel == percussionLine}
	}
	return notes
}

// instrument names the part of a stroke by its sound, or else by its place.
func (s stroke) instrument(sharesTrack bool) string {
	switch {
	case s.on.channel == percussionLine:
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

// programs are the instruments of General MIDI, eight to a family.
var programs = [128]string{
	"piano", "bright piano", "electric grand", "honky-tonk piano", "electric piano", "electric piano", "harpsichord", "clavinet",
	"celesta", "glockenspiel", "music box", "vibraphone", "marimba", "xylophone", "tubular bells", "dulcimer",
	"drawbar organ", "percussive organ", "rock organ", "church organ", "reed organ", "accordion", "harmonica", "tango accordion",
	"nylon guitar", "steel guitar", "jazz guitar", "clean guitar", "muted guitar", "overdriven guitar", "distortion guitar", "guitar harmonics",
	"acoustic bass", "fingered bass", "picked bass", "fretless bass", "slap bass", "slap bass", "synth bass", "synth bass",
	"violin", "viola", "cello", "contrabass", "tremolo strings", "pizzicato strings", "harp", "timpani",
	"strings", "strings", "synth strings", "synth strings", "choir", "voice", "synth voice", "orchestra hit",
	"trumpet", "trombone", "tuba", "muted trumpet", "horn", "brass", "synth brass", "synth brass",
	"soprano sax", "alto sax", "tenor sax", "baritone sax", "oboe", "english horn", "bassoon", "clarinet",
	"piccolo", "flute", "recorder", "pan flute", "blown bottle", "shakuhachi", "whistle", "ocarina",
	"square lead", "sawtooth lead", "calliope lead", "chiff lead", "charang lead", "voice lead", "fifths lead", "bass and lead",
	"new age pad", "warm pad", "polysynth pad", "choir pad", "bowed pad", "metallic pad", "halo pad", "sweep pad",
	"rain", "soundtrack", "crystal", "atmosphere", "brightness", "goblins", "echoes", "sci-fi",
	"sitar", "banjo", "shamisen", "koto", "kalimba", "bagpipe", "fiddle", "shanai",
	"tinkle bell", "agogo", "steel drums", "woodblock", "taiko", "melodic tom", "synth drum", "reverse cymbal",
	"fret noise", "breath noise", "seashore", "bird tweet", "telephone", "helicopter", "applause", "gunshot",
}
