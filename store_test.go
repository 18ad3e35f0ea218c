package separate_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"separate"
	"separate/internal/dump"
	"separate/matrix"
	"separate/record"
	"separate/score"
	"separate/stereo"
	"separate/stft"
)

func drawMatrix(t *rapid.T, rows, cols int) *matrix.Matrix {
	values := rapid.OneOf(rapid.Float32Range(0, 1e15), rapid.Float32Range(0, 1), rapid.SampledFrom([]float32{0, 1.234, 1234}))
	return &matrix.Matrix{Rows: rows, Cols: cols, Data: rapid.SliceOfN(values, rows*cols, rows*cols).Draw(t, "matrix")}
}

// drawModel returns a model with any of the parts that a model may have.
func drawModel(t *rapid.T) *separate.Model {
	between := func(least, most int) int { return rapid.IntRange(least, most).Draw(t, "number") }
	m := &separate.Model{
		STFT: stft.Settings{Size: 8, Hop: between(1, 4), Window: stft.Hamming}, Rate: between(8000, 192_000),
		Gain: math.Ldexp(1, between(-40, 40)), Lags: between(1, 3), Recipe: separate.Blind,
		Power: rapid.Float64Range(1, 2).Draw(t, "power"), MaskPower: rapid.Float64Range(0.5, 4).Draw(t, "mask power"),
		Names: []string{"=1+1", `a,"b"`, "вио́ла"}[:between(1, 3)],
	}
	rank := between(len(m.Names), 5)
	m.W, m.H = drawMatrix(t, m.Lags*m.Bins(), rank), drawMatrix(t, rank, between(1, 6))
	for c := range rank {
		m.Stem = append(m.Stem, c%len(m.Names))
	}
	switch between(0, 2) {
	case 1:
		m.Gains = drawMatrix(t, between(1, 3), rank)
	case 2:
		m.Stereo = make([]stereo.Position, len(m.Names))
		for i := range 3 * len(m.Names) {
			m.Stereo[i/3][i%3] = rapid.SliceOfN(rapid.Float32Range(-0.5, 0.5), m.Bins(), m.Bins()).Draw(t, "position")
		}
	}
	for i := range between(0, 3) {
		loss := rapid.SliceOfN(rapid.Float64Range(0, 1e30), 1, 4).Draw(t, "loss")
		m.Loss = append(m.Loss, separate.Stage{Name: fmt.Sprint("stage ", i/2), Loss: loss})
	}
	if rank > 2 && between(0, 1) == 1 {
		regrouped, err := m.Regroup(separate.Drop([]int{0}), separate.Move([]int{1}, "new"))
		if err != nil {
			t.Fatal(err)
		}
		return regrouped
	}
	return m
}

func saved(t *testing.T, m *separate.Model) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := m.Save(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// edit changes a stored file.
func edit(t *testing.T, dir, file string, change func(text string) string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, file))
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, file), []byte(change(string(text))), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// shuffled reverses the columns, and the rows if asked, and saves as a German spreadsheet does.
func shuffled(rows bool) func(string) string {
	return func(text string) string {
		lines := strings.Split(strings.TrimSpace(text), "\n")
		if rows {
			slices.Reverse(lines[1:])
		}
		for i, line := range lines {
			cells := strings.Split(line, ",")
			slices.Reverse(cells[1:])
			lines[i] = strings.ReplaceAll(strings.Join(cells, ";"), ".", ",")
		}
		return "A title\r\n" + strings.Join(lines, "\r\n")
	}
}

func TestModelReadsBackExactlyWhateverASpreadsheetDid(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		want := drawModel(rt)
		dir := saved(t, want)
		if rapid.Bool().Draw(rt, "shuffled") {
			edit(t, dir, dump.TemplatesFile, shuffled(want.Lags == 1))
			edit(t, dir, dump.ActivationsFile, shuffled(true))
			if want.Gains != nil {
				edit(t, dir, "gains.csv", shuffled(true))
			}
			if want.Stereo != nil {
				edit(t, dir, "stereo.csv", shuffled(true))
			}
		}
		if got, err := separate.Load(dir); err != nil || !reflect.DeepEqual(got, want) {
			rt.Fatalf("got\n%+v, %v\nwant\n%+v", got, err, want)
		}
	})
}

func TestNoFileIsOverwritten(t *testing.T) {
	dir, mix := t.TempDir(), threeTones(500)[0]
	m := randomModel(mix, stft.Settings{Size: 32, Hop: 8}, 4, 1)
	for name, write := range map[string]func() error{
		"b.wav": func() error { return m.WriteStems(t.Context(), mix, dir) }, "run.json": func() error { return m.Save(dir) },
	} {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte("mine"), 0o666); err != nil {
			t.Fatal(err)
		}
		err := write()
		if text, _ := os.ReadFile(path); !errors.Is(err, fs.ErrExist) || string(text) != "mine" {
			t.Errorf("%s holds %.9q after %v", name, text, err)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("left behind: %v", entries)
	}
}

// smallModel has three components with two lags, in two stems.
func smallModel() *separate.Model {
	m := &separate.Model{
		STFT: stft.Settings{Size: 4, Hop: 1}, Rate: 8000, Gain: 1, Power: 2, MaskPower: 1, Lags: 2,
		W: matrix.New(6, 3), H: matrix.New(3, 2), Stem: []int{0, 1, 1}, Names: []string{"low", "high"},
		Loss: []separate.Stage{{Name: "fit", Loss: []float64{2, 1}}},
	}
	copy(m.W.Col(2), []float32{1, 4, 7, 3, 5, 9})
	return m
}

