package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gitlab.com/gomidi/midi/v2"
	"gitlab.com/gomidi/midi/v2/smf"
)

const (
	tempo     = 108 // quarter notes a minute
	eighth    = 240 // ticks
	drumsOnly = 9   // the General MIDI channel of the drum kit
)

// An instrument is a General MIDI sound with its place in the mix.
type instrument struct {
	name             string
	channel, program uint8
	pan              uint8   // 0 left, 64 centre, 127 right
	level            float64 // RMS of its stem, in dB below full scale
	part, example    []voice
	lyrics           string // of a singer: a syllable for each note
}

// A voice is a line of music. Each word is a note, a chord ("C4+E4") or a rest
// ("-"), with its length in eighths after a colon if that is not 1.
type voice struct {
	velocity uint8
	notes    string
}

// The piece is four bars in G major and a closing chord. The examples stay in
// that key and range, and share no bar with it.
var band = []instrument{
	{
		name: "flute", channel: 0, program: 73, pan: 44, level: -24,
		part: []voice{{92, `-:2 D5 E5 G5:2 A5 B5   B5:3 A5 G5:2 E5:2
			E5 G5 C6:2 B5 A5 G5:2   A5:3 B5 A5 F#5 D5 F#5   G5:3`}},
		example: []voice{{88, `G5 F#5 E5 D5 C5 D5 E5 F#5   G5 B5 A5 C6 B5 D6 G5:3`}},
	},
	{
		name: "piano", channel: 1, program: 0, pan: 84, level: -24,
		part: []voice{
			{84, `G2:3 D3 G2:4   E2:3 B2 E3:4   C3:3 G2 C3:4   D3:3 A2 D3:4   G2:3`},
			{72, `- B3+D4:2 G4:2 B3+D4:2 G3   - B3+E4:2 G4:2 B3+E4:2 G3
				- C4+E4:2 G4:2 C4+E4:2 G3   - A3+D4:2 F#4:2 C4+F#4:2 A3   B3+D4+G4:3`},
		},
		example: []voice{{80, `E2 G2 A2 B2 C3 D3 E3 G3   A3 B3 C4 D4 E4 F#4 G4 G3+B3+E4:2`}},
	},
	{
		name: "drums", channel: drumsOnly, program: 0, pan: 64, level: -28,
		// C2 is the bass drum, D2 the snare, F#2 the closed and A#2 the open hi-hat.
		part: []voice{
			{96, `C2:2 D2 C2 C2:2 D2:2   C2:2 D2 C2 C2:2 D2:2   C2:2 D2 C2 C2:2 D2:2   C2:2 D2 C2 C2 D2 D2 D2   C2:3`},
			{76, strings.Repeat("F#2 ", 15) + "A#2 " + strings.Repeat("F#2 ", 13) + "-:3 A#2:3"},
		},
		example: []voice{{90, `C2 F#2 F#2 D2 F#2 C2 A#2:2   D2 D2 F#2 C2 C2+F#2 D2+F#2 A#2:3`}},
	},
}

