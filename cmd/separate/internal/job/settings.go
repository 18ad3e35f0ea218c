// Package job takes one recording to one folder of results: it opens the mix,
// learns its model, and writes stems, analysis and report, all or none of them.
//
// [Open] and [Job.Separate] make a folder, [Regroup] changes one without a new
// fit, and [Job.Compare] tabulates several fits.
package job

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"separate"
	"separate/internal/dump"
	"separate/nmf"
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
	dump.Output
	AllComponents bool // in place of Components, as the rank may be unknown
	Animate       bool
}

// fingerprint returns text that differs whenever the results would. Guides
// count by their content, not by their paths.
func (s *Settings) fingerprint() string {
	h := sha256.New()
	add := func(values ...any) { _, _ = fmt.Fprintf(h, "%+v\n", values) }
	addMatrix := func(m *nmf.Matrix) {
		add(m != nil)
		if m != nil {
			_ = binary.Write(h, binary.LittleEndian, m.Data)
		}
	}
	o := s.Options
	addMatrix(o.Fit.W)
	addMatrix(o.Fit.H)
	if o.Score != nil {
		add(strings.ReplaceAll(fmt.Sprintf("%+v", *o.Score), " inSamples:false", "")) // like a later option, it counts only if set
	}
	o.Fit.W, o.Fit.H, o.Fit.SkipLoss, o.Score = nil, nil, false, nil
	o.AllIterations = false // the tolerance says it
	_, _ = fmt.Fprintf(h, "[%s %+v %+v]\n", withoutUnsetOptions(o), s.Passage, s.Output)
	if s.StartHz != nil {
		add(s.StartHz)
	}
	for _, e := range s.Examples {
		add(e.guide.Name, e.guide.Fixed, e.guide.Hz, e.span, e.hash)
		addMatrix(e.guide.W)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// firstOptions are those that format 1 began with.
var firstOptions = strings.Fields("Stems Rank STFT Power MaskPower PlainMasks Fit Tensor Examples Score Progress")

// withoutUnsetOptions prints the options, and those that came later only if they
// are set, so that a folder that is done stays done from one release to the next.
func withoutUnsetOptions(o separate.Options) string {
	var fields []string
	for field, value := range reflect.ValueOf(o).Fields() {
		if slices.Contains(firstOptions, field.Name) || !value.IsZero() {
			fields = append(fields, fmt.Sprintf("%s:%+v", field.Name, value))
		}
	}
	return "{" + strings.Join(fields, " ") + "}"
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
