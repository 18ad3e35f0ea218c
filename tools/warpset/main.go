// Warpset copies a set of recordings and spoils the timing of each score, to
// measure what alignment costs.
//
//	go run ./tools/warpset [-warp 0.25] [-shift 2] [-seed 1] SET COPY
//
// An item is a folder SET/FAMILY/ITEM with a score.mid. Its other files are
// linked, not copied. The score's tempo changes at random every one to four
// seconds, and the score starts late.
package main

import (
	"cmp"
	"errors"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gitlab.com/gomidi/midi/v2"
	"gitlab.com/gomidi/midi/v2/smf"
	"gonum.org/v1/gonum/interp"

	"separate/score"
)

func main() {
	warp := flag.Float64("warp", 0.25, "the most by which a stretch of time grows or shrinks, as a share")
	shift := flag.Float64("shift", 2, "the most by which the score starts late, in seconds")
	seed := flag.Uint64("seed", 1, "of the random numbers")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 2 || !(0 <= *warp && *warp < 1 && *shift >= 0) {
		log.Fatal("usage: warpset [-warp 0..1] [-shift SECONDS] [-seed N] SET COPY")
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	err := copySet(flag.Arg(0), flag.Arg(1), func(s *score.Score) (*score.Score, error) {
		return warped(s, *warp, *shift, random)
	})
	if err != nil {
		log.Fatal(err)
	}
}

func copySet(from, to string, change func(*score.Score) (*score.Score, error)) error {
	paths, _ := filepath.Glob(filepath.Join(from, "*", "*", "score.mid"))
	if len(paths) == 0 {
		return errors.New(from + " has no FAMILY/ITEM/score.mid")
	}
	for _, path := range paths {
		item := filepath.Dir(path)
		target := filepath.Join(to, filepath.Base(filepath.Dir(item)), filepath.Base(item))
		s, err := score.ReadFile(path)
		if err == nil {
			s, err = change(s)
		}
		if err == nil {
			err = linkItem(item, target)
		}
		if err == nil {
			err = midiOf(s).WriteFile(filepath.Join(target, "score.mid"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// linkItem makes the folder to, which must be new, with links to all but the score.
func linkItem(from, to string) error {
	from, err := filepath.Abs(from)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(to), 0o755), os.Mkdir(to, 0o755)); err != nil {
		return err
	}
	for _, e := range entries {
		if e.Name() != "score.mid" {
			err = cmp.Or(err, os.Symlink(filepath.Join(from, e.Name()), filepath.Join(to, e.Name())))
		}
	}
	return err
}

func warped(s *score.Score, warp, shift float64, random *rand.Rand) (*score.Score, error) {
	_, end := s.Span()
	xs, ys := []float64{0}, []float64{shift * random.Float64()}
	for i := 0; xs[i] <= end; i++ {
		length := 1 + 3*random.Float64()
		xs, ys = append(xs, xs[i]+length), append(ys, ys[i]+length*(1+warp*(2*random.Float64()-1)))
	}
	var line interp.PiecewiseLinear
	if err := line.Fit(xs, ys); err != nil {
		return nil, err
	}
	return s.Map(func(n score.Note) score.Note {
		n.Start, n.End = line.Predict(n.Start), line.Predict(n.End)
		return n
	}), nil
}

// midiOf returns a track for each part, with a tick of a millisecond.
func midiOf(s *score.Score) *smf.SMF {
	type timed struct {
		tick    uint32
		message midi.Message
	}
	file := smf.NewSMF1()
	file.TimeFormat = smf.MetricTicks(500)
	for _, part := range s.Parts {
		var events []timed
		for _, n := range part.Notes {
			var channel uint8
			if n.Drum {
				channel = 9
			}
			events = append(events,
				timed{uint32(1000 * n.Start), midi.NoteOn(channel, uint8(n.Pitch), 80)},
				timed{uint32(1000 * n.End), midi.NoteOff(channel, uint8(n.Pitch))})
		}
		slices.SortStableFunc(events, func(a, b timed) int { return cmp.Compare(a.tick, b.tick) })
		var track smf.Track
		track.Add(0, smf.MetaTrackSequenceName(part.Name))
		var now uint32
		for _, e := range events {
			track.Add(e.tick-now, e.message)
			now = e.tick
		}
		track.Close(0)
		file.Tracks = append(file.Tracks, track)
	}
	return file
}
