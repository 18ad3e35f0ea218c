// Package filename makes names for files that every common file system takes.
package filename

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxStemName is in bytes. File systems allow 255.
const maxStemName = 100

// device matches the names that Windows reserves, with any extension.
var device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(\.|$)`)

// Of returns a file name for each stem, with the extension ext (".wav").
// The names are valid on Linux, macOS and Windows, and differ from each other
// and from those taken even where letter case and Unicode form are ignored.
func Of(stems []string, ext string, taken ...string) []string {
	used := map[string]bool{}
	for _, name := range taken {
		used[Fold(name)] = true
	}
	names := make([]string, len(stems))
	for i, stem := range stems {
		base := cmp.Or(Portable(stem), fmt.Sprint("stem", i+1))
		names[i] = base + ext
		for n := 2; used[Fold(names[i])]; n++ {
			names[i] = fmt.Sprintf("%s-%d%s", base, n, ext)
		}
		used[Fold(names[i])] = true
	}
	return names
}

// Fold returns one spelling for all names that some file system takes for the same.
func Fold(name string) string { return cases.Fold().String(norm.NFD.String(name)) }

// Portable returns text as a name that is not hidden, is no option, and has no
// character that a file system forbids. It may be empty.
func Portable(text string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || strings.ContainsRune(`<>:"/\|?*`, r) {
			return '_'
		}
		return r
	}, text)
	name = strings.TrimRight(Truncate(strings.TrimLeft(name, ". -"), maxStemName), ". ")
	return device.ReplaceAllString(name, "${1}_$2")
}

// Truncate cuts text to at most size bytes, between characters.
func Truncate(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "")
}
