package score

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

func parseMIDI(data []byte) (*Score, error) {
	f, err := parseSMF(data)
	if errors.Is(err, errTooManyNotes) {
		return nil, errTooManyNotes
	}
	var c clock
	if err == nil {
		c, err = newClock(f.division, f.tempos)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the MIDI file: %w; export it again", err)
	}
	return f.parts(f.play(), c)
}

// A stroke is a note as a synthesiser plays it.
type stroke struct {
	on      event
	end     int64 // ticks; negative while it sounds
	program int   // General MIDI's, from 0; negative where the file gives none
}

// A channel is the state of one channel of one port. Tracks may share it: the
// pedal is often in only one of a piano's two.
type channel struct {
	program  int
	pedal    bool
	pressed  map[key][]int // strokes whose key is down, oldest first
	released map[key][]int // strokes that only the pedal holds
}

type key struct {
	track uint16
	pitch byte
}

// play returns the strokes of the file in the order of their starts.
func (f *smf) play() []stroke {
	slices.SortStableFunc(f.events, func(a, b event) int { return cmp.Compare(a.tick, b.tick) })
	var p player
	channels := map[[2]byte]*channel{}
	for _, e := range f.events {
		id := [2]byte{e.port, e.channel}
		if channels[id] == nil {
			channels[id] = &channel{program: -1}
		}
		p.handle(channels[id], e)
	}
	for i, s := range p.strokes {
		if s.end < 0 {
			p.strokes[i].end = f.tracks[s.on.track].end
		}
	}
	return p.strokes
}

type player struct{ strokes []stroke }

func (p *player) handle(c *channel, e event) {
	k := key{e.track, e.a}
	switch {
	case e.kind == programChange:
		c.program = int(e.a)
	case e.kind == noteOn:
		p.stop(c.released[k], e.tick) // the string is struck anew
		delete(c.released, k)
		push(&c.pressed, k, len(p.strokes))
		p.strokes = append(p.strokes, stroke{e, -1, c.program})
	case e.kind == noteOff:
		if held := c.pressed[k]; len(held) > 0 {
			c.pressed[k] = held[1:]
			p.release(c, k, held[:1], e.tick)
		}
	case e.a == damperPedal && e.b >= 64:
		c.pedal = e.channel != percussionLine
	case e.a == damperPedal, e.a == resetAll:
		c.pedal = false
		p.damp(c, e.tick)
	case e.a == allSoundOff, e.a >= allNotesOff: // the mode messages above it end notes too
		for k, held := range c.pressed {
			p.release(c, k, held, e.tick)
		}
		c.pressed = nil
		if e.a == allSoundOff {
			p.damp(c, e.tick)
		}
	}
}

func push(strokes *map[key][]int, k key, more ...int) {
	if *strokes == nil {
		*strokes = map[key][]int{}
	}
	(*strokes)[k] = append((*strokes)[k], more...)
}

func (p *player) release(c *channel, k key, strokes []int, tick int64) {
	if c.pedal {
		push(&c.released, k, strokes...)
	} else {
		p.stop(strokes, tick)
	}
}

func (p *player) damp(c *channel, tick int64) {
	for _, strokes := range c.released {
		p.stop(strokes, tick)
	}
	c.released = nil
}

func (p *player) stop(strokes []int, tick int64) {
	for _, i := range strokes {
		p.strokes[i].end = tick
	}
}
