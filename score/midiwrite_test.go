package score_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gitlab.com/gomidi/midi/v2/smf"
	"pgregory.net/rapid"

	"separate/score"
)

// exported returns a score's MIDI file as another library reads it, and as ours does.
func exported(t rapid.TB, s *score.Score) (*smf.SMF, *score.Score) {
	var data bytes.Buffer
	writeErr := s.WriteMIDI(&data)
	reference, referenceErr := smf.ReadFrom(bytes.NewReader(data.Bytes()))
	again, err := score.Read(&data)
	if err := cmp.Or(writeErr, referenceErr, err); err != nil {
		t.Fatal(err)
	}
	return reference, again
}

// strokes returns the tick of each note of a track.
func strokes(track smf.Track) (ticks []int64) {
	var now int64
	for _, e := range track {
		now += int64(e.Delta)
		if e.Message.GetNoteStart(nil, nil, nil) {
			ticks = append(ticks, now)
		}
	}
	return ticks
}

func TestWrittenMIDIFollowsThePlaying(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		metre := rapid.SampledFrom([]score.Metre{{4, 4}, {3, 4}, {6, 8}, {2, 2}, {7, 8}}).Draw(t, "metre")
		s := &score.Score{Parts: []score.Part{{Name: "on"}, {Name: "off"}}}
		at, upbeat := rapid.Float64Range(0, 9).Draw(t, "start"), rapid.IntRange(0, 3).Draw(t, "upbeat")
		for i, length := range rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(0.3, 0.9), rapid.Just(0.5), rapid.Just(20.0)), 4, 30).Draw(t, "beats") {
			s.Beats = append(s.Beats, score.Beat{Seconds: at, Number: (i+upbeat)%metre.Beats() + 1, Metre: metre})
			s.Parts[0].Notes = append(s.Parts[0].Notes, score.Note{Start: at, End: at + 0.2, Pitch: 60})
			stray := at + length*rapid.Float64Range(0, 1).Draw(t, "stray")
			s.Parts[1].Notes = append(s.Parts[1].Notes, score.Note{Start: stray, End: stray + 0.3, Pitch: 40 + i})
			at += length
		}
		file, _ := exported(t, s)
		for p, part := range s.Parts {
			for i, tick := range strokes(file.Tracks[p+1]) {
				if got := float64(file.TimeAt(tick)) / 1e6; math.Abs(got-part.Notes[i].Start) > 0.071 {
					t.Fatalf("the note at %v s is at %v s", part.Notes[i].Start, got)
				}
			}
		}
		// Count the bars as a score editor does.
		var bars []int64
		var now, length int64
		last := slices.Max(strokes(file.Tracks[1]))
		for _, e := range file.Tracks[0] {
			now += int64(e.Delta)
			var count, unit uint8
			if e.Message.GetMetaMeter(&count, &unit) {
				for len(bars) > 0 && bars[len(bars)-1]+length < now {
					bars = append(bars, bars[len(bars)-1]+length)
				}
				bars, length = append(bars, now), 4*960*int64(count)/int64(unit)
			}
		}
		for bars[len(bars)-1] < last {
			bars = append(bars, bars[len(bars)-1]+length)
		}
		for i, tick := range strokes(file.Tracks[1]) {
			if first := s.Beats[i].Number == 1; tick > 0 && slices.Contains(bars, tick) != first {
				t.Fatalf("beat %+v is at tick %d, and the bars at %v", s.Beats[i], tick, bars)
			}
		}
	})
}

func TestSteadyPlayingIsWrittenOnTheGridAtOneTempo(t *testing.T) {
	const beat = 60.0 / 108
	s := &score.Score{Parts: []score.Part{{Name: "horn", Program: 61}}, Key: score.Key{Sharps: -3, Mode: score.Minor}}
	for i := range 12 {
		s.Beats = append(s.Beats, score.Beat{Seconds: beat*float64(i) + 0.008*float64(i%2), Number: i%3 + 1, Metre: score.Metre{Count: 3, Unit: 4}})
	}
	for i, at := range []float64{0, 1, 1.5, 2.25, 3, 3 + 1.0/3, 3 + 2.0/3, 4, 9} {
		start := beat*at + 0.012*float64(i%2)
		s.Parts[0].Notes = append(s.Parts[0].Notes, score.Note{Start: start, End: start + 0.15, Pitch: 60 + i})
	}
	file, again := exported(t, s)
	if got := strokes(file.Tracks[1]); !slices.Equal(got, []int64{0, 960, 1440, 2160, 2880, 3200, 3520, 3840, 8640}) {
		t.Errorf("the notes are at %v", got)
	}
	var key smf.Key
	for _, e := range file.Tracks[0] {
		e.Message.GetMetaKey(&key)
	}
	if tempos := file.TempoChanges(); len(tempos) != 1 || math.Abs(tempos[0].BPM-108) > 0.3 || key.String() != "CMin" {
		t.Errorf("the tempos are %v, in %v", tempos, key)
	}
	if again.Key != s.Key || again.Parts[0].Program != 61 || score.MetreOf(again.Beats).String() != "3/4" || math.Round(score.Tempo(again.Beats)) != 108 {
		t.Errorf("it reads back as %+v", again)
	}
}

