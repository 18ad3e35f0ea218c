package outdir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"separate/internal/filename"
	"separate/internal/manifest"
	_ "separate/internal/seeded"
)

// folderOf runs the input and returns the name of its folder.
func (p project) folderOf(input string) string {
	f := p.claim(input)
	commit(p, f, files{"stem": input})
	if filepath.Dir(f.Path()) != p.path("out") {
		p.Fatalf("%s is not in the output folder", f.Path())
	}
	return filepath.Base(f.Path())
}

func (p project) wantFolder(input, want string) {
	p.Helper()
	if got := p.folderOf(input); got != want {
		p.Errorf("%s has the folder %s, want %s", input, got, want)
	}
}

func TestNamesakesKeepTheirOwnFolders(t *testing.T) {
	p := newProject(t)
	put(t, p.home, files{"live/mix.wav": "b", "live/mix.flac": "c", "copy/mix.wav": "music", "x/live/mix.wav": "d", "y/live/mix.wav": "e"})
	for range 2 {
		p.wantFolder("mix.wav", "mix")
		p.wantFolder("live/mix.wav", "mix-live")
		p.wantFolder("live/mix.flac", "mix-live-flac")
		p.wantFolder("copy/mix.wav", "mix-copy")
		p.wantFolder("x/live/mix.wav", "mix-live-wav")
		p.wantFolder("y/live/mix.wav", folderNames(p.input("y/live/mix.wav"))[3])
	}
	check(t, os.RemoveAll(p.path("out/mix")))
	p.wantFolder("live/mix.wav", "mix-live")
}

func TestAnInputKeepsItsFolderWhenExportedAgainOrMoved(t *testing.T) {
	p := newProject(t)
	p.wantFolder("mix.wav", "mix")
	put(t, p.home, files{"mix.wav": "louder", "archive/x": "", "new/mix.wav": "other"})
	if notes := commit(t, p.claim("mix.wav"), nil); len(notes) != 1 || !strings.Contains(notes[0], "has changed") {
		t.Errorf("notes: %q", notes)
	}
	check(t, os.Rename(p.path("mix.wav"), p.path("archive/mix.wav")))
	p.wantFolder("new/mix.wav", "mix-new")
	p.wantFolder("archive/mix.wav", "mix")
}

func TestPipesAreToldApartByContent(t *testing.T) {
	root := t.TempDir()
	var folders []string
	for _, content := range []string{"a", "b", "a", "b"} {
		in, err := manifest.Identify("-", strings.NewReader(content))
		check(t, err)
		f, err := Claim(t.Context(), root, in, ByFile)
		check(t, err)
		commit(t, f, nil)
		folders = append(folders, filepath.Base(f.Path()))
	}
	if folders[0] != "stdin" || folders[1] == "stdin" || !slices.Equal(folders[:2], folders[2:]) {
		t.Errorf("folders: %q", folders)
	}
}

func TestOddNames(t *testing.T) {
	p := newProject(t)
	long := strings.Repeat("é", 125)
	for input, want := range map[string]string{
		"...wav": "__", "..wav": "_", "-a [1] 100%.v2.wav": "-a [1] 100%.v2", "音楽.WAV": "音楽", "plain": "plain", long + ".wav": long,
	} {
		put(t, p.home, files{input: "music", "b/" + input: "other"})
		p.wantFolder(input, want)
		if p.folderOf("b/"+input) == want {
			t.Errorf("two inputs share %s", want)
		}
	}
}

func TestWhatIsNotOursIsLeftAlone(t *testing.T) {
	manifest := "out/mix/" + manifest.Name
	for _, theirs := range []files{
		{"out/mix": "a file"},
		{manifest: "{", "out/mix/stem": "?"},
		{manifest: `{"version": 2}`},
		{manifest: `{"version": 1, "files": {"../../mix.wav": ""}}`},
	} {
		p := newProject(t)
		put(t, p.home, theirs)
		p.folderOf("mix.wav")
		got := tree(t, p.home)
		for name, text := range theirs {
			if got[name] != text {
				t.Errorf("%s was changed", name)
			}
		}
	}
}

func TestAnUnusableRootIsOneLine(t *testing.T) {
	p := newProject(t)
	_, err := Claim(t.Context(), p.path("mix.wav"), p.input("mix.wav"), ByFile)
	if err == nil || !strings.Contains(err.Error(), "choose another") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheSameInputWaits(t *testing.T) {
	p := newProject(t)
	put(t, p.home, files{"live/mix.wav": "other"})
	p.claim("mix.wav")
	p.wantFolder("live/mix.wav", "mix-live")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Claim(ctx, p.path("out"), p.input("mix.wav"), ByFile); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentRunsNeverMix(t *testing.T) {
	const inputs, runsEach = 8, 4
	p := newProject(t)
	var wg sync.WaitGroup
	for i := range inputs {
		name := fmt.Sprint(i, "/take/mix.wav")
		put(t, p.home, files{name: name})
		in := p.input(name)
		for run := range runsEach {
			wg.Go(func() {
				f, err := Claim(t.Context(), p.path("out"), in, ByFile)
				if err != nil {
					t.Error(err)
					return
				}
				if run%2 == 0 { // the others fail
					_, err = f.Commit(name)
				}
				if err := errors.Join(err, f.Close()); err != nil {
					t.Error(err)
				}
			})
		}
	}
	wg.Wait()
	owners := map[string]bool{}
	manifests, _ := filepath.Glob(p.path("out/*/" + manifest.Name))
	for _, path := range manifests {
		m, err := manifest.Read(filepath.Dir(path))
		check(t, err)
		owners[m.Settings] = true
	}
	if len(owners) != inputs || len(manifests) != inputs {
		t.Errorf("%d folders for %d of %d inputs", len(manifests), len(owners), inputs)
	}
}

func TestFileNames(t *testing.T) {
	stems := []string{"Violin I", "violin i", "../../x", "", "AUX", "nul.txt", "-rf", "é", "e\u0301", "a\nb", "stem4"}
	want := []string{"Violin I", "violin i-2", "_.._x", "stem4", "AUX_", "nul_.txt", "rf", "é", "e\u0301-2", "a_b", "stem4-2"}
	if got := filename.Of(stems, ""); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[aA./\\ ]{0,3}`), rapid.StringN(90, 300, -1), rapid.Just("\xFF"))
		seen := map[string]bool{}
		for _, name := range filename.Of(rapid.SliceOf(text).Draw(t, "stems"), ".wav") {
			if !manifest.CanList(name) || strings.ContainsAny(name, `/\:`) || len(name) > 128 || !utf8.ValidString(name) || seen[strings.ToLower(name)] {
				t.Fatalf("%q is not a usable name", name)
			}
			seen[strings.ToLower(name)] = true
		}
	})
}
