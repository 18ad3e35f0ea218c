package audiofile

import (
	"fmt"
	"io"
	"os"
)

// A tempFile has no name where the system allows that, so that it disappears
// however the process ends. Elsewhere Close removes it.
type tempFile struct {
	file  *os.File
	size  int64
	named bool
	err   error // why the last write failed
}

// newTemp returns a temporary file that is closed with f.
func (f *File) newTemp() (*tempFile, error) {
	file, err := os.CreateTemp("", "separate-*")
	if err != nil {
		return nil, noTemp(err)
	}
	t := &tempFile{file: file, named: os.Remove(file.Name()) != nil}
	f.closers = append(f.closers, t)
	return t, nil
}

func (t *tempFile) Write(p []byte) (int, error) {
	n, err := t.file.Write(p)
	t.size += int64(n)
	if err != nil {
		t.err = noTemp(err)
	}
	return n, t.err
}

func (t *tempFile) empty() error {
	t.size = 0
	if _, err := t.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return t.file.Truncate(0)
}

func (t *tempFile) Close() error {
	if err := t.file.Close(); err != nil || !t.named {
		return err
	}
	return os.Remove(t.file.Name())
}

func noTemp(err error) error {
	return fmt.Errorf("cannot write a temporary file in %s: %w; set TMPDIR (TMP on Windows) to a folder with room",
		os.TempDir(), cause(err))
}
