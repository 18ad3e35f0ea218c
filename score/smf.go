package score

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
)

// Status bytes, meta events and controllers, as the MIDI specifications name them.
const (
	noteOff         = 0x80
	noteOn          = 0x90
	controlChange   = 0xB0
	programChange   = 0xC0
	channelPressure = 0xD0
	sysex           = 0xF0
	escape          = 0xF7
	meta            = 0xFF

	trackName      = 0x03
	instrumentName = 0x04
	midiPort       = 0x21
	endOfTrack     = 0x2F
	setTempo       = 0x51

	bankSelect     = 0
	damperPedal    = 64
	allSoundOff    = 120
	resetAll       = 121
	allNotesOff    = 123
	percussionLine = 9 // General MIDI's channel 10
)

// maxEvents bounds the events kept: a note's two, and pedalling.
const maxEvents = 4 * MaxNotes

// An smf is what matters to a score in a Standard MIDI File. The reading is
// ours since gomidi, which the tests compare it with, panics on SMPTE time.
type smf struct {
	division   uint16
	tracks     []track
	events     []event // track after track
	tempos     []tempo
	signatures []signature
	gs, xg     bool // it addresses a synthesiser of Roland's or of Yamaha's
}

type track struct {
	name, instrument []byte
	end              int64 // ticks
}

// An event is a channel message, or of kind sysex: a is then 1 if the channel becomes drums, and 0 if it ceases to be.
type event struct {
	tick                      int64
	track                     uint16
	port, kind, channel, a, b byte
}

type tempo struct {
	tick         int64
	microseconds int // a quarter note
}

var errCutShort = errors.New("it is cut short")

func parseSMF(data []byte) (*smf, error) {
	c := cursor{data: data}
	_, header := c.chunk()
	if len(header) < 6 {
		return nil, errCutShort
	}
	format, tracks := binary.BigEndian.Uint16(header), int(binary.BigEndian.Uint16(header[2:]))
	f := &smf{division: binary.BigEndian.Uint16(header[4:])}
	if format > 1 && tracks > 1 {
		return nil, fmt.Errorf("it is of type %d, whose tracks do not play together, not of type 0 or 1", format)
	}
	for len(f.tracks) < tracks {
		kind, body := c.chunk()
		if c.err != nil {
			return nil, fmt.Errorf("track %d of %d: %w", len(f.tracks)+1, tracks, c.err)
		}
		if kind != "MTrk" { // readers are to skip chunks of other kinds
			continue
		}
		if err := f.readTrack(cursor{data: body}); err != nil {
			return nil, fmt.Errorf("track %d: %w", len(f.tracks), err)
		}
	}
	return f, nil
}

// readTrack appends a track. The specification has meta and system exclusive
// events cancel running status; files in the wild rely on its lasting, and no
// valid file reads differently for that.
func (f *smf) readTrack(c cursor) error {
	e := event{track: uint16(len(f.tracks))}
	f.tracks = append(f.tracks, track{})
	var running byte
	for len(c.data) > 0 && c.err == nil {
		e.tick += int64(c.quantity())
		f.tracks[e.track].end = e.tick
		status := running
		if len(c.data) == 0 || c.data[0] >= 0x80 {
			status = c.byte()
		}
		switch {
		case c.err != nil:
		case status == meta:
			kind := c.byte()
			if kind == endOfTrack {
				return nil
			}
			f.noteMeta(&e, kind, c.take(c.quantity()))
		case status == sysex || status == escape:
			f.noteSysex(e, c.take(c.quantity()))
		case status < noteOff || status > sysex:
			return errors.New("it holds bytes that are not MIDI events")
		default:
			running = status
			f.readMessage(&c, e, status)
		}
		if len(f.events)+len(f.tempos)+len(f.signatures) > maxEvents {
			return errTooManyNotes
		}
	}
	return c.err
}

func (f *smf) readMessage(c *cursor, e event, status byte) {
	e.kind, e.channel, e.a = status&0xF0, status&0x0F, c.byte()&0x7F
	if e.kind != programChange && e.kind != channelPressure {
		e.b = c.byte() & 0x7F
	}
	if e.kind == noteOn && e.b == 0 {
		e.kind = noteOff
	}
	matters := e.kind == controlChange && (e.a == bankSelect || e.a == damperPedal || e.a >= allSoundOff)
	if e.kind == noteOn || e.kind == noteOff || e.kind == programChange || matters {
		f.events = append(f.events, e)
	}
}

// noteSysex keeps GS's "use for rhythm part" and XG's "part mode".
func (f *smf) noteSysex(e event, b []byte) {
	gs := len(b) >= 8 && b[0] == 0x41 && b[2] == 0x42 && b[3] == 0x12
	xg := len(b) >= 7 && b[0] == 0x43 && b[1]&0xF0 == 0x10 && b[2] == 0x4C
	f.gs, f.xg, e.kind = f.gs || gs, f.xg || xg, sysex
	switch {
	case gs && b[4] == 0x40 && b[5]&0xF0 == 0x10 && b[6] == 0x15:
		e.channel, e.a = [16]byte{9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15}[b[5]&15], min(b[7], 1)
	case xg && b[3] == 0x08 && b[4] < 16 && b[5] == 0x07:
		e.channel, e.a = b[4], min(b[6], 1)
	default:
		return
	}
	f.events = append(f.events, e)
}

func (f *smf) noteMeta(e *event, kind byte, body []byte) {
	switch t := &f.tracks[e.track]; {
	case kind == trackName && len(bytes.TrimSpace(t.name)) == 0:
		t.name = body
	case kind == instrumentName && len(bytes.TrimSpace(t.instrument)) == 0:
		t.instrument = body
	case kind == midiPort && len(body) == 1:
		e.port = body[0]
	case kind == setTempo && len(body) >= 3:
		f.tempos = append(f.tempos, tempo{e.tick, int(body[0])<<16 | int(body[1])<<8 | int(body[2])})
	default:
		f.noteSignature(e.tick, kind, body)
	}
}

// A cursor hands out bytes. Past their end it hands out zeros and sets err.
type cursor struct {
	data []byte
	err  error
}

func (c *cursor) take(n uint32) []byte {
	if uint64(n) > uint64(len(c.data)) {
		c.data, c.err = nil, cmp.Or(c.err, errCutShort)
		return nil
	}
	taken := c.data[:n:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) byte() byte {
	if b := c.take(1); b != nil {
		return b[0]
	}
	return 0
}

// quantity reads a variable-length quantity: up to four bytes of seven bits.
func (c *cursor) quantity() uint32 {
	var v uint32
	for range 4 {
		b := c.byte()
		if v = v<<7 | uint32(b&0x7F); b < 0x80 {
			return v
		}
	}
	c.data, c.err = nil, errors.New("it holds a number of more than four bytes")
	return 0
}

func (c *cursor) chunk() (kind string, body []byte) {
	header := c.take(8)
	if header == nil {
		return "", nil
	}
	return string(header[:4]), c.take(binary.BigEndian.Uint32(header[4:]))
}
