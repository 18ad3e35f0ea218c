package outdir

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// ManifestName is the file in each folder that lists what we wrote there.
const ManifestName = ".manifest.json"

const (
	manifestVersion = 1
	maxRecordSize   = 16 << 20 // bytes of a manifest or a journal
)

// A Manifest says where the results in a folder came from and which files they are.
type Manifest struct {
	Version  int               `json:"version"`
	Input    Input             `json:"input"`
	Settings string            `json:"settings"`
	Files    map[string]string `json:"files"` // SHA-256 by name, with forward slashes
}

// ReadManifest reads the manifest of dir. Where there is none, the error is fs.ErrNotExist.
func ReadManifest(dir string) (Manifest, error) {
	var m Manifest
	path := filepath.Join(dir, ManifestName)
	if err := readRecord(path, &m); err != nil {
		return Manifest{}, err
	}
	if m.Version != manifestVersion {
		return Manifest{}, fmt.Errorf("%s has format version %d, and this program reads version %d",
			path, m.Version, manifestVersion)
	}
	for name := range m.Files {
		if !validName(name) {
			return Manifest{}, fmt.Errorf("%s is damaged: it lists %q", path, name)
		}
	}
	m.Input.Path = onDisk(m.Input.Path, m.Input.Hash)
	return m, nil
}

// IsOutput reports whether the file at path is a result, edited, set aside or
// neither, or one that a run has staged.
func IsOutput(path string) bool {
	path, err := resolve(path)
	if err != nil {
		return false
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	for range maxDepth {
		if filepath.Base(dir) == stagingName {
			return true
		}
		if m, err := ReadManifest(dir); err == nil && (m.Files[name] != "" || isAside(name)) {
			return true
		}
		dir, name = filepath.Dir(dir), filepath.Base(dir)+"/"+name
	}
	return false
}

// maxDepth is the most parts in the name of a result: "analysis/loss.csv" has two.
const maxDepth = 3

// validName reports whether name can be that of a result: inside the folder, and not hidden.
func validName(name string) bool {
	_, err := filepath.Localize(name)
	return err == nil && name[0] != '.' && strings.Count(name, "/") < maxDepth
}

func readRecord(path string, record any) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if err := json.NewDecoder(io.LimitReader(f, maxRecordSize)).Decode(record); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// writeRecord makes a JSON file appear whole or not at all.
func writeRecord(path string, record any) error {
	text, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+partSuffix, append(text, '\n'), 0o666); err != nil {
		return err
	}
	return os.Rename(path+partSuffix, path)
}
