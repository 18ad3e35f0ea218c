package score

import (
	"cmp"
	"math"
	"slices"
)

// The meta events of the signatures.
const (
	timeSignature = 0x58
	keySignature  = 0x59
)

// A signature is a change of the metre or of the key in a MIDI file.
type signature struct {
	tick  int64
	metre Metre
	key   Key
}

// noteSignature keeps a meta event if it is a valid signature.
func (f *smf) noteSignature(tick int64, kind byte, body []byte) {
	s := signature{tick: tick}
	switch {
	case len(body) < 2:
	case kind == timeSignature:
		s.metre = Metre{int(body[0]), 1 << body[1]}
	case kind == keySignature && body[1] <= 1:
		s.key = Key{int(int8(body[0])), []Mode{Major, Minor}[body[1]]}
	}
	if s.metre.Check() == nil || s.key.String() != "" {
		f.signatures = append(f.signatures, s)
	}
}

// key returns the key that the file begins in. Later tracks may be written for transposing instruments.
func (f *smf) key(start int64) (key Key) {
	at := int64(-1)
	for _, s := range f.signatures {
		if s.key.Mode != "" && (at < 0 || s.tick > at && s.tick <= start) {
			key, at = s.key, s.tick
		}
	}
	return key
}

// beats returns the beats up to the end of the last stroke. There are none if the notes do not
// keep to them, as in a performance that was recorded without a click.
func (f *smf) beats(strokes []stroke, c clock) (beats []Beat) {
	if f.division&0x8000 != 0 || !f.keepsTime(strokes) {
		return nil
	}
	end := slices.MaxFunc(strokes, func(a, b stroke) int { return cmp.Compare(a.end, b.end) }).end
	changes := slices.DeleteFunc(slices.Clone(f.signatures), func(s signature) bool { return s.metre.Count == 0 })
	slices.SortStableFunc(changes, func(a, b signature) int { return cmp.Compare(a.tick, b.tick) })
	metre, number := Metre{4, 4}, 0 // until the file says otherwise
	for tick := 0.0; tick <= float64(end); tick += metre.quarters() * float64(f.division) {
		for ; len(changes) > 0 && float64(changes[0].tick) <= tick; changes = changes[1:] {
			metre, number, tick = changes[0].metre, 0, float64(changes[0].tick)
		}
		if len(beats) == MaxNotes {
			return nil
		}
		beats = append(beats, Beat{c.seconds(int64(tick)), number%metre.Beats() + 1, metre})
		number++
	}
	return beats
}

// keepsTime reports whether far more strokes start near a sixteenth note or a triplet than chance would have it.
func (f *smf) keepsTime(strokes []stroke) bool {
	const near, most = 0.04, 0.7 // quarter notes, and a share of the strokes; by chance it is 0.48
	kept := 0
	for _, s := range strokes {
		at := float64(s.on.tick) / float64(f.division)
		if min(math.Abs(math.Remainder(at, 1.0/4)), math.Abs(math.Remainder(at, 1.0/3))) < near {
			kept++
		}
	}
	return float64(kept) > most*float64(len(strokes))
}
