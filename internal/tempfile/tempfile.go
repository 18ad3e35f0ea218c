// Package tempfile makes files that have no name where the system allows that,
// so that they disappear however the process ends.
package tempfile

import "os"

// A File is removed by Close at the latest.
type File struct {
	*os.File
	named bool
}

// New returns an empty file in the system's folder for them.
func New() (*File, error) {
	file, err := os.CreateTemp("", "separate-*")
	if err != nil {
		return nil, err
	}
	return &File{file, os.Remove(file.Name()) != nil}, nil
}

// Close closes the file and removes it.
func (f *File) Close() error {
	if err := f.File.Close(); err != nil || !f.named {
		return err
	}
	return os.Remove(f.Name())
}
