package outdir

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"separate/internal/filename"
)

// Commit replaces the earlier results by the staged and the kept files, or
// fails and changes nothing. settings is any text that differs whenever the
// results would: Complete compares it. The notes are for the user: which files
// were set aside, and why the folder is not the expected one.
func (f *Folder) Commit(settings string) (notes []string, err error) {
	moves, err := f.prepare(settings)
	if err != nil {
		return nil, explain(f.dir, err)
	}
	if err := f.exchange(moves); err != nil {
		return nil, errors.Join(err, f.rollBack())
	}
	f.removeEmptied(moves)
	return f.notes, nil
}

// exchange makes the moves, and then the rename that settles them.
func (f *Folder) exchange(moves []move) error {
	for _, m := range moves {
		if err := f.apply(m); err != nil {
			return explain(f.path(m.visible()), err)
		}
	}
	return explain(f.path(ManifestName), os.Rename(f.staged(proposalName), f.path(ManifestName)))
}

// prepare does all of a commit that needs space or time, and returns the renames that remain.
func (f *Folder) prepare(settings string) ([]move, error) {
	next := Manifest{manifestVersion, f.input.seenFrom(f.dir), settings, maps.Clone(f.kept)}
	for name, file := range f.files {
		if err := file.Close(); err != nil {
			return nil, err
		}
		next.Files[name] = file.hash
	}
	p := planner{Folder: f, untouched: f.untouched(), next: next.Files}
	moves := p.plan()
	if err := writeRecord(f.staged(proposalName), next); err != nil {
		return nil, err
	}
	if err := writeRecord(f.staged(journalName), moves); err != nil {
		return nil, err
	}
	return moves, f.flush(moves)
}

// flush waits for the disk where earlier results are about to be given up, so
// that a power cut cannot take both them and the new ones.
func (f *Folder) flush(moves []move) error {
	if len(f.earlier.Files) == 0 {
		return nil
	}
	paths := []string{f.staged(proposalName), f.staged(journalName)}
	for _, m := range moves {
		if m.Hash != "" {
			paths = append(paths, f.path(m.From))
		}
	}
	var g errgroup.Group
	g.SetLimit(16)
	for _, path := range paths {
		g.Go(func() error {
			file, err := os.OpenFile(path, os.O_RDWR, 0)
			if err != nil {
				return err
			}
			return errors.Join(file.Sync(), file.Close())
		})
	}
	return g.Wait()
}

// untouched returns the earlier results that are still as we wrote them.
func (f *Folder) untouched() map[string]bool {
	names := map[string]bool{}
	var mu sync.Mutex
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for name, hash := range f.earlier.Files {
		g.Go(func() error {
			if f.holds(name, hash) {
				mu.Lock()
				defer mu.Unlock()
				names[name] = true
			}
			return nil
		})
	}
	_ = g.Wait()
	return names
}

// holds reports whether name is a regular file with that hash.
func (f *Folder) holds(name, hash string) bool {
	if info, err := os.Lstat(f.path(name)); err != nil || !info.Mode().IsRegular() {
		return false
	}
	got, err := HashFile(f.path(name))
	return err == nil && got == hash
}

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
	if p.earlier.Files[name] == "" {
		why = "is not a result of this program"
	} else if p.untouched[name] {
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
