package outdir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"separate/internal/manifest"
)

// A move is one rename of a commit. Its names are relative to the folder.
type move struct {
	From string `json:"from"`
	To   string `json:"to"`
	Hash string `json:"sha256,omitempty"` // only where a new file moves into place
}

// visible returns the name that the user knows the file by.
func (m move) visible() string {
	if m.Hash != "" {
		return m.To
	}
	return m.From
}

func (f *Folder) apply(m move) error { return f.rename(m.From, m.To) }

// rename moves a file within the folder, and never onto another.
func (f *Folder) rename(from, to string) error {
	if exists(f.path(to)) {
		return &fs.PathError{Op: "rename", Path: f.path(to), Err: fs.ErrExist}
	}
	if err := os.MkdirAll(filepath.Dir(f.path(to)), 0o777); err != nil {
		return err
	}
	return renameFile(f.path(from), f.path(to))
}

// rollBack undoes the moves of a commit whose manifest is not yet in place.
// It can itself be interrupted and begun again.
func (f *Folder) rollBack() error {
	if !exists(f.staged(journalName)) || !exists(f.staged(proposalName)) {
		return nil
	}
	var moves []move
	if err := manifest.ReadJSON(f.staged(journalName), &moves); err != nil {
		return fmt.Errorf("%w; move %s elsewhere and run again", err, f.path(stagingName))
	}
	for _, m := range slices.Backward(moves) {
		if err := f.undo(m); err != nil {
			return err
		}
	}
	f.removeEmptied(moves)
	// The journal goes first: without the staged files it would be misread.
	return os.Remove(f.staged(journalName))
}

// undo reverses m if it was made. What the user has since put in its way is set aside.
func (f *Folder) undo(m move) error {
	if !filepath.IsLocal(m.From) || !filepath.IsLocal(m.To) {
		return errors.New(f.staged(journalName) + " is damaged: it names a file outside the folder")
	}
	if !exists(f.path(m.To)) {
		return nil
	}
	if m.Hash != "" {
		if exists(f.path(m.From)) || !f.holds(m.To, m.Hash) {
			return nil
		}
	} else if exists(f.path(m.From)) && syscall.Rmdir(f.path(m.From)) != nil {
		if err := f.rename(m.From, f.freeName(m.From, nil)); err != nil {
			return err
		}
	}
	return f.rename(m.To, m.From)
}

// removeEmptied removes the subfolders that the moves, made or undone, have left empty.
func (f *Folder) removeEmptied(moves []move) {
	for _, m := range moves {
		for _, name := range []string{m.From, m.To} {
			for dir := path.Dir(name); dir != "." && dir != stagingName; dir = path.Dir(dir) {
				_ = syscall.Rmdir(f.path(dir))
			}
		}
	}
}

// writeJSON makes a JSON file appear whole or not at all.
func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+partSuffix, append(text, '\n'), 0o666); err != nil {
		return err
	}
	return os.Rename(path+partSuffix, path)
}
