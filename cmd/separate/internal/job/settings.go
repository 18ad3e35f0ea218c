// Package job takes one recording to one folder of results: it opens the mix,
// learns its model, and writes stems, analysis and report, all or none of them.
//
// [Open] and [Job.Separate] make a folder, [Regroup] changes one without a new
// fit, and [Job.Compare] tabulates several fits.
package job

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"separate"
	"separate/audiofile"
	"separate/nmf"
	"separate/record"
)

// Settings say what to make of each recording. Jobs may share them.
type Settings struct {
	Root     string           // the folder in which each recording gets its own
	Options  separate.Options // without Examples and Progress
	StartHz  []float64        // the frequencies of the rows of Options.Fit.W, if its file had them
	Examples []*Example
	Passage  Span
	Output   Output
	SkipDone bool // leave a folder alone that holds the same results already

	// Command is the words that give these settings, to be recorded. Reads are
	// the files that they name, which a job must not replace.
	Command []string
	Reads   []string
	Version string
}

// Output says which files to write.
type Output struct {
	record.Output
	Encoding      audiofile.Output `json:"-"` // as Format and Bits say
	AllComponents bool             // in place of Components, as the rank may be unknown
	Animate       bool
}

// A settingsRecord is all that decides the results, besides the recording. Guides count by
// their content, and not by their paths. Its fields hide those of the options that do not count.
type settingsRecord struct {
	separate.Options
	Fit struct {
		nmf.Settings
		Divergence         string
		Progress, SkipLoss bool
	}
	Progress bool
	StartHz  []float64
	Examples []exampleRecord
	Passage  Span
	Output   Output
}

type exampleRecord struct {
	Name, SHA256 string
	Passage      Span
	Fixed        bool
	W            *nmf.Matrix
	Hz           []float64
}

// fingerprint returns text that differs whenever the results would.
func (s *Settings) fingerprint() string {
	all := settingsRecord{Options: s.Options, StartHz: s.StartHz, Passage: s.Passage, Output: s.Output}
	all.Fit.Settings, all.Fit.Divergence = s.Options.Fit, s.Options.Fit.Divergence.String()
	for _, e := range s.Examples {
		all.Examples = append(all.Examples, exampleRecord{e.guide.Name, e.hash, e.span, e.guide.Fixed, e.guide.W, e.guide.Hz})
	}
	h := sha256.New()
	if err := json.NewEncoder(h).Encode(all); err != nil {
		return rand.Text() // settings with a NaN are never done
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Check reports what is wrong with the options whatever the recording.
func (s *Settings) Check() error { return s.withStandIns().Check() }

// withStandIns returns the options with examples that need no recording.
func (s *Settings) withStandIns() separate.Options {
	o := s.Options
	for _, e := range s.Examples {
		o.Examples = append(o.Examples, e.standIn())
	}
	return o
}
