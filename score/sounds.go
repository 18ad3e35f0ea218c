package score

import "slices"

// line returns what tells the channel of an event from any other, and voice
// what tells that channel in the event's track.
func (e event) line() event  { return event{port: e.port, channel: e.channel} }
func (e event) voice() event { return event{port: e.port, channel: e.channel, track: e.track} }

// sounds follows which instrument each channel plays.
type sounds struct {
	byLine, byVoice map[event]int  // programs
	mode, bank      map[event]bool // by line: drums, as a sysex says, and as the bank does
	mt32            bool           // bank 127 is GS's pitched MT-32 sounds, not XG's drums
}

func (f *smf) newSounds() *sounds {
	return &sounds{map[event]int{}, map[event]int{}, map[event]bool{}, map[event]bool{}, f.gs && !f.xg}
}

func (s *sounds) handle(e event) {
	const gm2Drums, gm2Pitched, xgEffects, xgDrums = 120, 121, 126, 127
	switch {
	case e.kind == programChange:
		s.byLine[e.line()], s.byVoice[e.voice()] = int(e.a), int(e.a)
	case e.kind == sysex:
		s.mode[e.line()] = e.a == 1
	case e.kind == controlChange && e.a == bankSelect:
		s.bank[e.line()] = e.b == gm2Drums || (e.b == xgEffects || e.b == xgDrums) && !s.mt32 ||
			e.channel == percussionLine && e.b != gm2Pitched
	}
}

// program returns that of the event's own track, else that of its channel, else -1.
func (s *sounds) program(e event) int {
	if p, ok := s.byVoice[e.voice()]; ok {
		return p
	}
	if p, ok := s.byLine[e.line()]; ok {
		return p
	}
	return -1
}

func (s *sounds) drum(e event) bool {
	for _, said := range []map[event]bool{s.mode, s.bank} {
		if drum, ok := said[e.line()]; ok {
			return drum
		}
	}
	return e.channel == percussionLine
}

// families tells apart the instruments of tracks that share a channel, as some
// programs write them all on the first. A voice has the General MIDI family that
// its track is named after, or that of its first program, or else the pianos'.
// One without notes works the pedal of the channel's lowest family.
func (f *smf) families() map[event]byte {
	const perFamily = 8
	families, plays := map[event]byte{}, map[event]bool{}
	for _, e := range slices.Backward(f.events) {
		plays[e.voice()] = plays[e.voice()] || e.kind == noteOn
		if e.kind == programChange {
			families[e.voice()] = e.a / perFamily
		}
	}
	lowest := map[event]byte{}
	for v := range plays {
		if !plays[v] {
			continue
		}
		name := words(decodeName(f.tracks[v.track].name))
		if p := slices.IndexFunc(programs[:], func(p string) bool { return slices.Contains(name, p) }); p >= 0 {
			families[v] = byte(p / perFamily)
		}
		if least, ok := lowest[v.line()]; !ok || families[v] < least {
			lowest[v.line()] = families[v]
		}
	}
	for v := range plays {
		if !plays[v] {
			families[v] = lowest[v.line()]
		}
	}
	return families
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
