package audiofile

import (
	"fmt"
	"io"
	"os"

	"separate/internal/tempfile"
)

// A tempFile is written from its start to its end.
type tempFile struct {
	file *tempfile.File
	size int64
	err  error // why the last write failed
}

// newTemp returns a temporary file that is closed with f.
func (f *File) newTemp() (*tempFile, error) {
	file, err := tempfile.New()
	if err != nil {
		return nil, noTemp(err)
	}
	t := &tempFile{file: file}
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

func (t *tempFile) Close() error { return t.file.Close() }

func noTemp(err error) error {
	return fmt.Errorf("cannot write a temporary file in %s: %w; set TMPDIR (TMP on Windows) to a folder with room",
		os.TempDir(), cause(err))
}
