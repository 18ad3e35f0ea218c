package outdir

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Lengths of names in bytes. File systems allow 255.
const (
	maxStemName   = 100
	maxFolderName = 255
	maxQualified  = 120 // of each half of "name-qualifier"
)

var (
	// device matches the names that Windows reserves, with any extension.
	device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(\.|$)`)
	// aside matches the names that asideName gives.
	aside = regexp.MustCompile(`\.edited(-\d+)?(\.[^.]*)?$`)
)

// FileNames returns a file name for each stem, with the extension ext (".wav").
// The names are valid on Linux, macOS and Windows, and differ from each other
// and from those taken even where letter case and Unicode form are ignored.
func FileNames(stems []string, ext string, taken ...string) []string {
	used := map[string]bool{}
	for _, name := range taken {
		used[fold(name)] = true
	}
	names := make([]string, len(stems))
	for i, stem := range stems {
		base := cmp.Or(portable(stem), fmt.Sprint("stem", i+1))
		names[i] = base + ext
		for n := 2; used[fold(names[i])]; n++ {
			names[i] = fmt.Sprintf("%s-%d%s", base, n, ext)
		}
		used[fold(names[i])] = true
	}
	return names
}

// FileNames is the function of that name, with the input's name taken if it lies in the folder.
func (f *Folder) FileNames(stems []string, ext string) []string {
	if name := filepath.Base(f.input.Path); f.isInput(name) {
		return FileNames(stems, ext, name)
	}
	return FileNames(stems, ext)
}

func fold(name string) string { return cases.Fold().String(norm.NFD.String(name)) }

// portable returns text as a name that is not hidden, is no option, and has no
// character that a file system forbids. It may be empty.
func portable(text string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || strings.ContainsRune(`<>:"/\|?*`, r) {
			return '_'
		}
		return r
	}, text)
	name = strings.TrimRight(truncate(strings.TrimLeft(name, ". -"), maxStemName), ". ")
	return device.ReplaceAllString(name, "${1}_$2")
}

// truncate cuts text to at most size bytes, between characters.
func truncate(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "")
}

// folderNames returns the folders that in may have, best first: its name; with
// what tells it from a namesake, its parent folder and its extension; with a hash.
func folderNames(in Input) []string {
	ext := filepath.Ext(in.Name)
	name := strings.TrimSuffix(in.Name, ext)
	if strings.Trim(name, ". ") == "" { // "...wav" must not become ".."
		name = strings.Repeat("_", max(1, len(name)))
	}
	names := []string{truncate(name, maxFolderName)}
	qualify := func(with string) {
		if with != "" {
			names = append(names, truncate(name, maxQualified)+"-"+with)
		}
	}
	if in.Path != "" {
		parent := portable(filepath.Base(filepath.Dir(in.Path)))
		qualify(parent)
		qualify(portable(parent + strings.ReplaceAll(ext, ".", "-")))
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
