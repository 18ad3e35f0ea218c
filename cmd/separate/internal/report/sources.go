package report

import (
	"bytes"
	"html/template"
	"io"
	"io/fs"
	"path"
)

// Sources are the style and the script that a page holds.
type Sources struct {
	Style  template.CSS
	Script template.JS
}

// NewSources joins the files that all of the program's pages share, and then some from the folder "page" of own.
func NewSources(own fs.FS, names ...string) (s Sources, err error) {
	if err := s.add(files, "base.css", "dom.js", "shell.js", "jobs.js"); err != nil {
		return s, err
	}
	err = s.add(own, names...)
	return s, err
}

func (s *Sources) add(from fs.FS, names ...string) error {
	for _, name := range names {
		text, err := fs.ReadFile(from, "page/"+name)
		if err != nil {
			return err
		}
		if path.Ext(name) == ".css" {
			s.Style += template.CSS(text)
		} else {
			s.Script += template.JS(text)
		}
	}
	return nil
}

// CanApply reports whether a stored report can have a server apply its corrections. It reads only the start.
func CanApply(page io.Reader) bool {
	start, err := io.ReadAll(io.LimitReader(page, 256))
	return err == nil && bytes.Contains(start, []byte(`<html lang="en" data-can-apply>`))
}
