package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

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
)

// tryLock returns nil, and no error, when the folder is busy.
func tryLock(dir string) (*lock, error) {
	file := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	locked, err := lockFile(file)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK) || errors.Is(err, syscall.EINVAL) {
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

func (l *lock) release() error {
	if os.Remove(l.file.Path()) == nil {
		return l.file.Unlock()
	}
	// Windows removes only a file that nobody has open, so there this is safe afterwards.
	err := l.file.Unlock()
	_ = os.Remove(l.file.Path())
	return err
}
