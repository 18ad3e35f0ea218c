// Package dump writes a model, and how it came about, as the files of an
// analysis folder, and reads them back to the same float32 values.
//
// The files count components from 1. docs/output.md describes them.
package dump

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"separate/internal/describe"
	"separate/stft"
)

// Format is the version of the stored files. It rises with any change after
// which an earlier release would make other stems of them.
const Format = 2

// FormatOf returns the earliest format that can hold a model, so that as many releases as possible open it.
func FormatOf(m Model) int {
	if m.Offset != nil {
		return 2
	}
	return 1
}

// The files of an analysis folder.
const (
	RunFile         = "run.json"
	TemplatesFile   = "templates.csv"
	ActivationsFile = "activations.csv"
	gainsFile       = "gains.csv"
	stereoFile      = "stereo.csv"
	lossFile        = "loss.csv"
	notesFile       = "notes.csv"
	midiFile        = "notes.mid"
)

// MakesStems reports whether the stems depend on a file of an analysis folder.
func MakesStems(name string) bool { return name != lossFile && name != notesFile && name != midiFile }

// The names of the tables' columns.
const (
	frequencyLabel = "hz"
	timeLabel      = "seconds"
	componentLabel = "component" // with its number
)

// A Run is the content of run.json.
type Run struct {
	Format     int         `json:"format"`
	Version    string      `json:"version"`
	Command    []string    `json:"command"`             // repeats the fit
	Directory  string      `json:"directory,omitempty"` // in which it was given, if it names guides or starts
	Input      Input       `json:"input"`
	Fit        Fit         `json:"fit"`
	Model      Model       `json:"model"`
	Output     Output      `json:"output"`
	Stems      []Stem      `json:"stems"`
	Components []Component `json:"components"`
	Warnings   []string    `json:"warnings,omitempty"`
}

// Input says which recording, and which part of it, was the mix.
type Input struct {
	Path     string `json:"path"` // absolute; "" for a pipe
	SHA256   string `json:"sha256"`
	Rate     int    `json:"rate"`
	Channels int    `json:"channels"`
	From     int64  `json:"from_sample"`
	Samples  int64  `json:"samples"`
}

// Start returns the time in the file at which the mix begins, in seconds.
func (in Input) Start() float64 { return float64(in.From) / float64(in.Rate) }

// Seconds returns the duration of the mix.
func (in Input) Seconds() float64 { return float64(in.Samples) / float64(in.Rate) }

// Fit holds the solver's settings, and how each stage ended.
type Fit struct {
	Divergence string  `json:"divergence"`
	Iterations int     `json:"iterations,omitempty"` // the most that was asked for
	Tolerance  float64 `json:"tolerance"`
	Seed       uint64  `json:"seed"`
	Sparsity   float64 `json:"sparsity,omitempty"`
	Smoothness float64 `json:"smoothness,omitempty"`
	Stages     []Stage `json:"stages,omitempty"`
}

// A Stage is one fit on the way to the model.
type Stage struct {
	Name       string    `json:"name"`
	Iterations int       `json:"iterations"`
	Loss       float64   `json:"loss"`
	Restarts   []float64 `json:"restarts,omitempty"` // the last loss of each start
}

// Model is what a separate.Model holds besides its matrices and its stems.
type Model struct {
	Recipe    string      `json:"recipe"`
	Estimated bool        `json:"stems_estimated"`
	Regrouped bool        `json:"regrouped"`
	Renamed   bool        `json:"renamed,omitempty"`
	Rank      int         `json:"rank"`
	FFT       int         `json:"fft"`
	Hop       int         `json:"hop"`
	Window    stft.Window `json:"window"`
	Gain      float64     `json:"gain"`
	Offset    []float32   `json:"dc_offset,omitempty"`
	Power     float64     `json:"power"`
	MaskPower float64     `json:"mask_power"`
	Lags      int         `json:"lags"`
	Tensor    bool        `json:"tensor"`
	Stereo    bool        `json:"stereo_filter"`
	Scored    bool        `json:"follows_score,omitempty"`
}

// FollowsScore reports whether notes.csv is a score, and not read off the model.
func (m Model) FollowsScore() bool { return m.Scored || m.Recipe == "score" }

// Output says which files were written, and in what form.
type Output struct {
	Format        string   `json:"format"`               // wav or flac
	Bits          int      `json:"bits"`                 // 16, 24, or 32 for float
	GainDB        float64  `json:"gain_db"`              // of all audio, so that none clips
	Components    []int    `json:"components,omitempty"` // written alone
	Minus         []string `json:"minus,omitempty"`      // lists of stems that the mix was written without
	Resynthesis   bool     `json:"resynthesis,omitempty"`
	StemsOnly     bool     `json:"stems_only,omitempty"`
	NumPy         bool     `json:"numpy,omitempty"`
	PictureFormat string   `json:"pictures"`
}

// A Stem describes one stem.
type Stem struct {
	Name       string         `json:"name"`
	Instrument describe.Sound `json:"instrument"`
	File       string         `json:"file"`
	Color      int            `json:"color,omitempty"` // in the palette, from 1; 0: by its place
	LevelDB    float64        `json:"level_db"`        // RMS, with full scale at 0
	PeakDB     float64        `json:"peak_db"`
	Share      float64        `json:"share"` // of the energy of all stems
	Holds      string         `json:"holds"`
	Components []int          `json:"components"`
}

// Colors returns each stem's colour in the palette, from 0.
func Colors(stems []Stem) []int {
	colors := make([]int, len(stems))
	for i, s := range stems {
		colors[i] = max(cmp.Or(s.Color, i+1), 1) - 1
	}
	return colors
}

// A Component describes one component.
type Component struct {
	Number    int            `json:"number"`
	Stem      string         `json:"stem"`       // "" if it was dropped
	LearnedIn int            `json:"learned_in"` // its stem before any regrouping, from 1
	Share     float64        `json:"share"`
	Note      string         `json:"note"`
	Sound     describe.Sound `json:"sound,omitempty"`
	Centroid  float64        `json:"centroid_hz"`
	SplitOff  *Cut           `json:"split_off,omitempty"` // with the component from 1, and the times of the input file
}

// Stem returns the index of the stem of a name, or -1.
func (r *Run) Stem(name string) int {
	return slices.IndexFunc(r.Stems, func(s Stem) bool { return strings.EqualFold(s.Name, name) })
}

// Grouping returns the stems' names, and each component's stem, or -1 if it was dropped.
func (r *Run) Grouping() (names []string, stems []int) {
	for _, s := range r.Stems {
		names = append(names, s.Name)
	}
	for _, c := range r.Components {
		stems = append(stems, r.Stem(c.Stem))
	}
	return names, stems
}

// Round returns x in whole steps, of which there are so many to 1.
func Round(x, steps float64) float64 { return math.Round(x*steps) / steps }