func TestPedalledNotesMakeWayButForTheBassAndTheTune(t *testing.T) {
	s := &score.Score{Parts: []score.Part{{Name: "piano"}}}
	for i, keys := range [][]int{{36, 79}, {55}, {60}, {64}} {
		s.Beats = append(s.Beats, score.Beat{Seconds: float64(i), Number: i + 1, Metre: score.Metre{Count: 4, Unit: 4}})
		for _, key := range keys {
			s.Parts[0].Notes = append(s.Parts[0].Notes, score.Note{Start: float64(i), End: 3.9, Pitch: key})
		}
	}
	if _, again := exported(t, s); describe(again) != "piano: 36@0-4 79@0-4 55@1-2 60@2-3 64@3-4" {
		t.Errorf("it is written as %s", describe(again))
	}
}

func TestEveryPitchedPartHasAChannelWhileThereAreAny(t *testing.T) {
	s := &score.Score{}
	for i := range 31 { // fifteen of drums, and one more of the others than there are channels
		s.Parts = append(s.Parts, score.Part{Name: fmt.Sprint(i), Program: min(i, 28) + 1, Notes: []score.Note{{End: 1, Pitch: 40, Drum: i%2 == 1}}})
	}
	file, _ := exported(t, s)
	var channels []uint8
	for i, track := range file.Tracks[1:] {
		var channel uint8
		for _, e := range track {
			e.Message.GetNoteStart(&channel, nil, nil)
		}
		if i%2 == 0 {
			channels = append(channels, channel)
		} else if channel != 9 {
			t.Errorf("drums are on channel %d", channel+1)
		}
	}
	if !slices.Equal(channels, []uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 15}) {
		t.Errorf("the channels are %v", channels)
	}
}

func TestSignaturesAreRead(t *testing.T) {
	const (
		threeFour, oneFour, sixEight = "\xff\x58\x04\x03\x02\x18\x08", "\xff\x58\x04\x01\x02\x18\x08", "\xff\x58\x04\x06\x03\x24\x08"
		gMinor, twelve               = "\x00\xff\x59\x02\xfe\x01", "\x00\x0c"
		fourBeats                    = "\x00\x90\x3c\x50\x30\x80\x3c\x00"
	)
	for want, data := range map[string]string{
		" 1@0 2@0.5 3@1 4@1.5 1@2":        file(1, twelve, fourBeats),
		"G minor 1@0 1@0.5 2@1 3@1.5 1@2": file(1, twelve, gMinor+"\x00"+oneFour+"\x0c"+threeFour, fourBeats),
		" 1@0 2@0.75 1@1.5":               file(1, twelve, "\x00"+sixEight+"\x00\xff\x59\x02\x20\x00\x00\xff\x58\x04\x00\xff\x00\x00", fourBeats),
		"G minor":                         file(1, twelve, gMinor+"\x00"+threeFour, "\x01"+fourBeats[1:]), // played without a click
	} {
		s, err := score.Read(strings.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		got := s.Key.String()
		for _, b := range s.Beats {
			got += fmt.Sprintf(" %d@%.4g", b.Number, b.Seconds)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestKeysAndMetresByName(t *testing.T) {
	for want, key := range map[string]score.Key{
		"G major": score.KeyOn(67, score.Major), "F# minor": score.KeyOn(6, score.Minor), "Bb minor": score.KeyOn(10, score.Minor),
		"Eb major": score.KeyOn(4, score.Major).Transposed(-1), "B minor": score.KeyOn(9, score.Minor).Transposed(2), "": {},
	} {
		if parsed, err := score.ParseKey(want); key.String() != want || parsed != key || err != nil {
			t.Errorf("%+v is %q, and %q reads as %+v, %v", key, key, want, parsed, err)
		}
	}
	for text, beats := range map[string]int{"3/4": 3, "12/8": 4, "7/8": 7, "3": 0, "4/3": 0, "0/4": 0, "3/-4": 0, "a/b": 0} {
		if metre, err := score.ParseMetre(text); metre.Beats() != beats || (err == nil) != (beats > 0) {
			t.Errorf("%q reads as %v, %v", text, metre, err)
		}
	}
}
