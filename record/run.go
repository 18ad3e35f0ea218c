// Package record declares run.json, the record of how a model came about and of
// what its stems hold. The command's --json prints the same fields.
//
// A record counts components from 1. docs/output.md describes each field.
package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"separate/internal/filename"
	"separate/stft"
)

// Format is the version of the stored files. It rises with any change after
// which an earlier release would make other stems of them.
const Format = 2

// A Run is the content of run.json.
type Run struct {
	Format     int         `json:"format"`
	Version    string      `json:"version"`
	Command    []string    `json:"command"` // repeats the fit
	Input      Input       `json:"input"`
	Fit        Fit         `json:"fit"`
	Model      Model       `json:"model"`
	Output     Output      `json:"output"`
	Tempo      float64     `json:"tempo_bpm,omitempty"`
	Metre      string      `json:"metre,omitempty"`
	Key        string      `json:"key,omitempty"`
	Stems      []Stem      `json:"stems"`
	Components []Component `json:"components"`
	Warnings   []string    `json:"warnings,omitempty"`
}

// Input says which recording, and which part of it, was the mix.
type Input struct {
	Path     string `json:"path"` // as it was typed, or the name alone if that was absolute; "" for a pipe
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
	Losses     []float64 `json:"-"`                  // at the start and after each iteration; loss.csv holds them
}

// Model is what a separate.Model holds besides its matrices and its stems.
type Model struct {
	Recipe    string      `json:"recipe"`
	Combs     []int       `json:"combs,omitempty"`
	Estimated bool        `json:"stems_estimated"`
	Regrouped bool        `json:"regrouped"`
	Renamed   bool        `json:"renamed,omitempty"`
	Recounted bool        `json:"recounted,omitempty"` // a regrouping settled the tempo or the metre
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
	Scored    bool        `json:"follows_score,omitempty"` // notes.csv is a score, and not found in the mix
	NoNotes   bool        `json:"notes_skipped,omitempty"` // they were not looked for
	Programs  []int       `json:"programs,omitempty"`      // of the score, for each stem that was learned
}

// Output says which files were written, and in what form.
type Output struct {
	Format        string   `json:"format"`               // wav, flac, mp3, m4a or opus
	Bits          int      `json:"bits"`                 // 16, 24, 32 for float, or 0 for a lossy format
	GainDB        float64  `json:"gain_db"`              // of all audio, so that none clips
	Components    []int    `json:"components,omitempty"` // written alone
	Minus         []string `json:"minus,omitempty"`      // lists of stems that the mix was written without
	Transpose     int      `json:"transpose,omitempty"`  // the semitones by which those tracks are moved
	Amended       bool     `json:"amended,omitempty"`    // a regrouping changed those tracks, or the format
	Resynthesis   bool     `json:"resynthesis,omitempty"`
	StemsOnly     bool     `json:"stems_only,omitempty"`
	NumPy         bool     `json:"numpy,omitempty"`
	PictureFormat string   `json:"pictures"`
}

// A Stem describes one stem.
type Stem struct {
	Name       string  `json:"name"`
	Instrument string  `json:"instrument"`
	File       string  `json:"file"`
	Color      int     `json:"color,omitempty"` // in the palette, from 1; 0: by its place
	LevelDB    float64 `json:"level_db"`        // RMS, with full scale at 0
	PeakDB     float64 `json:"peak_db"`
	Share      float64 `json:"share"` // of the energy of all stems
	Holds      string  `json:"holds"`
	Components []int   `json:"components"`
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
	Number    int     `json:"number"`
	Stem      string  `json:"stem"`       // "" if it was dropped
	LearnedIn int     `json:"learned_in"` // its stem before any regrouping, from 1
	Share     float64 `json:"share"`
	Note      string  `json:"note"`
	Sound     string  `json:"sound,omitempty"`
	Centroid  float64 `json:"centroid_hz"`
	SplitOff  *Cut    `json:"split_off,omitempty"` // for one that was made of a passage of another
}

// Signature says what is known of the tempo, the metre and the key, as in "108 bpm, 4/4, G major".
func (r *Run) Signature() string {
	var words []string
	if r.Tempo > 0 {
		words = append(words, fmt.Sprintf("%.0f bpm", r.Tempo), r.Metre)
	}
	if r.Key != "" {
		words = append(words, r.Key)
	}
	return strings.Join(words, ", ")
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

// A Cut is a passage of a component, in seconds of the input file.
type Cut struct {
	Component int     `json:"component"`
	From      float64 `json:"from"`
	To        float64 `json:"to"`
}

// Learned returns the number of components that were not split off. They come first.
func (r *Run) Learned() int {
	if first := slices.IndexFunc(r.Components, func(c Component) bool { return c.SplitOff != nil }); first >= 0 {
		return first
	}
	return len(r.Components)
}

// HideFolders leaves no absolute path in the record, which is made to be handed on.
func (r *Run) HideFolders() {
	r.Input.Path = filename.WithoutFolders(r.Input.Path)
	r.Command = slices.Clone(r.Command)
	for i, word := range r.Command {
		r.Command[i] = filename.WithoutFolders(word)
	}
}
