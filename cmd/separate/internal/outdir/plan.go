package outdir

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"separate/internal/filename"
)

// A planner lists the renames of a commit.
type planner struct {
	*Folder
	untouched map[string]bool
	next      map[string]string
	moves     []move
}

func (p *planner) plan() []move {
	for _, name := range slices.Sorted(maps.Keys(p.earlier.Files)) {
		if p.next[name] == "" && !p.isInput(name) && !p.isGuide(name) {
			p.vacate(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		file := p.files[name]
		if p.untouched[name] && p.earlier.Files[name] == file.hash {
			continue
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if info, err := os.Stat(p.path(dir)); err != nil || !info.IsDir() {
				p.vacate(dir)
			}
		}
		p.vacate(name)
		p.moves = append(p.moves, move{From: stagingName + "/" + file.part, To: name, Hash: file.hash})
	}
	return p.moves
}

// setAside moves the earlier results into a subfolder, with their manifest.
// Those that this run reads stay, unless they are in the way.
func (p *planner) setAside() error {
	sub, manifest := p.freeFolder(p.aside), p.earlier
	for _, name := range slices.Sorted(maps.Keys(manifest.Files)) {
		if exists(p.path(name)) && !p.isInput(name) && (!p.isGuide(name) || p.next[name] != "") {
			p.moves = append(p.moves, move{From: name, To: sub + "/" + name})
		}
	}
	clear(p.untouched)
	if manifest.Input.Relative != "" {
		manifest.Input.Relative = "../" + manifest.Input.Relative
	}
	if err := writeRecord(p.staged(earlierName), manifest); err != nil {
		return err
	}
	hash, err := HashFile(p.staged(earlierName))
	p.moves = append(p.moves, move{From: stagingName + "/" + earlierName, To: sub + "/" + ManifestName, Hash: hash})
	p.note("the earlier results were %s, so they are kept whole in %s", p.aside, p.path(sub))
	return err
}

// vacate frees a name: a file of ours goes to the staging folder, to be deleted
// with it, and any other is set aside.
func (p *planner) vacate(name string) {
	if !exists(p.path(name)) || p.leaves(name) {
		return
	}
	if p.untouched[name] && !p.isGuide(name) {
		p.moves = append(p.moves, move{From: name, To: fmt.Sprintf("%s/%d.old", stagingName, len(p.moves))})
		return
	}
	aside := p.freeName(name, p.next)
	p.moves = append(p.moves, move{From: name, To: aside})
	why := "was edited"
	switch {
	case p.earlier.Version == 0:
		why = "may be yours, as the folder has no " + ManifestName
	case p.earlier.Files[name] == "":
		why = "is not a result of this program"
	case p.untouched[name]:
		why = "is read by this run"
	}
	p.note("%s %s, so it is kept as %s", p.path(name), why, path.Base(aside))
}

// leaves reports whether the file is already to be moved, perhaps under
// another spelling that the file system takes for the same name.
func (p *planner) leaves(name string) bool {
	folded := filename.Fold(name)
	return slices.ContainsFunc(p.moves, func(m move) bool {
		return m.From == name || m.Hash == "" && filename.Fold(m.From) == folded && sameFile(p.path(m.From), p.path(name))
	})
}

func (p *planner) isGuide(name string) bool {
	return slices.ContainsFunc(p.guides, func(guide string) bool { return sameFile(guide, p.path(name)) })
}

// freeName returns a name, unused now and in next, under which to set a file aside.
func (f *Folder) freeName(name string, next map[string]string) string {
	for n := 1; ; n++ {
		if aside := asideName(name, n); next[aside] == "" && !exists(f.path(aside)) {
			return aside
		}
	}
}
