package outdir

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	"pgregory.net/rapid"

	"separate/internal/manifest"
)

// files is content by name, with forward slashes.
type files = map[string]string

type testingT interface {
	Helper()
	Fatal(...any)
	Fatalf(string, ...any)
}

func check(t testingT, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func put(t testingT, dir string, content files) {
	t.Helper()
	for name, text := range content {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
	}
}

// tree returns every file under dir but the manifest, and empty folders as "name/".
func tree(t testingT, dir string) files {
	t.Helper()
	found := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || name == manifest.Name {
			return err
		}
		if !entry.IsDir() {
			text, err := os.ReadFile(filepath.Join(dir, name))
			found[name] = string(text)
			return err
		}
		if inside, _ := os.ReadDir(filepath.Join(dir, name)); len(inside) == 0 {
			found[name+"/"] = ""
		}
		return nil
	}))
	return found
}

func wantTree(t testingT, dir string, want files) {
	t.Helper()
	if got := tree(t, dir); !maps.Equal(got, want) {
		t.Fatalf("the folder holds\n%q, want\n%q", got, want)
	}
}

// A project is a temporary folder with mix.wav in it, and results in out/.
type project struct {
	*testing.T
	home string
}

func newProject(t *testing.T) project {
	p := project{t, t.TempDir()}
	put(t, p.home, files{"mix.wav": "music"})
	return p
}

func (p project) path(name string) string { return filepath.Join(p.home, name) }

func (p project) input(name string) manifest.Input {
	content, err := os.ReadFile(p.path(name))
	check(p, err)
	in, err := manifest.Identify(p.path(name), strings.NewReader(string(content)))
	check(p, err)
	return in
}

func (p project) claim(input string) *Folder {
	f, err := Claim(p.Context(), p.path("out"), p.input(input), ByFile)
	check(p, err)
	p.Cleanup(func() { _ = f.Close() })
	return f
}

func stage(t testingT, f *Folder, content files) {
	t.Helper()
	for name, text := range content {
		check(t, f.Write(name, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		}))
	}
}

func commit(t testingT, f *Folder, content files) (notes []string) {
	t.Helper()
	stage(t, f, content)
	notes, err := f.Commit("settings")
	check(t, err, f.Close())
	return notes
}

// kill leaves the folder as the death of the process would.
func kill(t testingT, f *Folder) {
	for _, file := range f.files {
		_ = file.file.Close()
	}
	check(t, f.lock.file.Unlock())
	f.lock, f.made = nil, nil
}

func TestARerunRemovesOnlyItsOwnFiles(t *testing.T) {
	p := newProject(t)
	dir := p.path("out/mix")
	commit(t, p.claim("mix.wav"), files{"1.wav": "a", "2.wav": "b", "3.wav": "c", "4.wav": "d", "components/1.wav": "e", "analysis/x": "f"})
	put(t, dir, files{"2.wav": "B", "4.wav": "D", "2.edited.wav": "older", "analysis/notes": "mine", "report": "mine too"})
	notes := commit(t, p.claim("mix.wav"), files{"1.wav": "g", "2.wav": "h", "report": "i"})
	wantTree(t, dir, files{
		"1.wav": "g", "2.wav": "h", "report": "i",
		"2.edited.wav": "older", "2.edited-2.wav": "B", "4.edited.wav": "D", "analysis/notes": "mine", "report.edited": "mine too",
	})
	if len(notes) != 3 {
		t.Errorf("notes: %q", notes)
	}
	for name, want := range map[string]bool{"1.wav": true, "4.edited.wav": true, "analysis/notes": false, "../../mix.wav": false} {
		if IsOutput(filepath.Join(dir, name)) != want {
			t.Errorf("IsOutput(%s) is not %v", name, want)
		}
	}
}

