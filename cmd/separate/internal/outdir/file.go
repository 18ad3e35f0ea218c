package outdir

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"

	"separate/internal/manifest"
)

// A File is a staged result. It is buffered, and hashed as it is written.
type File struct {
	path   string // where it will be
	part   string // its name in the staging folder
	file   *os.File
	buffer *bufio.Writer
	hasher hash.Hash // nil after a seek, which makes Close read the file again
	closed bool
	hash   string
	err    error // the first failure, which also fails the commit
}

// Create stages the file of that name, such as "analysis/loss.csv". A file
// staged before under the same name is discarded.
func (f *Folder) Create(name string) (*File, error) {
	if !manifest.CanList(name) {
		return nil, fmt.Errorf("%q cannot be the name of a result", name)
	}
	if f.isInput(name) {
		return nil, fmt.Errorf("a result would replace the input, %s; choose another output folder", f.path(name))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if old := f.files[name]; old != nil {
		_ = old.file.Close()
		_ = os.Remove(old.file.Name())
		delete(f.files, name)
	}
	file, err := f.newFile(name)
	if err == nil {
		f.files[name] = file
	}
	return file, err
}

func (f *Folder) newFile(name string) (*File, error) {
	part := f.nextPart()
	file, err := os.Create(f.staged(part))
	if err != nil {
		return nil, explain(f.path(name), err)
	}
	return &File{path: f.path(name), part: part, file: file, buffer: bufio.NewWriterSize(file, 32<<10), hasher: sha256.New()}, nil
}

// stageCopy copies a file of the folder into the staging folder. The copy is no result.
func (f *Folder) stageCopy(name string) (*File, error) {
	original, err := os.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = original.Close() }()
	file, err := f.newFile(name)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(file, original)
	return file, cmp.Or(file.Close(), err)
}

// nextPart returns a name in the staging folder that neither this run has used, nor an earlier one left.
func (f *Folder) nextPart() string {
	for {
		f.created++
		if part := fmt.Sprint(f.created, partSuffix); !exists(f.staged(part)) {
			return part
		}
	}
}

// Write stages the file of that name with what write gives it.
func (f *Folder) Write(name string, write func(io.Writer) error) error {
	file, err := f.Create(name)
	if err != nil {
		return err
	}
	file.err = cmp.Or(write(file), file.err)
	return file.Close()
}

// Write implements io.Writer.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.buffer.Write(p)
	if f.hasher != nil {
		f.hasher.Write(p[:n])
	}
	return n, f.fail(err)
}

// Seek implements io.Seeker.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	f.hasher = nil
	if err := f.fail(f.buffer.Flush()); err != nil {
		return 0, err
	}
	at, err := f.file.Seek(offset, whence)
	return at, f.fail(err)
}

// Close ends the file. It may be called again.
func (f *File) Close() error {
	if f.closed {
		return f.err
	}
	f.closed = true
	err := cmp.Or(f.buffer.Flush(), f.file.Close())
	if f.hasher != nil {
		f.hash = hex.EncodeToString(f.hasher.Sum(nil))
	} else if err == nil {
		f.hash, err = manifest.HashFile(f.file.Name())
	}
	return f.fail(err)
}

func (f *File) fail(err error) error {
	if f.err == nil && err != nil {
		f.err = explain(f.path, err)
	}
	return f.err
}
