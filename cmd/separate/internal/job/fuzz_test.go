package job

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing"
	"testing/fstest"

	"separate"
	"separate/internal/manifest"
)

// storedFiles are those that a regrouping reads.
var storedFiles = []string{
	runName, manifest.Name, "analysis/templates.csv", "analysis/activations.csv", "analysis/stereo.csv", "analysis/loss.csv", "analysis/notes.csv",
}

// frozen returns a folder of an earlier release. It is to get stems only, since pictures would take nearly all the time.
func frozen(f *testing.F, format string) fstest.MapFS {
	dir, files := os.DirFS("../../testdata/"+format), fstest.MapFS{}
	for _, name := range append([]string{"../mix.wav"}, storedFiles...) {
		data, err := fs.ReadFile(dir, path.Join("mix", name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a model need not have every table
			f.Fatal(err)
		}
		data = bytes.Replace(data, []byte(`"pictures"`), []byte(`"stems_only": true, "pictures"`), 1)
		files[path.Join("mix", name)] = &fstest.MapFile{Data: data}
	}
	return files
}

// FuzzStoredFolder changes one file of a stored folder. It is then refused and left as it was, or gives stems.
func FuzzStoredFolder(f *testing.F) {
	folders := []fstest.MapFS{frozen(f, "format1"), frozen(f, "format2")}
	for folder := range folders {
		for file, name := range storedFiles {
			f.Add(uint8(folder), uint8(file), folders[folder]["mix/"+name].Data)
		}
	}
	f.Fuzz(func(t *testing.T, folder, file uint8, content []byte) {
		root := t.TempDir()
		dir := filepath.Join(root, "mix")
		changed := filepath.Join(dir, storedFiles[int(file)%len(storedFiles)])
		if err := cmp.Or(os.CopyFS(root, folders[int(folder)%len(folders)]), os.WriteFile(changed, content, 0o666)); err != nil {
			t.Fatal(err)
		}
		result, err := Regroup(t.Context(), dir, Regrouping{Stems: []Assignment{{"moved", "1@0.8-1.2"}}, Progress: func(separate.Progress) {}})
		if err != nil {
			if now, _ := os.ReadFile(changed); !bytes.Equal(now, content) || exists(filepath.Join(dir, "moved.wav")) {
				t.Fatalf("the folder has changed after %v", err)
			}
			return
		}
		for _, name := range (&results{run: result.Run}).page().StemFiles {
			if !exists(filepath.Join(dir, name)) {
				t.Errorf("%s is missing", name)
			}
		}
	})
}
