package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"separate"
	"separate/internal/dump"
	"separate/internal/level"
	"separate/internal/recipe"
	"separate/internal/usage"
	"separate/sound"
)

// An Example is an instrument's name and what it is learned from.
type Example struct {
	Path     string   // of the file that was read; "" for a passage of the mix
	Warnings []string // about that file

	guide separate.Example
	file  *recording // nil for templates, and for a passage of the mix
	span  Span
	hash  string
}

// OpenExample opens the source of an example, which is one of
//
//	FILE            a recording
//	FILE@FROM-TO    a passage of it
//	@FROM-TO        a passage of the mix
//	DIR, TABLE      the templates of an earlier run, or its templates.csv
//	DIR@STEM        those of one stem
//
// The caller must close the example.
func OpenExample(ctx context.Context, name string, source Source) (*Example, error) {
	path, part := source.Path, source.Part
	if holdsTemplates(path) {
		path = filepath.Join(dump.Find(path), dump.TemplatesFile)
	}
	e := &Example{Path: path}
	var err error
	if slices.Contains([]string{".csv", ".tsv", ".txt"}, strings.ToLower(filepath.Ext(path))) {
		var saved recipe.Example
		saved, err = dump.ReadTemplates(path, part)
		e.guide = separate.Example(saved)
	} else if err = e.openPassage(ctx, part); err != nil {
		err = fmt.Errorf("%v: %w", source, err)
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.guide.Name = name
	return e, nil
}

// A Source is where an example comes from: a path, or "" for the mix, and what follows its @.
type Source struct{ Path, Part string }

// ParseSource splits at the last @ before which there is a file, or nothing. A file whose whole name is text comes first.
func ParseSource(text string) Source {
	for at := len(text); at >= 0; at = strings.LastIndex(text[:at], "@") {
		if at == 0 || exists(text[:at]) {
			return Source{text[:at], strings.TrimPrefix(text[at:], "@")}
		}
	}
	return Source{Path: text}
}

func (s Source) String() string { return strings.TrimSuffix(s.Path+"@"+s.Part, "@") }

// IsFolder reports whether the source is a folder of recordings, and not one of results.
func (s Source) IsFolder() bool {
	info, err := os.Stat(s.Path)
	return err == nil && info.IsDir() && !holdsTemplates(s.Path)
}

// ErrSilent says that the recording of an example holds no sound.
var ErrSilent = errors.New("it is silent")

func (e *Example) openPassage(ctx context.Context, passage string) (err error) {
	if passage != "" || e.Path == "" {
		if e.span, err = ParseSpan(passage); err != nil {
			return usage.Mark(err)
		}
	}
	if e.Path == "" {
		return nil
	}
	if e.file, err = openRecording(ctx, e.Path); err != nil {
		return err
	}
	e.hash, e.Warnings = e.file.input.Hash, e.file.Warnings
	if e.guide.Source, _, err = e.span.of(e.file); err != nil {
		return err
	}
	peak, err := level.Peak(ctx, e.guide.Source)
	if err == nil && peak == 0 {
		return ErrSilent
	}
	return err
}

// holdsTemplates reports whether a folder has the templates of an earlier run.
func holdsTemplates(dir string) bool {
	return dir != "" && exists(filepath.Join(dump.Find(dir), dump.TemplatesFile))
}

// Fix keeps the example's templates from adapting to the mix.
func (e *Example) Fix() { e.guide.Fixed = true }

// Saved reports whether the example is templates, and not a recording.
func (e *Example) Saved() bool { return e.guide.W != nil }

// Close closes the example's file.
func (e *Example) Close() error {
	if e.file == nil {
		return nil
	}
	return e.file.Close()
}

// guideFor returns the example as it guides the separation of a file.
func (e *Example) guideFor(file sound.Source) (guide separate.Example, err error) {
	guide = e.guide
	if e.Path == "" {
		guide.Source, _, err = e.span.of(file)
	}
	return guide, err
}

// standIn returns the example as far as it can be checked without the mix.
func (e *Example) standIn() separate.Example {
	if e.Path == "" {
		return separate.Example{Name: e.guide.Name, Fixed: e.guide.Fixed, Source: sound.NewBuffer(sound.Format{Rate: 1, Channels: 1}, []float32{1})}
	}
	return e.guide
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
