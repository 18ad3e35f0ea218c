package manifest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
	hash, err := Hash(content)
	if err != nil || path == "-" {
		return Input{Name: "stdin", Hash: hash}, err
	}
	in := Input{Name: filepath.Base(path), Hash: hash}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		in.Path, err = Resolve(path)
		return in, err
	}
	return in, nil
}

// IdentifyFile returns the input at path. It reads the file only if its hash is not given.
func IdentifyFile(path, hash string) (in Input, err error) {
	in = Input{Name: filepath.Base(path), Hash: hash}
	if in.Path, err = Resolve(path); err == nil && hash == "" {
		in.Hash, err = HashFile(path)
	}
	return in, err
}

// Resolve returns the absolute path of an existing file, without symbolic links.
func Resolve(path string) (string, error) {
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
	return Hash(f)
}

// Hash is HashFile for what is left in a reader.
func Hash(r io.Reader) (string, error) {
	h := sha256.New()
	_, err := io.Copy(h, r)
	return hex.EncodeToString(h.Sum(nil)), err
}

// SeenFrom returns in with its path relative to dir, where there is one that does not spell out the user's home.
func (in Input) SeenFrom(dir string) Input {
	in.Relative = ""
	dir, err := Resolve(dir)
	if err == nil && in.Path != "" && (inHome(in.Path) == "" || inHome(dir) != "") {
		relative, _ := filepath.Rel(dir, in.Path)
		in.Relative = filepath.ToSlash(relative)
	}
	return in
}

// home returns the user's home, whose path holds the user's name, or "".
func home() string {
	dir, _ := os.UserHomeDir()
	if dir, err := filepath.EvalSymlinks(dir); err == nil && filepath.IsAbs(dir) && dir != filepath.Dir(dir) {
		return dir
	}
	return ""
}

// inHome returns an absolute path as seen from the user's home, or "" if it lies elsewhere.
func inHome(path string) string {
	if relative, err := filepath.Rel(home(), path); err == nil && path != "" && filepath.IsLocal(relative) {
		return relative
	}
	return ""
}

// stored is an Input as JSON, with ~ for the user's home.
type stored struct {
	plain
	Home string `json:"home,omitempty"` // a hash of the home's path, which tells one user's ~ from another's
}

// plain is an Input without its methods.
type plain Input

func homeHash() string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(home()))) }

// MarshalJSON implements json.Marshaler.
func (in Input) MarshalJSON() ([]byte, error) {
	s := stored{plain: plain(in)}
	if relative := inHome(in.Path); relative != "" {
		s.Path, s.Home = "~/"+filepath.ToSlash(relative), homeHash()
	}
	return json.Marshal(s)
}

// UnmarshalJSON implements json.Unmarshaler.
func (in *Input) UnmarshalJSON(data []byte) error {
	var s stored
	err := json.Unmarshal(data, &s)
	if s.Home == homeHash() {
		s.Path = filepath.Join(home(), strings.TrimPrefix(s.Path, "~/"))
	}
	*in = Input(s.plain)
	in.Path = onDisk(in.Path, in.Hash)
	return err
}

// Find returns the file that the input of dir is now, or "": where it is if it was moved along with
// dir, or else where it was. A path that is not absolute is sought here, and in dir and each folder
// above it. Of several files it takes the one with the input's content.
func (in Input) Find(dir string) string {
	places := []string{in.Beside(dir), in.Path}
	if above, err := Resolve(dir); err == nil && in.Path != "" && !filepath.IsAbs(in.Path) {
		for below := ""; above != below; above, below = filepath.Dir(above), above {
			places = append(places, filepath.Join(above, in.Path))
		}
	}
	var files []string
	for _, place := range places {
		if file, err := Resolve(onDisk(place, in.Hash)); err == nil && place != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return withHash(files, in.Hash)
}

// withHash returns the first of some files that has a hash, or else the last, which it need not read.
func withHash(files []string, hash string) string {
	for i, file := range files {
		if i == len(files)-1 {
			return file
		}
		if got, _ := HashFile(file); got == hash {
			return file
		}
	}
	return ""
}

// Beside returns where the input is if it was moved along with dir.
func (in Input) Beside(dir string) string {
	dir, err := Resolve(dir)
	if err != nil || in.Relative == "" {
		return ""
	}
	return onDisk(filepath.Join(dir, filepath.FromSlash(in.Relative)), in.Hash)
}

// onDisk returns the path that a record stands for. JSON holds only UTF-8, so each
// other byte of a name was recorded as U+FFFD. Among several such files, the hash decides.
func onDisk(path, hash string) string {
	if _, err := os.Lstat(path); err == nil || !strings.Contains(path, "\uFFFD") {
		return path
	}
	literal := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "\uFFFD", "[\uFFFD]")
	matches, _ := filepath.Glob(literal.Replace(path))
	return cmp.Or(withHash(matches, hash), path)
}
