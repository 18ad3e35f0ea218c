package outdir

import (
	"maps"
	"os"
	"path"
	"slices"

	"separate/internal/filename"
	"separate/internal/manifest"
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

// losesResults reports whether an earlier result, as we wrote it, is not among the next.
func (p *planner) losesResults() bool {
	for name := range p.untouched {
		if p.next[name] != p.earlier.Files[name] {
			return true
		}
	}
	return false
}

// setAside moves the earlier results into a subfolder, with their manifest.
// Those that this run reads are copied, and stay unless they are in the way.
func (p *planner) setAside() error {
	sub, earlier := p.freeFolder("regrouped"), p.earlier
	for _, name := range slices.Sorted(maps.Keys(earlier.Files)) {
		switch {
		case !exists(p.path(name)):
		case p.isInput(name) || p.isGuide(name) && p.next[name] == "":
			copied, err := p.stageCopy(name)
			if err != nil {
				return err
			}
			p.moves = append(p.moves, move{From: stagingName + "/" + copied.part, To: sub + "/" + name, Hash: copied.hash})
		default:
			p.moves = append(p.moves, move{From: name, To: sub + "/" + name})
		}
	}
	clear(p.untouched)
	if earlier.Input.Relative != "" {
		earlier.Input.Relative = "../" + earlier.Input.Relative
	}
	if err := writeJSON(p.staged(earlierName), earlier); err != nil {
		return err
	}
	hash, err := manifest.HashFile(p.staged(earlierName))
	p.moves = append(p.moves, move{From: stagingName + "/" + earlierName, To: sub + "/" + manifest.Name, Hash: hash})
	p.note("the earlier results %s, so they are kept whole in %s", p.aside, p.path(sub))
	return err
}

// vacate frees a name: a file of ours goes to the staging folder, to be deleted
// with it, and any other is set aside.
func (p *planner) vacate(name string) {
	if !exists(p.path(name)) || p.leaves(name) {
		return
	}
	if p.untouched[name] && !p.isGuide(name) {
		p.moves = append(p.moves, move{From: name, To: stagingName + "/" + p.nextPart()})
		return
	}
	aside := p.freeName(name, p.next)
	p.moves = append(p.moves, move{From: name, To: aside})
	why := "was edited"
	switch {
	case p.earlier.Version == 0:
		why = "may be yours, as the folder has no " + manifest.Name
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
