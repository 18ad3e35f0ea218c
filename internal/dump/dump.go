// Package dump writes a model and its record as the files of an analysis folder,
// and reads them back to the same float32 values. docs/output.md describes them.
package dump

import (
	"math"
	"slices"
)

// The files of an analysis folder.
const (
	RunFile         = "run.json"
	TemplatesFile   = "templates.csv"
	ActivationsFile = "activations.csv"
	gainsFile       = "gains.csv"
	stereoFile      = "stereo.csv"
	lossFile        = "loss.csv"
	notesFile       = "notes.csv"
	droppedFile     = "dropped-notes.csv"
	beatsFile       = "beats.csv"
	midiFile        = "notes.mid"
)

// MakesStems reports whether the stems depend on a file of an analysis folder.
func MakesStems(name string) bool {
	return !slices.Contains([]string{lossFile, notesFile, droppedFile, beatsFile, midiFile}, name)
}

// The names of the tables' columns.
const (
	frequencyLabel = "hz"
	timeLabel      = "seconds"
	componentLabel = "component" // with its number
)

// Round returns x in whole steps, of which there are so many to 1.
func Round(x, steps float64) float64 { return math.Round(x*steps) / steps }
