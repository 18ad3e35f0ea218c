package figures

import (
	"fmt"
	"math"
	"slices"

	"separate/cmd/separate/internal/plot"
	"separate/internal/pitch"
	"separate/nmf"
)

// rollRange is the depth in dB of the piano roll.
const rollRange = 30

// pianoRoll shows the activations of the pitched components at their notes.
func (o *Overview) pianoRoll() *plot.Figure {
	pitched := slices.DeleteFunc(slices.Clone(o.Components), func(c Component) bool { return !c.Pitched })
	if len(pitched) == 0 {
		return nil
	}
	low, high := math.MaxInt, math.MinInt
	for _, c := range pitched {
		low, high = min(low, c.key()-2), max(high, c.key()+2)
	}
	levels, ramps := o.roll(pitched, low, high)
	keys := plot.Span{Min: float64(low) - 0.5, Max: float64(high) + 0.5}
	f := plot.Single("Piano roll", &plot.Chart{
		X: o.timeAxis(14),
		Y: plot.Axis{Label: "Note", Ticks: keyTicks(low, high, pitched)},
		Layers: []plot.Layer{plot.Heat{Data: levels, X: o.edges, Y: keys, Decibels: 20, Levels: plot.Span{Min: -rollRange},
			Ramp: plot.Tint(plot.Gray), Bar: "Level (dB below the stem's loudest note)",
			RampAt: func(row, col int) *plot.Ramp { return ramps[col*levels.Rows+row] }}},
	})
	f.Subtitle = fmt.Sprintf("Pitched components (%d of %d) at the notes of their templates. Where several share a note, the loudest shows.", len(pitched), len(o.Components))
	f.Keys, f.Height = o.keys(), 220+min(max(17*levels.Rows, 460), 1100)
	return f
}

// key returns the nearest MIDI note of a pitched component.
func (c Component) key() int { return int(math.Round(c.Pitch)) }

// roll returns the level of each key from low to high over time, and the ramp of each cell.
func (o *Overview) roll(pitched []Component, low, high int) (*nmf.Matrix, []*plot.Ramp) {
	loudest := map[int]float32{} // by stem
	for _, c := range pitched {
		loudest[c.Stem] = max(loudest[c.Stem], c.loudness)
	}
	levels := nmf.NewMatrix(high-low+1, len(pitched[0].Activation))
	ramps := make([]*plot.Ramp, len(levels.Data))
	white, black := keyRamp(plot.Tint(plot.Gray), 0), keyRamp(plot.Tint(plot.Gray), 1)
	for i := range ramps {
		ramps[i] = white
		if isBlack(low + i%levels.Rows) {
			ramps[i] = black
		}
	}
	for _, c := range pitched {
		ramp := keyRamp(c.ramp, c.key())
		for j, h := range c.Activation {
			cell := j*levels.Rows + c.key() - low
			if level := h * c.loudness / loudest[c.Stem]; level > levels.Data[cell] {
				levels.Data[cell], ramps[cell] = level, ramp
			}
		}
	}
	return levels, ramps
}

func isBlack(key int) bool { return slices.Contains([]int{1, 3, 6, 8, 10}, key%12) }

// keyRamp returns a ramp that is a little darker on a black key, so that the roll shows a keyboard.
func keyRamp(r *plot.Ramp, key int) *plot.Ramp {
	shaded := *r
	for i := 0; isBlack(key) && i < len(shaded); i++ {
		shaded[i] = plot.Blend(r[i], plot.Gray, 0.08)
	}
	return &shaded
}

// keyTicks names each C, and then the notes that are played.
func keyTicks(low, high int, pitched []Component) (ticks []plot.Tick) {
	add := func(key int) { ticks = append(ticks, plot.Tick{Value: float64(key), Label: pitch.Name(float64(key))}) }
	for key := low / 12 * 12; key <= high; key += 12 {
		add(key)
	}
	for _, c := range pitched {
		add(c.key())
	}
	return ticks
}
