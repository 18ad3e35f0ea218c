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
	drum    bool
	doubled bool // another stroke of its key starts with it and has the note-off
}

// A keyboard is the state of the keys and the pedal of one instrument on one
// channel. Tracks may share it: the pedal is often in only one of a piano's two.
type keyboard struct {
	pedal    bool
	pressed  map[key][]int // strokes whose key is down, oldest first
	stuck    map[key][]int // the stroke whose note-off is missing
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
	sounds, families, unmatched := f.newSounds(), f.families(), f.unmatched()
	keyboards := map[[3]byte]*keyboard{}
	for i, e := range f.events {
		sounds.handle(e)
		id := [3]byte{e.port, e.channel, families[e.voice()]}
		if keyboards[id] == nil {
			keyboards[id] = new(keyboard)
		}
		switch e.kind {
		case noteOn:
			p.strike(keyboards[id], stroke{on: e, end: -1, program: sounds.program(e), drum: sounds.drum(e)}, unmatched[i])
		case noteOff:
			p.lift(keyboards[id], e)
		case controlChange:
			p.control(keyboards[id], e, sounds.drum(e))
		}
	}
	for i, s := range p.strokes {
		if s.end < 0 {
			p.strokes[i].end = f.tracks[s.on.track].end
		}
	}
	return slices.DeleteFunc(p.strokes, func(s stroke) bool { return s.doubled })
}

// unmatched marks the note-ons that have no note-off. Each would else take that
// of the next note of its key, and so stretch all the later ones.
func (f *smf) unmatched() []bool {
	marks, open := make([]bool, len(f.events)), map[event][]int{}
	for i, e := range f.events {
		k := e.voice()
		switch k.a = e.a; {
		case e.kind == noteOn:
			marks[i], open[k] = true, append(open[k], i)
		case e.kind == noteOff && len(open[k]) > 0:
			last := len(open[k]) - 1
			marks[open[k][last]], open[k] = false, open[k][:last]
		}
	}
	return marks
}

type player struct{ strokes []stroke }

func (p *player) strike(c *keyboard, s stroke, unmatched bool) {
	k := key{s.on.track, s.on.a}
	for _, i := range c.stuck[k] {
		p.strokes[i].doubled = p.strokes[i].on.tick == s.on.tick
	}
	p.stop(slices.Concat(c.released[k], c.stuck[k]), s.on.tick) // the string is struck anew
	delete(c.released, k)
	delete(c.stuck, k)
	if unmatched {
		push(&c.stuck, k, len(p.strokes))
	} else {
		push(&c.pressed, k, len(p.strokes))
	}
	p.strokes = append(p.strokes, s)
}

func (p *player) lift(c *keyboard, e event) {
	if k := (key{e.track, e.a}); len(c.pressed[k]) > 0 {
		p.release(c, k, c.pressed[k][:1], e.tick)
		c.pressed[k] = c.pressed[k][1:]
	}
}

func (p *player) control(c *keyboard, e event, drum bool) {
	switch {
	case e.a == damperPedal && e.b >= 64:
		c.pedal = !drum
	case e.a == damperPedal, e.a == resetAll:
		c.pedal = false
		p.damp(c, e.tick)
	case e.a == allSoundOff, e.a >= allNotesOff: // the mode messages above it end notes too
		for _, down := range []map[key][]int{c.pressed, c.stuck} {
			for k, held := range down {
				p.release(c, k, held, e.tick)
			}
		}
		c.pressed, c.stuck = nil, nil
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

func (p *player) release(c *keyboard, k key, strokes []int, tick int64) {
	if c.pedal {
		push(&c.released, k, strokes...)
	} else {
		p.stop(strokes, tick)
	}
}

func (p *player) damp(c *keyboard, tick int64) {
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