// song is four bars in D major, for a singer with a band.
var song = []instrument{
	{
		name: "voice", level: -21, lyrics: "si ga lo wi ti ta i de ro li so fa a we ho ma ti sa",
		part: []voice{{90, `- A3 D4 E4 F#4:2 E4 D4   B3:3 D4 F#4:2 E4:2   - D4 G4:2 F#4:2 E4 D4   E4:6 -:2   D4:3`}},
	},
	{
		name: "guitar", program: 25, pan: 36, level: -25,
		part: []voice{{80, strum("D3+A3+D4+F#4") + strum("B2+F#3+B3+D4") + strum("G2+D3+G3+B3") + strum("A2+E3+A3+C#4") + "D3+A3+D4+F#4:3"}},
	},
	{
		name: "strings", program: 40, pan: 92, level: -28,
		part: []voice{{80, `A5:4 F#5:4   B5:4 D5:2 F#5:2   G5:4 B5:4   A5:2 G5:2 E5:2 C#5:2   D5:3`}},
	},
	{
		name: "bass", program: 33, pan: 64, level: -25,
		part: []voice{{96, `D2:3 D2 A1:2 D2:2   B1:3 B1 F#2:2 B1:2   G1:3 G1 D2:2 G1:2   A1:3 A1 E2:2 C#2:2   D2:3`}},
	},
	{name: "kick", channel: drumsOnly, pan: 64, level: -28, part: []voice{{100, strings.Repeat("C2:3 C2 C2:4 ", 4) + "C2:3"}}},
	{name: "snare", channel: drumsOnly, pan: 64, level: -30, part: []voice{{100, strings.Repeat("-:2 D2:4 D2:2 ", 4)}}},
	{name: "cymbals", channel: drumsOnly, pan: 64, level: -38, part: []voice{{80, strings.Repeat("F#2 ", 32) + "A#2:3"}}},
}

// strum returns a bar of one chord.
func strum(chord string) string { return fmt.Sprintf("%[1]s:2 %[1]s %[1]s:2 %[1]s %[1]s:2 ", chord) }

// melody has three pitches: each alone, then in pairs, then all together.
var melody = instrument{
	name: "piano", pan: 64, level: -22,
	part: []voice{{90, `C4:2 E4:2 G4:2 C4+E4:2 C4+G4:2 E4+G4:2 C4+E4+G4:3`}},
}

// key returns the MIDI key of a name such as "F#4".
func key(name string) uint8 {
	last := len(name) - 1
	step := strings.IndexByte("C D EF G A B", name[0]) + strings.Count(name, "#")
	return uint8(12*(int(name[last]-'0')+1) + step)
}

// A note lasts from one tick up to another.
type note struct {
	from, to int
	key      uint8
}

func (v voice) parse() (notes []note) {
	tick := 0
	for _, word := range strings.Fields(v.notes) {
		chord, length, _ := strings.Cut(word, ":")
		eighths, _ := strconv.Atoi(length)
		end := tick + max(eighths, 1)*eighth
		for name := range strings.SplitSeq(chord, "+") {
			if name != "-" {
				notes = append(notes, note{tick, end, key(name)})
			}
		}
		tick = end
	}
	return notes
}

// track returns the voices as the instrument plays them.
func (in instrument) track(voices []voice) smf.Track {
	type event struct {
		tick    int
		message midi.Message
	}
	var events []event
	for _, v := range voices {
		for _, n := range v.parse() {
			velocity := v.velocity - uint8(n.from/eighth%2*10) // lighter off the beat
			events = append(events,
				event{n.from, midi.NoteOn(in.channel, n.key, velocity)},
				event{n.to - eighth/16, midi.NoteOff(in.channel, n.key)})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.tick, b.tick) })

	var track smf.Track
	track.Add(0, smf.MetaTrackSequenceName(in.name), midi.ProgramChange(in.channel, in.program),
		midi.ControlChange(in.channel, midi.PanPositionMSB, in.pan),
		midi.ControlChange(in.channel, midi.EffectsLevel, 40))
	tick := 0
	for _, e := range events {
		track.Add(uint32(e.tick-tick), e.message)
		tick = e.tick
	}
	track.Close(4 * eighth) // time for the last note to die away
	return track
}

func writeMIDI(path string, tracks ...smf.Track) error {
	var conductor smf.Track
	conductor.Add(0, smf.MetaMeter(4, 4), smf.MetaTempo(tempo))
	conductor.Close(0)
	file := smf.NewSMF1()
	file.TimeFormat = smf.MetricTicks(2 * eighth)
	for _, track := range append([]smf.Track{conductor}, tracks...) {
		if err := file.Add(track); err != nil {
			return err
		}
	}
	return file.WriteFile(path)
}
