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
// A file whose whole name is source comes first. The caller must close the example.
func OpenExample(ctx context.Context, name, source string) (*Example, error) {
	path, part := splitSource(source)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if !HoldsTemplates(path) {
			return nil, fmt.Errorf("%s: the folder holds no %s and no recordings of your own: give those, or the results of a run without --stems-only", source, dump.TemplatesFile)
		}
		path = filepath.Join(dump.Find(path), dump.TemplatesFile)
	}
	e := &Example{Path: path}
	var err error
	if slices.Contains([]string{".csv", ".tsv", ".txt"}, strings.ToLower(filepath.Ext(path))) {
		e.guide, err = dump.ReadTemplates(path, part)
	} else if err = e.openPassage(ctx, part); err != nil {
		err = fmt.Errorf("%s: %w", source, err)
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.guide.Name = name
	return e, nil
}

// splitSource splits at the last @ before which there is a file, or nothing.
func splitSource(source string) (path, part string) {
	for at := len(source); at >= 0; at = strings.LastIndex(source[:at], "@") {
		if at == 0 || exists(source[:at]) {
			return source[:at], strings.TrimPrefix(source[at:], "@")
		}
	}
	return source, ""
}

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
	e.guide.Source, _, err = e.span.of(e.file)
	return err
}

// HoldsTemplates reports whether a folder has the templates of an earlier run.
func HoldsTemplates(dir string) bool {
	return exists(filepath.Join(dump.Find(dir), dump.TemplatesFile))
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
