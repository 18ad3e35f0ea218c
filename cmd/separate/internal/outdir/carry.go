package outdir

import (
	"maps"
	"os"
	"slices"

	"separate/internal/manifest"
)

// A Carried is an earlier result that stays as it is, under a name that may be new.
type Carried struct{ From, To string }

// Carry stages earlier results again, without a copy. It reports whether it could: they, and the
// results that they were made from, must be as we wrote them, on a file system that has hard links.
func (f *Folder) Carry(files []Carried, sources []string) bool {
	needed := slices.Clone(sources)
	for _, c := range files {
		needed = append(needed, c.From)
	}
	if !f.Untouched(needed) {
		return false
	}
	staged := map[string]*File{}
	for _, c := range files {
		part := f.nextPart()
		if !manifest.CanList(c.To) || f.isInput(c.To) || os.Link(f.path(c.From), f.staged(part)) != nil {
			return false
		}
		staged[c.To] = &File{path: f.path(c.To), part: part, closed: true, hash: f.earlier.Files[c.From]}
	}
	maps.Copy(f.files, staged)
	return true
}

// Untouched reports whether some earlier results are all as we wrote them.
func (f *Folder) Untouched(names []string) bool {
	untouched := f.untouched()
	return !slices.ContainsFunc(names, func(name string) bool { return !untouched[name] })
}
