// Package dump writes a model, and how it came about, as the files of an
// analysis folder, and reads them back to the same float32 values.
//
// The files count components from 1. docs/output.md describes them.
package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"

	"separate/internal/describe"
	"separate/internal/recipe"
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

// maxRunBytes is many times the run.json of the highest rank.
const maxRunBytes = 8 << 20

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

func (r *Run) write(w io.Writer) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(r)
}

// ReadRun reads a run.json. An error starts with the path.
func ReadRun(path string) (*Run, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer f.Close()
	r, err := decodeRun(f)
	return r, fileError(path, err)
}

func decodeRun(in io.Reader) (*Run, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxRunBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxRunBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MB, so it is not the record of a run", maxRunBytes>>20)
	}
	var r Run
	// Some editors save a byte order mark. A later format may have other types
	// too, and Unmarshal fills in what it can.
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &r)
	switch {
	case r.Format > Format:
		return nil, fmt.Errorf("it has format %d and this release reads up to %d: use a newer release", r.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("it is damaged (%w): separate the recording again", err)
	case r.Format < 1:
		return nil, errors.New("it has no format version, so it is not the record of a run")
	}
	if err := r.check(); err != nil {
		return nil, fmt.Errorf("%w: separate the recording again", err)
	}
	return &r, nil
}

// check reports what no run can have written. The model checks its own values.
func (r *Run) check() error {
	in := r.Input
	switch {
	case in.Rate < 1 || in.From < 0 || in.Samples < 0:
		return errors.New("its input has no rate, or a wrong passage")
	case len(r.Components) != r.Model.Rank || r.Model.Rank < 1 || r.Model.Rank > recipe.MaxRank:
		return fmt.Errorf("it lists %d components for a rank of %d", len(r.Components), r.Model.Rank)
	case len(r.Stems) < 1 || len(r.Stems) > recipe.MaxRank:
		return fmt.Errorf("it lists %d stems", len(r.Stems))
	}
	for i, s := range r.Stems {
		if s.Name == "" || r.Stem(s.Name) != i {
			return fmt.Errorf("its stem %d has no name of its own", i+1)
		}
	}
	learned := len(r.Components) - len(r.Cuts())
	for i, c := range r.Components {
		if c.Number != i+1 || (c.Stem != "" && r.Stem(c.Stem) < 0) {
			return fmt.Errorf("its component %d is out of place, or in none of its stems", i+1)
		}
		if cut := c.SplitOff; (cut != nil) != (i >= learned) || cut != nil && (cut.Component < 1 || cut.Component > i) {
			return fmt.Errorf("its component %d is out of place among those that were split off", i+1)
		}
	}
	for _, number := range r.Output.Components {
		if number < 1 || number > r.Model.Rank {
			return fmt.Errorf("it names a component %d, at a rank of %d", number, r.Model.Rank)
		}
	}
	return nil
}

// fileError puts the path before an error, once.
func fileError(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
