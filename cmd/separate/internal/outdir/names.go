package outdir

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"separate/internal/filename"
	"separate/internal/manifest"
)

// Lengths of names in bytes. File systems allow 255.
const (
	maxFolderName = 255
	maxQualified  = 120 // of each half of "name-qualifier"
)

// aside matches the names that asideName gives.
var aside = regexp.MustCompile(`\.edited(-\d+)?(\.[^.]*)?$`)

// FileNames returns a file name for each stem, other than the input's if that lies in the folder.
func (f *Folder) FileNames(stems []string, ext string) []string {
	if name := filepath.Base(f.input.Path); f.isInput(name) {
		return filename.Of(stems, ext, name)
	}
	return filename.Of(stems, ext)
}

var stemsExtension = regexp.MustCompile(`(?i)\.stem\.(mp4|m4a)$`)

// BaseName returns a file's name without its extension, which for a file of several stems has two parts.
func BaseName(file string) string {
	name := strings.TrimSuffix(file, cmp.Or(stemsExtension.FindString(file), filepath.Ext(file)))
	if strings.Trim(name, ". ") == "" { // "...wav" must not become ".."
		return strings.Repeat("_", max(1, len(name)))
	}
	return name
}

// parentName returns the name of the folder that holds an input, or "".
func parentName(in manifest.Input) string {
	if in.Path == "" {
		return ""
	}
	return filename.Portable(filepath.Base(filepath.Dir(in.Path)))
}

// A Naming says what a new folder is named after.
type Naming int

// The namings of the folder of live/song.wav.
const (
	ByFile   Naming = iota // song
	ByBoth                 // song-live
	ByParent               // live
)

// folderNames returns the folders that in may have, best first: its name; with
// what tells it from a namesake, its parent folder and its extension; with a hash.
func folderNames(in manifest.Input) []string {
	name, ext := BaseName(in.Name), filepath.Ext(in.Name)
	names := []string{filename.Truncate(name, maxFolderName)}
	qualify := func(with string) {
		if with != "" {
			names = append(names, filename.Truncate(name, maxQualified)+"-"+with)
		}
	}
	if in.Path != "" {
		parent := parentName(in)
		qualify(parent)
		qualify(filename.Portable(parent + strings.ReplaceAll(ext, ".", "-")))
	}
	sum := sha256.Sum256([]byte(cmp.Or(in.Path, in.Hash)))
	qualify(fmt.Sprintf("%x", sum[:4]))
	qualify(fmt.Sprintf("%x", sum[:16]))
	return names
}

// asideName returns the nth name, from 1, under which a file may be set aside.
func asideName(name string, n int) string {
	ext := path.Ext(name)
	if n == 1 {
		return strings.TrimSuffix(name, ext) + ".edited" + ext
	}
	return fmt.Sprintf("%s.edited-%d%s", strings.TrimSuffix(name, ext), n, ext)
}

func isAside(name string) bool { return aside.MatchString(name) }