func TestAKillAtAnyRenameLosesNothing(t *testing.T) {
	names := rapid.SampledFrom([]string{"a.wav", "A.wav", "a.edited.wav", "b.wav", "sub/c.csv", "sub/d.csv"})
	results := rapid.MapOf(names, rapid.SampledFrom([]string{"x", "y"}))
	edits := rapid.MapOfN(names, rapid.Just("edited"), 0, 3)
	rapid.Check(t, func(rt *rapid.T) {
		p := newProject(t)
		dir := p.path("out/mix")
		if exists(p.path("MIX.WAV")) {
			t.Skip("the file system ignores letter case")
		}
		commit(rt, p.claim("mix.wav"), results.Draw(rt, "first"))
		put(rt, dir, edits.Draw(rt, "edits"))
		before, second := tree(rt, dir), results.Draw(rt, "second")

		f := p.claim("mix.wav")
		f.SetAside(rapid.SampledFrom([]string{"", "regrouped"}).Draw(rt, "aside"))
		stage(rt, f, second)
		moves, err := f.prepare("settings")
		check(rt, err)
		for _, m := range moves[:rapid.IntRange(0, len(moves)).Draw(rt, "renames made")] {
			check(rt, f.apply(m))
		}
		// The run that cleans up may be killed too.
		for _, m := range slices.Backward(moves[rapid.IntRange(0, len(moves)).Draw(rt, "renames not undone"):]) {
			check(rt, f.undo(m))
		}
		kill(rt, f)
		check(rt, p.claim("mix.wav").Close())
		wantTree(rt, dir, before)

		commit(rt, p.claim("mix.wav"), second)
		rest := tree(rt, dir)
		for name, text := range second {
			if rest[name] != text {
				rt.Fatalf("%s is %q", name, rest[name])
			}
			delete(rest, name)
		}
		maps.DeleteFunc(before, func(_, text string) bool { return text != "edited" })
		if !slices.Equal(slices.Collect(maps.Values(rest)), slices.Collect(maps.Values(before))) {
			rt.Fatalf("beside the results there is %q, and the user wrote %q", rest, before)
		}
	})
}

func TestAnEditAfterAKillSurvivesTheCleanUp(t *testing.T) {
	p := newProject(t)
	commit(t, p.claim("mix.wav"), files{"1.wav": "old"})
	f := p.claim("mix.wav")
	stage(t, f, files{"1.wav": "new"})
	moves, err := f.prepare("")
	check(t, err, f.apply(moves[0]), f.apply(moves[1]))
	kill(t, f)
	put(t, f.Path(), files{"1.wav": "edited"})
	check(t, p.claim("mix.wav").Close())
	wantTree(t, f.Path(), files{"1.wav": "old", "1.edited.wav": "edited"})
}

func TestAKillAfterTheLastRenameKeepsTheNewResults(t *testing.T) {
	p := newProject(t)
	commit(t, p.claim("mix.wav"), files{"1.wav": "old", "2.wav": "old"})
	f := p.claim("mix.wav")
	stage(t, f, files{"1.wav": "new"})
	_, err := f.Commit("")
	check(t, err)
	kill(t, f)
	check(t, p.claim("mix.wav").Close())
	wantTree(t, f.Path(), files{"1.wav": "new"})
}

func TestAFailedRenameUndoesTheCommit(t *testing.T) {
	p := newProject(t)
	commit(t, p.claim("mix.wav"), files{"1.wav": "old", "2.wav": "old"})
	f := p.claim("mix.wav")
	stage(t, f, files{"1.wav": "new", "2.wav": "new"})
	moves, err := f.prepare("")
	check(t, err, os.Remove(f.path(moves[3].From)))
	if f.exchange(moves) == nil {
		t.Fatal("no error")
	}
	check(t, f.Close())
	wantTree(t, f.Path(), files{"1.wav": "old", "2.wav": "old"})
}

func TestAFailedRunLeavesNoFolder(t *testing.T) {
	p := newProject(t)
	f := p.claim("mix.wav")
	failure := errors.New("no picture")
	if err := f.Write("analysis/x.png", func(io.Writer) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("Write returned %v", err)
	}
	if _, err := f.Commit(""); !errors.Is(err, failure) {
		t.Errorf("Commit returned %v", err)
	}
	check(t, f.Close())
	wantTree(t, p.home, files{"mix.wav": "music"})
}

