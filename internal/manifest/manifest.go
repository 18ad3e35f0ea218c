// Package manifest is the hidden file in a folder of results that says where its
// input is, and which files were written. No other file there holds the input's folders.
package manifest

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Name is the file in each folder that lists what we wrote there.
const Name = ".manifest.json"

const (
	version = 1
	maxSize = 16 << 20 // bytes of a manifest or a journal
)

// A Manifest says where the results in a folder came from and which files they are.
type Manifest struct {
	Version  int               `json:"version"`
	Input    Input             `json:"input"`
	Settings string            `json:"settings"`
	Files    map[string]string `json:"files"` // SHA-256 by name, with forward slashes
}

// New returns the manifest of dir.
func New(dir string, in Input, settings string, files map[string]string) Manifest {
	return Manifest{version, in.SeenFrom(dir), settings, files}
}

// Read reads the manifest of dir. Where there is none, the error is fs.ErrNotExist.
func Read(dir string) (Manifest, error) {
	var m Manifest
	path := filepath.Join(dir, Name)
	if err := ReadJSON(path, &m); err != nil {
		return Manifest{}, err
	}
	if m.Version != version {
		return Manifest{}, fmt.Errorf("%s has format version %d, and this program reads version %d",
			path, m.Version, version)
	}
	for name := range m.Files {
		if !CanList(name) {
			return Manifest{}, fmt.Errorf("%s is damaged: it lists %q", path, name)
		}
	}
	return m, nil
}

// MaxDepth is the most parts in the name of a result: "analysis/loss.csv" has two.
const MaxDepth = 3

// CanList reports whether name can be that of a result: inside the folder, and not hidden.
func CanList(name string) bool {
	_, err := filepath.Localize(name)
	return err == nil && name[0] != '.' && strings.Count(name, "/") < MaxDepth
}

// ReadJSON reads a manifest, or another small file of ours.
func ReadJSON(path string, value any) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if err := json.NewDecoder(io.LimitReader(f, maxSize)).Decode(value); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}
