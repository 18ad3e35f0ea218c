package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const lockName = ".separate.lock"

// A lock on a folder is the operating system's, so it ends with its process.
// Its file exists only while it is held, or after its holder was killed.
type lock struct {
	file    *flock.Flock
	lacking error // the file system has no locks, and the run goes on without
}

// The system's calls, which tests make fail.
var (
	lockFile   = (*flock.Flock).TryLock
	renameFile = os.Rename
	removeFile = os.Remove
)

// tryLock returns nil, and no error, when the folder is busy.
func tryLock(dir string) (*lock, error) {
	file := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	locked, err := lockFile(file)
	// Each kind of share has its own number for having no locks. A file that cannot be opened is another matter.
	if _, opening := errors.AsType[*fs.PathError](err); err != nil && !opening {
		return &lock{file, err}, nil
	}
	if err != nil || !locked {
		return nil, err
	}
	// The last holder may have removed the file between our opening and locking it.
	held, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Unlock())
	}
	named, err := os.Stat(file.Path())
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(held, named) {
		return nil, file.Unlock()
	}
	if err != nil {
		return nil, errors.Join(err, file.Unlock())
	}
	return &lock{file: file}, nil
}

// release cannot fail in a way that matters, since the lock ends with the process.
func (l *lock) release() {
	// Windows removes only a file that nobody has open, so there this is safe afterwards.
	removed := os.Remove(l.file.Path()) == nil
	_ = l.file.Unlock()
	if !removed {
		_ = os.Remove(l.file.Path())
	}
}
