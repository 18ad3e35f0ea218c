package main

import (
	"cmp"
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

// track returns the voices as the instrument plays them.
func (in instrument) track(voices []voice) smf.Track {
	type event struct {
		tick    int
		message midi.Message
	}
	var events []event
	for _, v := range voices {
		tick := 0
		for _, word := range strings.Fields(v.notes) {
			chord, length, _ := strings.Cut(word, ":")
			eighths, _ := strconv.Atoi(length)
			end := tick + max(eighths, 1)*eighth
			velocity := v.velocity - uint8(tick/eighth%2*10) // lighter off the beat
			for name := range strings.SplitSeq(chord, "+") {
				if name != "-" {
					events = append(events,
						event{tick, midi.NoteOn(in.channel, key(name), velocity)},
						event{end - eighth/16, midi.NoteOff(in.channel, key(name))})
				}
			}
			tick = end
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
