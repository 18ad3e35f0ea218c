package score_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gitlab.com/gomidi/midi/v2"
	"gitlab.com/gomidi/midi/v2/smf"
	"pgregory.net/rapid"

	_ "separate/internal/seeded"
	"separate/score"
)

func chunk(kind, body string) string {
	return kind + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)))) + body
}

// file returns a MIDI file. At the default tempo, a division of 5 makes a tick 0.1 s.
func file(format byte, division string, tracks ...string) string {
	f := chunk("MThd", string([]byte{0, format, 0, byte(len(tracks))})+division)
	for _, t := range tracks {
		f += chunk("MTrk", t+"\x00\xff\x2f\x00")
	}
	return f
}

func named(name string) string { return "\x00\xff\x03" + string([]byte{byte(len(name))}) + name }

const (
	tenths = "\x00\x05"
	c4     = "\x00\x90\x3c\x50\x0a\x80\x3c\x00" // for ten ticks
	e4on2  = "\x00\x91\x40\x50\x0a\x81\x40\x00"
	kick   = "\x00\x99\x24\x50\x00\x89\x24\x00"
)

func describe(s *score.Score) string {
	var parts []string
	for _, p := range s.Parts {
		text := p.Name + ":"
		for _, n := range p.Notes {
			text += fmt.Sprintf(" %s%d@%.4g-%.4g", map[bool]string{true: "d"}[n.Drum], n.Pitch, n.Start, n.End)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "; ")
}

// check reads each file, and wants a description or "error: " and a part of the message.
func check(t *testing.T, cases map[string][2]string) {
	t.Helper()
	for name, c := range cases {
		s, err := score.Read(strings.NewReader(c[0]))
		cause, fails := strings.CutPrefix(c[1], "error: ")
		switch {
		case err != nil && (!fails || !strings.Contains(err.Error(), cause)):
			t.Errorf("%s: got error %q, want %q", name, err, c[1])
		case err == nil && describe(s) != c[1]:
			t.Errorf("%s: got %q, want %q", name, describe(s), c[1])
		}
	}
}

func TestMIDITiming(t *testing.T) {
	const pedal, lift = "\xb0\x40\x7f", "\xb0\x40\x00"
	check(t, map[string][2]string{
		"conductor track": {file(1, tenths, named("Title")+"\x05\xff\x51\x03\x0f\x42\x40", named("a")+c4), "a: 60@0-1.5"},
		"SMPTE":           {file(0, "\xe7\x28", "\x00\xff\x51\x03\x0f\x42\x40"+c4), "track 1: 60@0-0.01"},
		"drop frame":      {file(0, "\xe3\x01", c4), "track 1: 60@0-0.3337"},
		"running status":  {file(0, tenths, "\x00\x90\x3c\x50\x01\x3c\x00\x00\xff\x01\x00\x01\x3e\x50\x01\x3e\x00"), "track 1: 60@0-0.1 62@0.2-0.3"},
		"other events":    {file(0, tenths, "\x00\xf0\x02\x7e\xf7\x00\xd0\x10\x00\xe0\x00\x40\x00\xb0\x07\x64"+c4), "track 1: 60@0-1"},
		"pedal":           {file(0, tenths, "\x00"+pedal+c4+c4+"\x05"+lift+c4), "track 1: 60@0-1 60@1-2.5 60@2.5-3.5"},
		"pedal, key held": {file(0, tenths, "\x00\x90\x3c\x50\x01"+pedal+"\x01"+lift+"\x01\x80\x3c\x00"), "track 1: 60@0-0.3"},
		"pedal elsewhere": {file(1, tenths, named("r")+c4, named("l")+"\x00"+pedal+c4+"\x05"+lift), "r: 60@0-1.5; l: 60@0-1.5"},
		"pedal, port 1":   {file(1, tenths, named("r")+c4, "\x00\xff\x21\x01\x01\x00"+pedal+"\x14"+lift), "r: 60@0-1"},
		"overlap":         {file(0, tenths, "\x00\x90\x3c\x50\x01\x3c\x50\x01\x3c\x00\x01\x3c\x00"), "track 1: 60@0-0.2 60@0.1-0.3"},
		"doubled note-on": {file(0, tenths, c4[:4]+c4+c4+c4), "track 1: 60@0-1 60@1-2 60@2-3"},
		"lost note-off":   {file(0, tenths, c4+c4[:4]+"\x05"+c4[1:]+c4), "track 1: 60@0-1 60@1-1.5 60@1.5-2.5 60@2.5-3.5"},
		"another's pedal": {file(1, tenths, named("a")+"\x00\xc0\x49"+c4, named("b")+"\x00\xc0\x00\x00"+pedal+c4+"\x05"+lift), "a: 60@0-1; b: 60@0-1.5"},
		"pedal, by name":  {file(1, tenths, named("Flute 1")+c4, named("Piano")+c4, "\x00"+pedal+"\x0f"+lift), "Flute 1: 60@0-1; Piano: 60@0-1.5"},
		"pedal track":     {file(1, tenths, "\x00\xc0\x0b"+c4, "\x00"+pedal+"\x0f"+lift), "vibraphone: 60@0-1.5"},
		"never released":  {file(0, tenths, "\x00\x90\x3c\x50\x07\xff\x01\x00"), "track 1: 60@0-0.7"},
		"all notes off":   {file(0, tenths, "\x00\x90\x3c\x50\x02\xb0\x7b\x00\x07\xff\x01\x00"), "track 1: 60@0-0.2"},
	})
}

func TestMIDIParts(t *testing.T) {
	plain := file(0, tenths, c4)
	gs := func(setting string) string { return "\x00\xf0\x0a\x41\x10\x42\x12" + setting + "\x00\xf7" }
	check(t, map[string][2]string{
		"by channel":   {file(0, tenths, named("Song")+"\x00\xc0\x28"+c4+e4on2+kick), "violin: 60@0-1; channel 2: 64@1-2; drums: d36@2-2"},
		"by track":     {file(1, tenths, named("a")+c4+e4on2+kick, named("Kit")+kick), "a: 60@0-1 64@1-2; drums: d36@2-2; Kit: d36@0-0"},
		"repeated":     {file(1, tenths, named("Piano")+c4, named("piano")+c4, named("Piano 2")+c4), "Piano: 60@0-1; piano 3: 60@0-1; Piano 2: 60@0-1"},
		"blank":        {file(1, tenths, named(" \x00")+c4, named("")+"\x00\xff\x04\x04Oboe"+c4), "track 1: 60@0-1; Oboe: 60@0-1"},
		"encodings":    {file(1, tenths, named("Fl\xf6te\x00")+c4, named("ピアノ")+c4, named("a\nb")+c4), "Flöte: 60@0-1; ピアノ: 60@0-1; a b: 60@0-1"},
		"one channel":  {file(1, tenths, "\x00\xc0\x49\x01"+c4[1:], "\x00\xc0\x00"+c4), "flute: 60@0.1-1.1; piano: 60@0-1"},
		"GS drums":     {file(0, tenths, gs("\x40\x11\x15\x02")+"\x00\xb0\x00\x00"+c4+e4on2), "drums: d60@0-1; channel 2: 64@1-2"},
		"GS, no drums": {file(0, tenths, gs("\x40\x10\x15\x00")+kick), "track 1: 36@0-0"},
		"GS bank 127":  {file(0, tenths, gs("\x40\x00\x7f\x00")+"\x00\xb0\x00\x7f"+c4), "track 1: 60@0-1"},
		"XG bank 127":  {file(0, tenths, "\x00\xb0\x00\x7f"+c4+"\x00\xb0\x00\x00"+c4), "channel 1: 60@1-2; drums: d60@0-1"},
		"XG part mode": {file(0, tenths, "\x00\xf0\x08\x43\x10\x4c\x08\x01\x07\x01\xf7"+e4on2), "drums: d64@0-1"},
		"GM2 drums":    {file(0, tenths, "\x00\xb0\x00\x78"+c4), "drums: d60@0-1"},
		"bank 0 on 10": {file(0, tenths, "\x00\xb9\x00\x00"+kick), "drums: d36@0-0"},
		"alien chunk":  {plain[:14] + chunk("XFIH", "abc") + plain[14:] + "padding", "track 1: 60@0-1"},
		"RIFF wrapper": {"RIFF\x00\x00\x00\x00RMIDdata\x00\x00\x00\x00" + plain, "track 1: 60@0-1"},
	})
}

func TestBadMIDI(t *testing.T) {
	check(t, map[string][2]string{
		"no notes":    {file(1, tenths, named("a")), "error: no notes"},
		"type 2":      {file(2, tenths, c4, c4), "error: type 2"},
		"no division": {file(0, "\x00\x00", c4), "error: no length for a tick"},
		"no status":   {file(0, tenths, "\x00\x3c\x50"), "error: not MIDI events"},
		"huge event":  {file(0, tenths, "\x00\xff\x01\xff\xff\xff\x7f"), "error: cut short"},
		"long number": {file(0, tenths, "\xff\xff\xff\xff\x7f"+c4[1:]), "error: more than four bytes"},
		"too long":    {file(0, tenths, "\xff\xff\xff\x7f"+c4[1:]), "error: limit of 24 hours"},
		"many parts":  {file(1, tenths, slices.Repeat([]string{c4}, score.MaxParts+1)...), "error: limit of 64 parts"},
		"many notes":  {file(0, tenths, "\x00\x90\x3c\x50"+strings.Repeat("\x01\x3c\x50", score.MaxNotes)), "error: limit of 500000 notes"},
		"many bytes":  {strings.Repeat("\x00", score.MaxBytes+1), "error: limit of 32 MiB"},
	})
	whole := file(1, tenths, named("a")+c4, e4on2)
	for length := range len(whole) {
		if s, err := score.Read(strings.NewReader(whole[:length])); err == nil {
			t.Errorf("%d of %d bytes read as %s", length, len(whole), describe(s))
		}
	}
}

// Another library writes the file, and says when each of its ticks is.
func TestMIDIAgreesWithGomidi(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		written := smf.NewSMF1()
		written.TimeFormat = smf.MetricTicks(rapid.SampledFrom([]uint16{96, 480, 960}).Draw(t, "division"))
		var conductor, melody smf.Track
		for _, bpm := range rapid.SliceOfN(rapid.Float64Range(30, 300), 0, 5).Draw(t, "tempos") {
			conductor.Add(rapid.Uint32Range(1, 3000).Draw(t, "wait"), smf.MetaTempo(bpm))
		}
		var ticks []int64
		var now uint32
		pitches := rapid.SliceOfN(rapid.Uint8Range(0, 127), 1, 20).Draw(t, "pitches")
		for _, p := range pitches {
			for _, m := range []midi.Message{midi.NoteOn(3, p, 90), midi.NoteOff(3, p)} {
				wait := rapid.Uint32Range(1, 1000).Draw(t, "wait")
				melody.Add(wait, m)
				now += wait
				ticks = append(ticks, int64(now))
			}
		}
		conductor.Close(0)
		melody.Close(0)
		written.Tracks = []smf.Track{conductor, melody}
		var data bytes.Buffer
		_, writeErr := written.WriteTo(&data)
		reference, referenceErr := smf.ReadFrom(bytes.NewReader(data.Bytes()))
		s, err := score.Read(&data)
		if err := cmp.Or(writeErr, referenceErr, err); err != nil {
			t.Fatal(err)
		}
		if s.Len() != len(pitches) {
			t.Fatalf("got %d notes of %d", s.Len(), len(pitches))
		}
		for i, n := range s.Parts[0].Notes {
			start, end := float64(reference.TimeAt(ticks[2*i]))/1e6, float64(reference.TimeAt(ticks[2*i+1]))/1e6
			if n.Pitch != int(pitches[i]) || math.Abs(n.Start-start) > 1e-3 || math.Abs(n.End-end) > 1e-3 {
				t.Fatalf("got %+v, want %d from %v to %v", n, pitches[i], start, end)
			}
		}
	})
}
