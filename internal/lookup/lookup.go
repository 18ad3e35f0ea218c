// Package lookup finds what a user's word stands for in a result. Whatever the summary prints
// beside a stem can be typed: its name, its file, its instrument, a drum or a note.
package lookup

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"separate/internal/filename"
	"separate/internal/recipe"
	"separate/record"
)

// Stem returns the stem that has a name, a synonym of it, or a file of that name. It returns -1 if there is none.
func Stem(r *record.Run, word string) int {
	names, _ := r.Grouping()
	if stem := r.Stem(word); stem >= 0 {
		return stem
	}
	if ext := path.Ext(word); ext != "" {
		return recipe.IndexOfName(filename.Of(names, ext), word)
	}
	return slices.IndexFunc(names, func(name string) bool { return recipe.SameInstrument(name, word) })
}

// Found is what a word stands for. Both lists count from 0.
type Found struct {
	Stems      []int // empty if the word stands only for some components, as "kick" does within the drums
	Components []int
}

// Find returns the stem of a name, or else the stems of an instrument, or else the components of a sound or a note.
func Find(r *record.Run, word string) (f Found, _ error) {
	names, stems := r.Grouping()
	named := Stem(r, word)
	for stem, s := range r.Stems {
		if stem == named || named < 0 && s.Instrument != "" && recipe.SameInstrument(s.Instrument, word) {
			f.Stems = append(f.Stems, stem)
		}
	}
	for i, c := range r.Components {
		labelled := word != "" && c.Stem != "" && (recipe.SameInstrument(c.Sound, word) || strings.EqualFold(c.Note, word))
		if slices.Contains(f.Stems, stems[i]) || f.Stems == nil && labelled {
			f.Components = append(f.Components, i)
		}
	}
	if f.Stems == nil && f.Components == nil {
		return f, fmt.Errorf("there is no stem named %q: the stems are %s", word, strings.Join(names, ", "))
	}
	return f, nil
}

// SplitPassage returns what stands before and after an item's last @, unless that is part of a stem's name.
func SplitPassage(r *record.Run, item string) (what, when string, found bool) {
	at := strings.LastIndex(item, "@")
	if at < 0 || Stem(r, item) >= 0 {
		return item, "", false
	}
	return strings.TrimSpace(item[:at]), strings.TrimSpace(item[at+1:]), true
}

// mostCommas is the most that the name of a stem may hold.
const mostCommas = 64

// Items splits a list at the commas that are not within the name of a stem.
func Items(r *record.Run, list string) (items []string) {
	for parts := strings.Split(list, ","); len(parts) > 0; {
		item := func(n int) string { return strings.TrimSpace(strings.Join(parts[:n], ",")) }
		n := min(len(parts), mostCommas+1)
		for ; n > 1; n-- {
			if what, _, _ := SplitPassage(r, item(n)); Stem(r, what) >= 0 {
				break
			}
		}
		items, parts = append(items, item(n)), parts[n:]
	}
	return items
}

// Instruments splits a list of instruments, between which people also type spaces, semicolons and plus signs.
func Instruments(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;+", r) })
}

// Words returns each word of a list once. A stem is called by its own name.
func Words(r *record.Run, list string) (words []string) {
	for _, item := range Items(r, list) {
		parts := Instruments(item)
		if parts == nil || Stem(r, item) >= 0 {
			parts = []string{item}
		}
		for _, word := range parts {
			if stem := Stem(r, word); stem >= 0 {
				word = r.Stems[stem].Name
			}
			if recipe.IndexOfName(words, word) < 0 {
				words = append(words, word)
			}
		}
	}
	return words
}

// Components returns those that any of some words stands for.
func Components(r *record.Run, words []string) (components []int, _ error) {
	for _, word := range words {
		f, err := Find(r, word)
		if err != nil {
			return nil, err
		}
		components = append(components, f.Components...)
	}
	return components, nil
}
