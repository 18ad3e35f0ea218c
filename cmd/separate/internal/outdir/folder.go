package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"separate/internal/manifest"
)

// The staging folder and what it holds.
const (
	stagingName  = ".separate.staging"
	holderName   = "input.json"
	journalName  = "journal.json"
	proposalName = "manifest.json"
	earlierName  = "earlier.json" // the manifest of results that are set aside
	partSuffix   = ".part"
)

// A Folder is the locked folder of results of one input. Create, Write and
// Keep are safe for concurrent use.
type Folder struct {
	dir     string
	input   manifest.Input
	earlier manifest.Manifest
	lock    *lock
	made    []string // folders to remove if they stay empty, innermost first
	guides  []string
	aside   string // why the earlier results are to be kept whole, if they are
	notes   []string

	verified sync.Map // the files that were found to have their hashes

	mu      sync.Mutex
	files   map[string]*File
	kept    map[string]string
	created int
}

// Path returns the folder's path.
func (f *Folder) Path() string { return f.dir }

// Earlier returns the manifest of the results that the folder held when it was
// locked. Its Version is 0 where there were none.
func (f *Folder) Earlier() manifest.Manifest { return f.earlier }

// Same reports whether the folder's results are of the same content with the same settings.
func (f *Folder) Same(settings string) bool {
	return f.earlier.Input.Hash == f.input.Hash && f.earlier.Settings == settings
}

// Complete reports whether they are, and are all there and unchanged.
func (f *Folder) Complete(settings string) bool {
	return f.Same(settings) && len(f.untouched()) == len(f.earlier.Files)
}

// SetAside makes the next commit move the earlier results, whole, into the subfolder
// "regrouped", unless it makes them all again. The note says why: "were regrouped".
func (f *Folder) SetAside(why string) { f.aside = why }

// Adopt takes the staged files for the earlier results of a reopened folder whose
// manifest lists none. Those lie where the staged ones will, less a prefix. A file that differs
// from them is the user's, but for the record, which each release writes a little differently.
func (f *Folder) Adopt(prefix, record string) (err error) {
	f.earlier.Files = map[string]string{}
	for name, file := range f.files {
		if err := errors.Join(file.Close(), os.Remove(file.file.Name())); err != nil {
			return err
		}
		f.earlier.Files[strings.TrimPrefix(name, prefix)] = file.hash
	}
	clear(f.files)
	record = strings.TrimPrefix(record, prefix)
	f.earlier.Files[record], err = manifest.HashFile(f.path(record))
	return err
}

// CheckRoom refuses results of so many bytes if the disk cannot take them.
func (f *Folder) CheckRoom(bytes int64) error {
	free, err := freeBytes(f.dir)
	if err != nil || free == 0 || bytes <= free { // some network file systems always say 0
		return nil //nolint:nilerr // writing will tell
	}
	return fmt.Errorf("the results need about %d MB, and %s has %d MB free: free some space, choose another output folder, or ask for fewer or smaller files",
		(bytes+999_999)/1e6, f.dir, free/1e6)
}

// SetInput records where the input of a reopened folder is now.
func (f *Folder) SetInput(in manifest.Input) { f.input, f.earlier.Input = in, in }

// Protect names further files that the run reads, such as examples. One that
// is an earlier result is never deleted: it stays, or is set aside if it is in the way.
func (f *Folder) Protect(paths ...string) { f.guides = append(f.guides, paths...) }

// Keep carries over to the next commit each earlier result for whose name keep
// is true, unless a new file has that name.
func (f *Folder) Keep(keep func(name string) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for name, hash := range f.earlier.Files {
		if keep(name) && exists(f.path(name)) {
			f.kept[name] = hash
		}
	}
}

// Close discards what was not committed and unlocks the folder. A folder that
// was made for the run and holds nothing is removed.
func (f *Folder) Close() error {
	var err error
	if f.lock != nil {
		for _, file := range f.files {
			_ = file.file.Close()
		}
		err = f.cleanUp()
		f.lock.release()
		f.lock = nil
	}
	for _, dir := range f.made {
		_ = syscall.Rmdir(dir)
	}
	f.made = nil
	return err
}

// cleanUp undoes a commit that did not finish and removes the staging folder. What
// cannot be removed, as when a virus scanner has it open, does no harm: see nextPart.
func (f *Folder) cleanUp() error {
	if err := f.rollBack(); err != nil {
		return err
	}
	entries, _ := os.ReadDir(f.path(stagingName))
	for _, entry := range entries {
		_ = removeFile(f.staged(entry.Name()))
	}
	_ = removeFile(f.path(stagingName))
	return nil
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f *Folder) staged(name string) string { return filepath.Join(f.dir, stagingName, name) }

func (f *Folder) isInput(name string) bool { return sameFile(f.path(name), f.input.Path) }

func (f *Folder) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// explain words a failure of the file system in terms of the path that the user knows.
func explain(path string, err error) error {
	var pathError *fs.PathError
	var linkError *os.LinkError
	switch {
	case errors.As(err, &pathError):
		err = pathError.Err
	case errors.As(err, &linkError):
		err = linkError.Err
	default:
		return err
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("cannot write %s: %w; free some space or choose another output folder", path, err)
	}
	return fmt.Errorf("cannot write %s: %w; choose another output folder", path, err)
}