func TestInputsInTheFolderAreNeverLost(t *testing.T) {
	p := newProject(t)
	put(t, p.home, files{"out/stem1/stem1.wav": "music"})
	f := p.claim("out/stem1/stem1.wav")
	if _, err := f.Create("stem1.wav"); err == nil {
		t.Error("the input's name was given out")
	}
	commit(t, f, files{f.FileNames([]string{"stem1"}, ".wav")[0]: "a", "flute.wav": "b", "oboe.wav": "c"})

	f = p.claim("out/stem1/stem1.wav")
	f.Protect(p.path("out/stem1/flute.wav"), p.path("out/stem1/oboe.wav"))
	commit(t, f, files{"flute.wav": "d"})
	wantTree(t, f.Path(), files{"stem1.wav": "music", "flute.wav": "d", "flute.edited.wav": "b", "oboe.wav": "c"})
}

func TestReopenKeepsChosenFiles(t *testing.T) {
	p := newProject(t)
	commit(t, p.claim("mix.wav"), files{"1.wav": "a", "2.wav": "b", "analysis/x": "c", "analysis/y": "d"})
	moved := project{t, filepath.Join(t.TempDir(), "moved")}
	check(t, os.Rename(p.home, moved.home))
	f, err := Reopen(t.Context(), moved.path("out/mix"))
	check(t, err)
	if path := f.Earlier().Input.Find(f.Path()); !sameFile(path, moved.path("mix.wav")) {
		t.Errorf("the input is sought at %s", path)
	}
	f.SetInput(moved.input("mix.wav"))
	f.Keep(func(name string) bool { return strings.HasPrefix(name, "analysis/") })
	commit(t, f, files{"bass.wav": "e", "analysis/y": "f"})
	wantTree(t, f.Path(), files{"bass.wav": "e", "analysis/x": "c", "analysis/y": "f"})
	commit(t, moved.claim("mix.wav"), files{"1.wav": "g"})
	wantTree(t, f.Path(), files{"1.wav": "g"})
}

func TestAHeldFileCostsNeitherTheOldResultsNorTheNew(t *testing.T) {
	p := newProject(t)
	commit(t, p.claim("mix.wav"), files{"1.wav": "a", "2.wav": "b"})
	t.Cleanup(func() { renameFile = os.Rename })
	renameFile = func(from, to string) error {
		if from == p.path("out/mix/2.wav") {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: fs.ErrPermission}
		}
		return os.Rename(from, to)
	}
	f := p.claim("mix.wav")
	stage(t, f, files{"1.wav": "c", "2.wav": "d"})
	if _, err := f.Commit(""); !errors.Is(err, errHeld) || !strings.Contains(err.Error(), p.path("out/mix/new")) {
		t.Errorf("got %v", err)
	}
	check(t, f.Close(), os.Remove(p.path("out/mix/new/"+manifest.Name)))
	wantTree(t, f.Path(), files{"1.wav": "a", "2.wav": "b", "new/1.wav": "c", "new/2.wav": "d"})
}

func TestAFileSystemWithoutLocks(t *testing.T) {
	t.Cleanup(func() { lockFile = (*flock.Flock).TryLock })
	const invalidFunction = syscall.Errno(1) // of Windows, under \\wsl$
	for _, lacking := range []error{syscall.ENOLCK, syscall.ENOTSUP, syscall.ENOSYS, invalidFunction} {
		lockFile = func(*flock.Flock) (bool, error) { return false, lacking }
		p := newProject(t)
		if notes := commit(t, p.claim("mix.wav"), files{"1.wav": "a"}); len(notes) != 1 || !strings.Contains(notes[0], lacking.Error()) {
			t.Errorf("notes: %q", notes)
		}
		wantTree(t, p.path("out/mix"), files{"1.wav": "a"})
	}
}