func TestNotesAreStoredInTheFilesTime(t *testing.T) {
	dir, m := t.TempDir(), smallModel()
	m.Played = []score.Played{{Note: score.Note{Start: 0.5, End: 1, Pitch: 60, Velocity: 9}, Component: m.Components(0)[0]}}
	m.Beats = []score.Beat{{Seconds: 0.25, Number: 3, Metre: score.Metre{Count: 3, Unit: 4}}}
	a := dump.Analysis{Run: m.Record(record.Run{Input: record.Input{From: 16_000}}), W: m.W, H: m.H, Notes: m.Notes(), Played: m.Played}
	for _, f := range a.Files() {
		var content bytes.Buffer
		if err := errors.Join(f.Write(&content), os.WriteFile(filepath.Join(dir, f.Name), content.Bytes(), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	stored, err := score.ReadFile(filepath.Join(dir, "notes.csv"))
	if err != nil || stored.Parts[0].Notes[0].Start != 2.5 {
		t.Errorf("stored %+v, %v; want a note at 2.5 s", stored, err)
	}
	if got, err := separate.Load(dir); err != nil || !reflect.DeepEqual(got.Notes(), m.Notes()) {
		t.Errorf("loaded %+v, %v", got, err)
	}
}

func TestTemplatesOfAStemAreMagnitudesSummedOverLags(t *testing.T) {
	dir := saved(t, smallModel())
	edit(t, dir, dump.TemplatesFile, shuffled(false))
	e, err := dump.ReadTemplates(filepath.Join(dir, dump.TemplatesFile), "HIGH")
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(e.Hz, []float64{0, 2000, 4000}) || e.W.Cols != 2 || !slices.Equal(e.W.Col(1), []float32{2, 3, 4}) {
		t.Errorf("got %v at %v Hz", e.W, e.Hz)
	}
}

func TestAGivenFactorFollowsItsLabels(t *testing.T) {
	path := filepath.Join(t.TempDir(), "w.csv")
	if err := os.WriteFile(path, []byte("hz;component2;component1\n1.000;5;6\n0;1;2\n500,5;3;4\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := dump.ReadFactor(path)
	if err != nil || !slices.Equal(f.Hz, []float64{0, 500.5, 1000}) || !slices.Equal(f.Values.Data, []float32{2, 4, 6, 1, 3, 5}) {
		t.Errorf("got %v at %v Hz, %v", f.Values, f.Hz, err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	for _, c := range []struct{ file, from, to, want string }{
		{dump.RunFile, `"format": 2`, `"format": 99, "stems": 7`, "use a newer release"},
		{dump.RunFile, `"format": 2`, `"format": 0`, "no format version"},
		{dump.RunFile, `"input": {`, `"input": [`, "damaged"},
		{dump.RunFile, `"rank": 3`, `"rank": 2000000000`, "3 components for a rank of 2000000000"},
		{dump.RunFile, `"fft": 4`, `"fft": 2000000000`, "FFT"},
		{dump.RunFile, `"name": "high"`, `"name": "LOW"`, "no name of its own"},
		{dump.RunFile, `"stem": "low"`, `"stem": "other"`, "in none of its stems"},
		{dump.RunFile, `"tensor": false`, `"tensor": true`, "gains.csv"},
		{dump.RunFile, `"stereo_filter": false`, `"stereo_filter": true`, "stereo.csv"},
		{dump.TemplatesFile, "hz,component1", "hz,component2", `the column "component1"`},
		{dump.TemplatesFile, "\n2000,", "\n4000,", "which lag"},
		{dump.ActivationsFile, "0.000125,", "0,", "where 0.000125 belongs"},
		{dump.ActivationsFile, "seconds", "time", "no rows below a header"},
		{dump.TemplatesFile, ",9", ",-9", "negative"},
		{dump.TemplatesFile, "4000,0,0,9\n", "", "5 rows"},
		{"loss.csv", "1,1\n", "", "fewer iterations"},
	} {
		dir := saved(t, smallModel())
		edit(t, dir, c.file, func(text string) string { return strings.Replace(text, c.from, c.to, 1) })
		if _, err := separate.Load(dir); err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), dir) {
			t.Errorf("%s with %s: got %v, want its path and %q", c.file, c.to, err, c.want)
		}
	}
}

// FuzzRun checks that a run.json is refused, or else gives a model that can be
// described, regrouped and stored again.
func FuzzRun(f *testing.F) {
	plain := smallModel()
	regrouped, err := plain.Regroup(separate.Drop([]int{1}))
	if err != nil {
		f.Fatal(err)
	}
	for _, m := range []*separate.Model{plain, regrouped} {
		seed, err := json.Marshal(m.Record(record.Run{}))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := saved(t, plain)
		edit(t, dir, dump.RunFile, func(string) string { return string(data) })
		m, err := separate.Load(dir)
		if err != nil {
			return
		}
		if m, err = m.Regroup(separate.Move([]int{0}, "moved")); err != nil {
			t.Fatal(err)
		}
		m.Masks([]int{0})
		if _, err := separate.Load(saved(t, m)); err != nil {
			t.Fatal(err)
		}
	})
}
