package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"separate/internal/manifest"
)

// Commit replaces the earlier results by the staged and the kept files, or
// fails and leaves them as they were. settings is any text that differs whenever the
// results would: Complete compares it. The notes are for the user: what was
// replaced or set aside, and why the folder is not the expected one.
func (f *Folder) Commit(settings string) (notes []string, err error) {
	moves, err := f.prepare(settings)
	if err != nil {
		return nil, explain(f.dir, err)
	}
	if err := f.exchange(moves); err != nil {
		if undoErr := f.rollBack(); undoErr != nil || !errors.Is(err, errHeld) {
			return nil, errors.Join(err, undoErr)
		}
		return nil, f.rescue(settings, err)
	}
	f.removeEmptied(moves)
	return f.notes, nil
}

// exchange makes the moves, and then the rename that settles them.
func (f *Folder) exchange(moves []move) error {
	for _, m := range moves {
		switch err := f.apply(m); {
		case m.Hash == "" && isHeld(err):
			return fmt.Errorf("cannot replace %s: %w (%w)", f.path(m.From), errHeld, errors.Unwrap(err))
		case err != nil:
			return explain(f.path(m.visible()), err)
		}
	}
	return explain(f.path(manifest.Name), os.Rename(f.staged(proposalName), f.path(manifest.Name)))
}

var errHeld = errors.New("another program has it open, or it is protected")

// isHeld reports whether a rename failed as it does on Windows for a file that is open.
func isHeld(err error) bool {
	const sharingViolation = syscall.Errno(32)
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) || runtime.GOOS == "windows" && errors.Is(err, sharingViolation)
}

// rescue puts the staged files, which could not take their places, into a
// subfolder as a folder of results. It returns the cause, with that place.
func (f *Folder) rescue(settings string, cause error) error {
	sub, hashes := f.freeFolder("new"), map[string]string{}
	for name, file := range f.files {
		if err := f.rename(stagingName+"/"+file.part, sub+"/"+name); err != nil {
			return cause
		}
		hashes[name] = file.hash
	}
	dir := f.path(sub)
	_ = writeJSON(filepath.Join(dir, manifest.Name), manifest.New(dir, f.input, settings, hashes)) // they open without
	return fmt.Errorf("%w; the earlier results stay, and the new ones are in %s", cause, dir)
}

// freeFolder returns a name for a subfolder that is not there yet.
func (f *Folder) freeFolder(name string) string {
	free := name
	for n := 2; exists(f.path(free)); n++ {
		free = fmt.Sprint(name, "-", n)
	}
	return free
}

// prepare does all of a commit that needs space or time, and returns the renames that remain.
func (f *Folder) prepare(settings string) ([]move, error) {
	next := manifest.New(f.dir, f.input, settings, maps.Clone(f.kept))
	for name, file := range f.files {
		if err := file.Close(); err != nil {
			return nil, err
		}
		next.Files[name] = file.hash
	}
	p := planner{Folder: f, untouched: f.untouched(), next: next.Files}
	switch {
	case f.aside != "" && p.losesResults():
		if err := p.setAside(); err != nil {
			return nil, err
		}
	case len(f.earlier.Files) == 0:
	case f.earlier.Input.Hash != f.input.Hash:
		f.note("the input has changed since the last run, whose results in %s were replaced", f.dir)
	case f.earlier.Settings != settings:
		f.note("the results in %s were made with other settings, and were replaced", f.dir)
	}
	moves := p.plan()
	// The journal comes first, since one that an earlier run left must not meet this proposal.
	if err := writeJSON(f.staged(journalName), moves); err != nil {
		return nil, err
	}
	if err := writeJSON(f.staged(proposalName), next); err != nil {
		return nil, err
	}
	return moves, f.flush(moves)
}

// flush waits for the disk where earlier results are about to be given up, so
// that a power cut cannot take both them and the new ones.
func (f *Folder) flush(moves []move) error {
	if len(f.earlier.Files) == 0 {
		return nil
	}
	paths := []string{f.staged(proposalName), f.staged(journalName)}
	for _, m := range moves {
		if m.Hash != "" {
			paths = append(paths, f.path(m.From))
		}
	}
	var g errgroup.Group
	g.SetLimit(16)
	for _, path := range paths {
		g.Go(func() error {
			file, err := os.OpenFile(path, os.O_RDWR, 0)
			if err != nil {
				return err
			}
			return errors.Join(file.Sync(), file.Close())
		})
	}
	return g.Wait()
}

// untouched returns the earlier results that are still as we wrote them.
func (f *Folder) untouched() map[string]bool {
	names := map[string]bool{}
	var mu sync.Mutex
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for name, hash := range f.earlier.Files {
		g.Go(func() error {
			if f.holds(name, hash) {
				mu.Lock()
				defer mu.Unlock()
				names[name] = true
			}
			return nil
		})
	}
	_ = g.Wait()
	return names
}

// holds reports whether name is a regular file with that hash. It reads a file again only if it has changed.
func (f *Folder) holds(name, hash string) bool {
	info, err := os.Lstat(f.path(name))
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	type version struct {
		name, hash     string
		size, modified int64
	}
	key := version{name, hash, info.Size(), info.ModTime().UnixNano()}
	if seen, ok := f.verified.Load(key); ok && os.SameFile(seen.(fs.FileInfo), info) {
		return true
	}
	if got, err := manifest.HashFile(f.path(name)); err != nil || got != hash {
		return false
	}
	f.verified.Store(key, info)
	return true
}
