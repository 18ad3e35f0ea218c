package outdir

import (
	"fmt"
	"maps"
	"os"
)

// A Carried is an earlier result that stays as it is, under a name that may be new.
type Carried struct{ From, To string }

// Carry stages earlier results again, without a copy. It reports whether it could: they, and the
// results that they were made from, must be as we wrote them, on a file system that has hard links.
func (f *Folder) Carry(files []Carried, sources []string) bool {
	untouched, staged := f.untouched(), map[string]*File{}
	for _, name := range sources {
		if !untouched[name] {
			return false
		}
	}
	for _, c := range files {
		f.created++
		part := fmt.Sprint(f.created, partSuffix)
		if !untouched[c.From] || !validName(c.To) || f.isInput(c.To) || os.Link(f.path(c.From), f.staged(part)) != nil {
			return false
		}
		staged[c.To] = &File{path: f.path(c.To), part: part, closed: true, hash: f.earlier.Files[c.From]}
	}
	maps.Copy(f.files, staged)
	return true
}
