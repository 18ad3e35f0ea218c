package score

import (
	"cmp"
	"io"
	"math/bits"
	"slices"

	"gitlab.com/gomidi/midi/v2"
	gosmf "gitlab.com/gomidi/midi/v2/smf"
)

// A message is an event of a track that is being written. Of those at one tick, the lowest order is first.
type message struct {
	tick  int64
	order int
	bytes []byte
}

// WriteMIDI writes the score as a Standard MIDI File with a track for each part, on the part's
// program or else a piano. Drums are on channel 10. The file starts at the time 0, and
// earlier notes are cut off there.
//
// The tempo map and the time signatures follow the beats, and the notes are put on a grid
// for reading, within 70 ms of their starts. Without beats the tempo is a steady 120, and no
// note is moved.
func (s *Score) WriteMIDI(w io.Writer) error {
	const usualVelocity = 80
	_, end := s.Span()
	m := newTempoMap(s.Beats, end)
	tracks := [][]message{m.conductor(s.Key)}
	for i, own := range s.channels() {
		p := s.Parts[i]
		track := []message{{0, -1, gosmf.MetaTrackSequenceName(p.Name)}}
		if own != percussionLine {
			track = append(track, message{0, -1, midi.ProgramChange(own, uint8(max(p.Program-1, 0)))})
			track = append(track, s.Key.signature()...) // MuseScore guesses the key of a track that states none
		}
		for _, n := range m.quantise(p.Notes) {
			channel := own
			if n.Drum {
				channel = percussionLine
			}
			on := midi.NoteOn(channel, uint8(n.Pitch), uint8(cmp.Or(n.Velocity, usualVelocity)))
			track = append(track, message{n.from, 1, on}, message{n.to, 0, midi.NoteOff(channel, uint8(n.Pitch))})
		}
		tracks = append(tracks, track)
	}
	return writeTracks(w, tracks)
}

func writeTracks(w io.Writer, tracks [][]message) error {
	file := gosmf.NewSMF1()
	file.TimeFormat = gosmf.MetricTicks(ticksPerQuarter)
	for _, messages := range tracks {
		slices.SortStableFunc(messages, func(a, b message) int { return cmp.Or(cmp.Compare(a.tick, b.tick), a.order-b.order) })
		var track gosmf.Track
		var now int64
		for _, m := range messages {
			track.Add(uint32(m.tick-now), m.bytes)
			now = m.tick
		}
		track.Close(0)
		if err := file.Add(track); err != nil {
			return err
		}
	}
	_, err := file.WriteTo(w)
	return err
}

func metaMessage(tick int64, kind byte, body ...byte) message {
	return message{tick: tick, bytes: append([]byte{meta, kind, byte(len(body))}, body...)}
}

// signature returns the message of a key, if there is one.
func (k Key) signature() []message {
	mode := slices.Index([]Mode{Major, Minor}, k.Mode)
	if mode < 0 {
		return nil
	}
	return []message{metaMessage(0, keySignature, byte(k.Sharps), byte(mode))}
}

// conductor returns the track of the signatures and the tempos.
func (m *tempoMap) conductor(key Key) (track []message) {
	const clocksPerQuarter, thirtySecondsPerQuarter = 24, 8
	add := func(tick int64, kind byte, body ...byte) {
		track = append(track, metaMessage(tick, kind, body...))
	}
	for _, s := range m.signatures {
		exponent := bits.TrailingZeros(uint(s.metre.Unit))
		add(s.tick, timeSignature, byte(s.metre.Count), byte(exponent), byte(clocksPerQuarter*s.metre.quarters()), thirtySecondsPerQuarter)
	}
	track = append(track, key.signature()...)
	for _, t := range m.tempos {
		add(t.tick, setTempo, byte(t.microseconds>>16), byte(t.microseconds>>8), byte(t.microseconds))
	}
	return track
}

// channels returns the channel of each part. Every part with pitched notes has its own while
// there are any, and then that of a part with the same program, if there is one.
func (s *Score) channels() []uint8 {
	own := []uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15}
	channels := slices.Repeat([]uint8{percussionLine}, len(s.Parts))
	var earlier []int // the programs of the pitched parts
	for i, p := range s.Parts {
		if !slices.ContainsFunc(p.Notes, func(n Note) bool { return !n.Drum }) {
			continue
		}
		place := len(earlier)
		if same := slices.Index(earlier, p.Program); place >= len(own) && same >= 0 {
			place = same
		}
		channels[i] = own[place%len(own)]
		earlier = append(earlier, p.Program)
	}
	return channels
}
