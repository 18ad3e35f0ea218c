package score

import (
	"cmp"
	"io"
	"math"
	"slices"

	"gitlab.com/gomidi/midi/v2"
	gosmf "gitlab.com/gomidi/midi/v2/smf"
)

// WriteMIDI writes the score as a Standard MIDI File with a track for each part, on the part's
// General MIDI program, from 0. Drums are on channel 10. The tempo is a steady 120, so the notes
// keep their times, and bars mean nothing. Notes before the time 0 are cut off there.
func (s *Score) WriteMIDI(w io.Writer, programs []int) error {
	const ticksPerBeat, ticksPerSecond, drums, usualVelocity = 960, 1920, 9, 80
	file, tempo := gosmf.NewSMF1(), gosmf.Track{}
	file.TimeFormat = gosmf.MetricTicks(ticksPerBeat)
	tempo.Add(0, gosmf.MetaTempo(120))
	tracks := []gosmf.Track{tempo}
	for i, p := range s.Parts {
		type event struct {
			tick, on int
			message  midi.Message
		}
		var events []event
		own := uint8(i % 15)
		if own >= drums {
			own++
		}
		for _, n := range p.Notes {
			channel, from, to := own, max(0, int(math.Round(n.Start*ticksPerSecond))), int(math.Round(n.End*ticksPerSecond))
			if n.Drum {
				channel = drums
			}
			if to > 0 {
				events = append(events, event{from, 1, midi.NoteOn(channel, uint8(n.Pitch), uint8(cmp.Or(n.Velocity, usualVelocity)))},
					event{max(to, from+1), 0, midi.NoteOff(channel, uint8(n.Pitch))})
			}
		}
		slices.SortStableFunc(events, func(a, b event) int { return cmp.Or(a.tick-b.tick, a.on-b.on) })
		var track gosmf.Track
		track.Add(0, gosmf.MetaTrackSequenceName(p.Name), midi.ProgramChange(own, uint8(programs[i])))
		now := 0
		for _, e := range events {
			track.Add(uint32(e.tick-now), e.message)
			now = e.tick
		}
		tracks = append(tracks, track)
	}
	for _, track := range tracks {
		track.Close(0)
		if err := file.Add(track); err != nil {
			return err
		}
	}
	_, err := file.WriteTo(w)
	return err
}
