package audiofile

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"

	"separate/internal/tempfile"
)

// A tempFile is written from its start to its end.
type tempFile struct {
	file *tempfile.File
	size int64
	err  error // why the last write failed
}

// closers are files that are closed together.
type closers []io.Closer

func (c *closers) close() (err error) {
	for _, file := range *c {
		err = cmp.Or(err, file.Close())
	}
	*c = nil
	return err
}

// newTemp returns a temporary file that is closed with the others.
func (c *closers) newTemp() (*tempFile, error) {
	file, err := tempfile.New()
	if err != nil {
		return nil, noTemp(err)
	}
	*c = append(*c, file)
	return &tempFile{file: file}, nil
}

func (c *closers) newTempOf(content []byte) (*tempFile, error) {
	t, err := c.newTemp()
	if err == nil {
		_, err = t.Write(content)
	}
	return t, err
}

// contents reads the file from its start, whoever has written it.
func (t *tempFile) contents() io.Reader { return io.NewSectionReader(t.file, 0, math.MaxInt64) }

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

func noTemp(err error) error {
	return fmt.Errorf("cannot write a temporary file in %s: %w; set TMPDIR (TMP on Windows) to a folder with room",
		os.TempDir(), cause(err))
}
