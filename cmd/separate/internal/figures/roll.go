package figures

import (
	"fmt"
	"math"
	"slices"

	"separate/cmd/separate/internal/plot"
	"separate/internal/describe"
	"separate/internal/pitch"
	"separate/nmf"
	"separate/score"
)

// A stroke is a note in the colour of its stem.
type stroke struct {
	score.Note
	ramp *plot.Ramp
}

// drumRows are those of the roll of the drums, from the bottom.
var drumRows = []describe.Sound{describe.Kick, describe.Snare, describe.Cymbals}

// DrumRow returns the row of a General MIDI drum.
func DrumRow(key int) int { return slices.Index(drumRows, describe.DrumOf(key)) }

// pianoRoll shows the model's notes, with the drums apart.
func (o *Overview) pianoRoll() *plot.Figure {
	pitched, drums := o.strokes()
	f := &plot.Figure{
		Title: "Piano roll", Keys: o.keys(), Height: 220,
		Subtitle: fmt.Sprintf("%s and %s, as in notes.csv. The louder a note, the deeper its colour.", Count(len(pitched), "note"), Count(len(drums), "drum stroke")),
	}
	if o.Signature != "" {
		f.Title += ": " + o.Signature
	}
	add := func(strokes []stroke, low, high, height int, axis plot.Axis, black func(row int) bool) {
		levels, ramps := o.roll(strokes, low, high, black)
		f.Charts = append(f.Charts, []*plot.Chart{{X: TimeAxis(o.Time, 14), Y: axis, Layers: []plot.Layer{plot.Heat{
			Data: levels, X: o.Time, Y: plot.Span{Min: float64(low) - 0.5, Max: float64(high) + 0.5}, Levels: plot.Span{Max: 1},
			RampAt: func(row, col int) *plot.Ramp { return ramps[col*levels.Rows+row] },
		}}}})
		f.Heights, f.Height = append(f.Heights, float64(height)), f.Height+height
	}
	if len(pitched) > 0 {
		byPitch := func(a, b stroke) int { return a.Pitch - b.Pitch }
		low, high := slices.MinFunc(pitched, byPitch).Pitch-2, slices.MaxFunc(pitched, byPitch).Pitch+2
		add(pitched, low, high, min(max(17*(high-low), 460), 1100), plot.Axis{Label: "Note", Ticks: keyTicks(low, high, pitched)}, isBlack)
	}
	if len(drums) > 0 {
		axis := plot.Axis{Label: "Drum"}
		for row, drum := range drumRows {
			axis.Ticks = append(axis.Ticks, plot.Tick{Value: float64(row), Label: string(drum)})
		}
		add(drums, 0, len(drumRows)-1, 170, axis, func(row int) bool { return row == 1 })
	}
	if f.Charts == nil {
		return nil
	}
	return f
}

// strokes returns the notes, and the drums with their rows in place of their keys.
func (o *Overview) strokes() (pitched, drums []stroke) {
	for stem, part := range o.Notes.Parts {
		ramp := o.Stems[stem].ramp
		for _, n := range part.Notes {
			if !n.Drum {
				pitched = append(pitched, stroke{n, ramp})
				continue
			}
			n.Pitch = DrumRow(n.Pitch)
			drums = append(drums, stroke{n, ramp})
		}
	}
	return pitched, drums
}

// roll returns the level of each row from low to high over time, and the ramp of each cell.
// Where notes meet, the louder shows. Black rows are a little darker, as on a keyboard.
func (o *Overview) roll(strokes []stroke, low, high int, black func(row int) bool) (*nmf.Matrix, []*plot.Ramp) {
	levels := nmf.NewMatrix(high-low+1, mostColumns)
	ramps, white, dark := make([]*plot.Ramp, len(levels.Data)), plot.Tint(plot.Gray), new(plot.Ramp)
	for i := range dark {
		dark[i] = plot.Blend(white[0], plot.Gray, 0.1)
	}
	for i := range ramps {
		if ramps[i] = white; black(low + i%levels.Rows) {
			ramps[i] = dark
		}
	}
	column := func(seconds float64) int {
		return min(max(int(math.Round(seconds/(o.Time.Max-o.Time.Min)*mostColumns)), 0), mostColumns-1)
	}
	for _, bar := range o.barLines() {
		const level = 0.28 // under that of any note
		for row := range levels.Rows {
			cell := column(bar)*levels.Rows + row
			levels.Data[cell], ramps[cell] = level, white
		}
	}
	for _, s := range strokes {
		from, level := column(s.Start), 0.3+0.6*float32(s.Velocity)/127
		to := max(column(s.End)-3, from+1) // the gap parts it from the next
		for cell := from*levels.Rows + s.Pitch - low; cell < to*levels.Rows; cell += levels.Rows {
			if level > levels.Data[cell] {
				levels.Data[cell], ramps[cell] = level, s.ramp
			}
		}
	}
	return levels, ramps
}

// barLines returns the times at which bars begin: of every bar, or of so few that the lines stay apart.
func (o *Overview) barLines() (times []float64) {
	const most = mostColumns / 10
	bars := slices.DeleteFunc(slices.Clone(o.Notes.Beats), func(b score.Beat) bool { return b.Number != 1 })
	every := 1
	for len(bars) > most*every {
		every *= 2
	}
	for run := range slices.Chunk(bars, every) {
		times = append(times, run[0].Seconds)
	}
	return times
}

func isBlack(key int) bool { return slices.Contains([]int{1, 3, 6, 8, 10}, key%12) }

// keyTicks names each C, and then the notes that are played.
func keyTicks(low, high int, pitched []stroke) (ticks []plot.Tick) {
	var keys []int
	for key := low / 12 * 12; key <= high; key += 12 {
		keys = append(keys, key)
	}
	for _, s := range pitched {
		if !slices.Contains(keys, s.Pitch) {
			keys = append(keys, s.Pitch)
		}
	}
	for _, key := range keys {
		ticks = append(ticks, plot.Tick{Value: float64(key), Label: pitch.Name(float64(key))})
	}
	return ticks
}