func TestTooLittleRoomIsRefused(t *testing.T) {
	f := newProject(t).claim("mix.wav")
	if err := f.CheckRoom(1e18); f.CheckRoom(1000) != nil || err == nil || !strings.Contains(err.Error(), "1000000000000 MB") {
		t.Errorf("got %v", err)
	}
}

func TestAnInputWhoseNameIsNotUTF8IsFoundAgain(t *testing.T) {
	p := newProject(t)
	if os.Mkdir(p.path("\xff [1]"), 0o777) != nil {
		t.Skip("the file system takes only UTF-8")
	}
	names := files{"\xff [1]/caf\xe8.wav": "one", "\xff [1]/caf\xe9.wav": "two"}
	put(t, p.home, names)
	for name := range names {
		f, err := Reopen(t.Context(), p.path("out/"+p.folderOf(name)))
		check(t, err)
		if path := f.Earlier().Input.Find(f.Path()); !sameFile(path, p.path(name)) {
			t.Errorf("%q is sought at %q", name, path)
		}
		check(t, f.Close())
		p.wantFolder(name, filepath.Base(f.Path()))
	}
}

func TestComplete(t *testing.T) {
	for name, change := range map[string]files{"nothing": nil, "the input": {"mix.wav": "new"}, "a stem": {"out/mix/1.wav": "b"}} {
		p := newProject(t)
		f := p.claim("mix.wav")
		if f.Complete("") {
			t.Error("an empty folder is complete")
		}
		commit(t, f, files{"1.wav": "a"})
		put(t, p.home, change)
		if f = p.claim("mix.wav"); f.Complete("settings") != (change == nil) || f.Complete("other settings") {
			t.Errorf("wrong answer after a change of %s", name)
		}
	}
}

func TestTheHashIsOfTheFinalBytes(t *testing.T) {
	p := newProject(t)
	f := p.claim("mix.wav")
	stage(t, f, files{"1.flac": "discarded"})
	file, err := f.Create("1.flac")
	check(t, err)
	_, err1 := io.WriteString(file, "xbc")
	_, err2 := file.Seek(0, io.SeekStart)
	_, err3 := io.WriteString(file, "a")
	check(t, err1, err2, err3)
	commit(t, f, nil)
	const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // FIPS 180-2
	if m, err := manifest.Read(f.Path()); err != nil || !maps.Equal(m.Files, files{"1.flac": abc}) {
		t.Errorf("got %v, %v", m.Files, err)
	}
}

// Each iteration writes the stems of four minutes of stereo into an empty folder.
func BenchmarkThreeStems(b *testing.B) {
	block := make([]byte, 128<<10)
	for b.Loop() {
		f, err := Claim(b.Context(), b.TempDir(), manifest.Input{Name: "mix.wav"}, ByFile)
		check(b, err)
		for _, name := range []string{"1.wav", "2.wav", "3.wav"} {
			check(b, f.Write(name, func(w io.Writer) (err error) {
				for n := 0; n < 85e6 && err == nil; n += len(block) {
					_, err = w.Write(block)
				}
				return err
			}))
		}
		commit(b, f, nil)
		check(b, os.RemoveAll(f.Path()))
	}
}

func TestAStagingFolderThatCannotBeRemovedFailsNoRun(t *testing.T) {
	p := newProject(t)
	t.Cleanup(func() { removeFile = os.Remove })
	removeFile = func(string) error { return syscall.EBUSY }
	for _, content := range []string{"a", "b", "c"} {
		commit(t, p.claim("mix.wav"), files{"1.wav": content})
		failed := p.claim("mix.wav")
		if !failed.Carry([]Carried{{"1.wav", "2.wav"}}, nil) {
			t.Log("the file system has no hard links")
		}
		check(t, failed.Close())
	}
	removeFile = os.Remove
	check(t, p.claim("mix.wav").Close())
	wantTree(t, p.path("out/mix"), files{"1.wav": "c"})
}
