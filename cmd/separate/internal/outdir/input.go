package outdir

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// An Input says which file a folder's results came from.
type Input struct {
	Name     string `json:"name"`               // the file's name, or "stdin"
	Path     string `json:"path,omitempty"`     // absolute; empty for a pipe
	Relative string `json:"relative,omitempty"` // from the folder; finds an input that was moved along with it
	Hash     string `json:"sha256"`
}

// Identify returns the input at path, "-" for standard input, whose bytes are content.
func Identify(path string, content io.Reader) (Input, error) {
	hash, err := hashOf(content)
	if err != nil || path == "-" {
		return Input{Name: "stdin", Hash: hash}, err
	}
	in := Input{Name: filepath.Base(path), Hash: hash}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		in.Path, err = resolve(path)
		return in, err
	}
	return in, nil
}

// resolve returns the absolute path of an existing file, without symbolic links.
func resolve(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	here, err = filepath.EvalSymlinks(here)
	return filepath.Join(here, path), err
}

// HashFile returns the SHA-256 of a file in hexadecimal, as manifests hold it.
func HashFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	return hashOf(f)
}

func hashOf(r io.Reader) (string, error) {
	h := sha256.New()
	_, err := io.Copy(h, r)
	return hex.EncodeToString(h.Sum(nil)), err
}

// seenFrom returns in with its path relative to dir, where there is one.
func (in Input) seenFrom(dir string) Input {
	in.Relative = ""
	if dir, err := resolve(dir); err == nil && in.Path != "" {
		relative, _ := filepath.Rel(dir, in.Path)
		in.Relative = filepath.ToSlash(relative)
	}
	return in
}

// beside returns where the input is if it was moved along with dir.
func (in Input) beside(dir string) string {
	dir, err := resolve(dir)
	if err != nil || in.Relative == "" {
		return ""
	}
	return onDisk(filepath.Join(dir, filepath.FromSlash(in.Relative)), in.Hash)
}

// onDisk returns the path that a record stands for. JSON holds only UTF-8, so each
// other byte of a name was recorded as U+FFFD. Among several such files, the hash decides.
func onDisk(path, hash string) string {
	if !strings.Contains(path, "\uFFFD") || exists(path) {
		return path
	}
	literal := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "\uFFFD", "[\uFFFD]")
	matches, _ := filepath.Glob(literal.Replace(path))
	for i, match := range matches {
		if i == len(matches)-1 {
			return match
		}
		if got, _ := HashFile(match); got == hash {
			return match
		}
	}
	return path
}

// succeeds reports whether in takes over dir from the input recorded there:
// it is the same file, whatever it now holds, or the same content that has
// moved. A copy whose original is still in place is another input.
func (in Input) succeeds(earlier Input, dir string) bool {
	sameContent, gone := in.Hash == earlier.Hash, !exists(earlier.Path)
	switch {
	case sameFile(in.Path, earlier.Path):
		return true
	case sameFile(in.Path, earlier.beside(dir)):
		return sameContent || gone
	}
	return sameContent && gone
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
