package main

import (
	"slices"

	"separate/internal/namer"
	"separate/sound"
)

// A cast is the true stems of a mix, each some takes.
type cast struct {
	stems [][]take
	// single says that each stem is one instrument, so that their number can be heard.
	single bool
}

// instrumentsOf puts the drums together, and the voices.
func instrumentsOf(takes []take) (instruments [][]take) {
	for _, t := range takes {
		i := slices.IndexFunc(instruments, func(other []take) bool { return other[0].role == t.role })
		if i >= 0 && (t.role == "drum" || t.role == "voice") {
			instruments[i] = append(instruments[i], t)
		} else {
			instruments = append(instruments, []take{t})
		}
	}
	return instruments
}

// cast chooses the stems: the pieces of a drum kit, the foremost instruments of a band against
// the others, or count instruments, as far as there are so many.
func (d dice) cast(takes []take, count int) cast {
	all := instrumentsOf(takes)
	d.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	find := func(role string) int { return slices.IndexFunc(all, func(i []take) bool { return i[0].role == role }) }
	whole := slices.ContainsFunc(takes, func(t take) bool { return t.kind == "backing" || t.kind == "other" })
	if kit := find("drum"); kit >= 0 && count <= len(all[kit]) && (count == 1 && kit == 0 || count > 1 && d.chance(0.14)) { // a kit alone counts as its pieces
		pieces := all[kit][:max(count, min(3, len(all[kit])))]
		return cast{slices.Collect(slices.Chunk(pieces, 1)), true}
	}
	lead := "voice"
	if find(lead) < 0 {
		lead = "line"
	}
	if slices.ContainsFunc(takes, func(t take) bool { return t.kind == "backing" }) {
		count = 2 // it may hold the drums and the bass
	}
	band := find("chords") >= 0 && find(lead) >= 0 && (find("drum") >= 0 || lead == "voice")
	if !band || count == 1 || !whole && (count > 4 || count >= len(all) || d.chance(0.3)) {
		return cast{all[:min(count, len(all))], !whole}
	}
	var stems [][]take
	for _, role := range []string{lead, "drum", "bass"}[:min(count-1, 3)] {
		if i := find(role); i >= 0 {
			stems, all = append(stems, all[i]), slices.Delete(all, i, i+1)
		}
	}
	return cast{append(stems, slices.Concat(all...)), false}
}

// castWithRest makes a few instruments stems of their own, and all the others one.
func (d dice) castWithRest(takes []take) cast {
	all := instrumentsOf(takes)
	d.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	own := min(pick(d, 1, 1, 1, 2), len(all)-1)
	return cast{stems: append(all[:own:own], slices.Concat(all[own:]...))}
}

// recordCast returns the stems, all about as loud, or errUnfit if one does not sound.
func (s *studio) recordCast(c cast) (stems []*sound.Buffer, _ error) {
	spreadDB := pick(s.dice, 1.5, 3, 3, 4.5)
	for _, takes := range c.stems {
		tracks, err := s.recordSong(takes, 3)
		if err != nil {
			return nil, err
		}
		if len(tracks) == 0 {
			return nil, errUnfit
		}
		var parts []*sound.Buffer
		for _, t := range tracks {
			parts = append(parts, t.Buffer)
		}
		stem, level := sum(parts), 0.05*s.gain(spreadDB)
		if len(tracks) == 1 && tracks[0].classes == 1<<namer.Cymbals {
			level /= 2
		}
		setLevel(stem.Samples, level)
		stems = append(stems, stem)
	}
	return stems, nil
}
