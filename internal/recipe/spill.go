package recipe

import (
	"errors"
	"io"

	"separate/internal/tempfile"
)

// A spill is a run of bytes that are zero at first: in memory, or in a temporary file if they are many.
type spill interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// mostInMemory is the size of the largest spill that needs no file: that of an hour in four stems.
const mostInMemory = 360 << 20

func newSpill(size, most int64) (spill, error) {
	if size <= most {
		return make(inMemory, size), nil
	}
	f, err := tempfile.New()
	if err != nil {
		return nil, err
	}
	if err := f.Truncate(size); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

type inMemory []byte

func (m inMemory) ReadAt(p []byte, at int64) (int, error)  { return copy(p, m[at:]), nil }
func (m inMemory) WriteAt(p []byte, at int64) (int, error) { return copy(m[at:], p), nil }
func (m inMemory) Close() error                            { return nil }
