package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"separate/audiofile"
	"separate/internal/namer"
	"separate/sound"
)

// renderRate is the rate of the rendered parts, and partLength their length.
const renderRate, partLength = 22050, 20 * renderRate

// kinds says which classes a part may hold, by the last word of its name.
var kinds = map[string]namer.Set{
	"voice": 1 << namer.Voice, "kick": 1 << namer.Kick, "snare": 1 << namer.Snare, "cymbals": 1 << namer.Cymbals,
	"bass": 1 << namer.Bass, "guitar": 1 << namer.Guitar, "keys": 1 << namer.Keys, "strings": 1 << namer.Strings,
	"brass": 1 << namer.Brass, "woodwind": 1 << namer.Woodwind, "synth": 1 << namer.Synth, "noise": 1 << namer.Noise,
	"drums": namer.Drums, "winds": namer.Winds,
	"other":   namer.All &^ (1<<namer.Voice | namer.Drums),
	"backing": namer.All &^ (1 << namer.Voice),
}

// A part is one track of a piece.
type part struct {
	path string
	role string // line, voice, bass, chords, drum or noise
	kind string
	key  float64 // of its piece: the tonic of a major scale, in semitones above C
}

// A library is what render.py wrote for training, or for validation.
type library struct {
	pieces map[string][][]part // by collection
	parts  map[string][]part   // by collection and kind, such as songs/voice
	piece  map[string][]part   // by folder
	rooms  []*room
}

func openLibrary(folder string) (*library, error) {
	l := &library{pieces: map[string][][]part{}, parts: map[string][]part{}, piece: map[string][]part{}}
	pieces, _ := filepath.Glob(filepath.Join(folder, "*", "*", "")) // the pattern is well formed
	for _, piece := range pieces {
		paths, _ := filepath.Glob(filepath.Join(piece, "*-*-*.wav"))
		collection, parts := filepath.Base(filepath.Dir(piece)), []part(nil)
		key, err := readKey(piece)
		if err != nil && paths != nil {
			return nil, err
		}
		for _, path := range paths {
			words := strings.Split(strings.TrimSuffix(filepath.Base(path), ".wav"), "-")
			p := part{path, words[1], words[2], key}
			parts, l.parts[collection+"/"+p.kind] = append(parts, p), append(l.parts[collection+"/"+p.kind], p)
		}
		if parts != nil {
			l.pieces[collection], l.piece[piece] = append(l.pieces[collection], parts), parts
		}
	}
	rooms, _ := filepath.Glob(filepath.Join(folder, "..", "rooms", "*.wav"))
	for _, path := range rooms {
		l.rooms = append(l.rooms, &room{path: path})
	}
	if l.pieces["played"] == nil || l.rooms == nil {
		return nil, fmt.Errorf("no pieces or rooms for %s: run render.py first", folder)
	}
	return l, nil
}

func readKey(piece string) (float64, error) {
	text, err := os.ReadFile(filepath.Join(piece, "key"))
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(string(text), 64)
}

// readSpan returns up to length samples of a file, from a position on.
func readSpan(path string, from, length int64) (*sound.Buffer, error) {
	file, err := audiofile.Open(context.Background(), path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return sound.Load(sound.Passage(file, from, min(from+length, file.Len())))
}
