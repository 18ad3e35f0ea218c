package main

import (
	"io"
	"math/bits"
	"slices"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/namer"
	"separate/sound"
	"separate/stft"
)

// clipFrames is the length of what the namer learns from: 10.4 s.
const clipFrames = 448

// judgedEvery is the step between the frames whose truth is written.
const judgedEvery = 3

var window = stft.Default(renderRate)

// writeClips writes clips for the namer, from the given seed on, until w fails. Each is float32:
// the set of classes of each of namer.Classes stems (0 for none), the features, and each
// stem's part of the mix's power in each cell of the judged frames.
func writeClips(w io.Writer, l *library, seed int) error {
	for i := 0; ; i++ {
		s := newStudio(newDice(seed, i), l, (clipFrames-1)*window.Hop, 2-i%5%2)
		tracks, err := s.recordSong(s.thin(l, s.arrange(l)), 4)
		if err != nil {
			return err
		}
		if len(tracks) == 0 {
			continue
		}
		sets, stems := byClass(tracks)
		clip, err := describeClip(s.master(stems), stems)
		if err != nil {
			return err
		}
		for _, values := range append([][]float32{sets}, clip...) {
			if _, err := w.Write(bytesOf(values)); err != nil {
				return err
			}
		}
	}
}

// soloists are the instruments whose families are hardest to tell. The product asks the namer about each of them alone.
var soloists = []string{
	"played/strings", "played/strings", "played/strings", "solos/strings", "solos/strings", "played/woodwind", "played/woodwind",
	"played/brass", "played/guitar", "played/guitar", "frets/guitar", "solos/guitar", "played/keys", "played/bass", "played/bass", "solos/bass",
}

// thin leaves out some parts at times, since solos and duos must be named too, and adds noise.
func (s *studio) thin(l *library, takes []take) []take {
	switch draw := s.Float64(); {
	case draw < 0.03:
		takes = slices.DeleteFunc(takes, func(t take) bool { return t.role != "drum" })
	case draw < 0.07 && plays(takes, "voice"):
		takes = slices.DeleteFunc(takes, func(t take) bool { return t.role != "voice" })
	case draw < 0.2:
		takes = nil
		for range pick(s.dice, 1, 1, 1, 2, 2, 3) {
			if parts := l.parts[pick(s.dice, soloists...)]; parts != nil {
				takes = append(takes, take{pick(s.dice, parts...), s.cue(-3, 3)})
			}
		}
	case draw < 0.31:
		s.Shuffle(len(takes), func(i, j int) { takes[i], takes[j] = takes[j], takes[i] })
		takes = takes[:1+s.IntN(len(takes))]
	}
	if draw := s.Float64(); draw < 0.035 {
		if draw < 0.006 {
			takes = nil
		}
		takes = append(takes, take{pick(s.dice, l.parts["noise/noise"]...), s.cue(-1, 1)})
	}
	return takes
}

// byClass adds up the tracks that may hold the same class, and returns the classes of each sum.
func byClass(tracks []*track) (sets []float32, stems []*sound.Buffer) {
	sets = make([]float32, namer.Classes)
	slices.SortStableFunc(tracks, func(a, b *track) int { return size(b.classes) - size(a.classes) })
	for _, t := range tracks {
		if i := slices.IndexFunc(sets, func(set float32) bool { return namer.Set(set)&t.classes != 0 }); i >= 0 {
			kernel.Add(stems[i].Samples, stems[i].Samples, t.Samples)
		} else {
			sets[len(stems)], stems = float32(t.classes), append(stems, t.Buffer)
		}
	}
	return sets, stems
}

func size(s namer.Set) int { return bits.OnesCount32(uint32(s)) }

// describeClip returns a mix's features frame by frame, and each stem's part of its power.
func describeClip(mix *sound.Buffer, stems []*sound.Buffer) (clip [][]float32, _ error) {
	spec, specs, err := spectrogramsOf(mix, stems)
	if err != nil {
		return nil, err
	}
	x, err := cells.Read(spec, cells.Whole(spec))
	if err != nil {
		return nil, err
	}
	var judged []int
	for t := range x.Frames {
		clip = append(clip, x.Frame(t))
		if t%judgedEvery == 0 {
			judged = append(judged, t)
		}
	}
	powers, err := powersOf(spec, specs, judged)
	for _, power := range powers {
		clip = append(clip, power.Data)
	}
	return clip, err
}
