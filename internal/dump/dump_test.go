package dump

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"separate"
	"separate/internal/matrix"
	_ "separate/internal/seeded"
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

func runOf(m *separate.Model) *Run {
	r := &Run{Input: Input{Rate: m.Rate, Channels: 2, From: int64(2 * m.Rate), Samples: 1}}
	r.Describe(m)
	return r
}

func save(t rapid.TB, dir string, m *separate.Model) {
	t.Helper()
	for _, f := range Files(runOf(m), m) {
		var content bytes.Buffer
		if err := f.Write(&content); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, f.Name), content.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestModelReadsBackExactly(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		want := drawModel(t)
		save(t, dir, want)
		_, got, err := Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got\n%+v\nwant\n%+v", got, want)
		}
	})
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
	m.Score = &score.Score{Parts: []score.Part{{Name: "low", Notes: []score.Note{{Start: 0.5, End: 1, Pitch: 60}}}}}
	save(t, dir, m)
	stored, err := score.ReadFile(filepath.Join(dir, notesFile))
	if err != nil || stored.Parts[0].Notes[0].Start != 2.5 {
		t.Errorf("stored %+v, %v; want a note at 2.5 s", stored, err)
	}
	if _, got, err := Load(dir); err != nil || !reflect.DeepEqual(got.Score, m.Score) {
		t.Errorf("loaded %+v, %v", got, err)
	}
}

func TestTemplatesOfAStemAreMagnitudesSummedOverLags(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, smallModel())
	e, err := ReadTemplates(filepath.Join(dir, TemplatesFile), "HIGH")
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(e.Hz, []float64{0, 2000, 4000}) || e.W.Cols != 2 || !slices.Equal(e.W.Col(1), []float32{2, 3, 4}) {
		t.Errorf("got %v at %v Hz", e.W, e.Hz)
	}
}

func TestDamageIsNamed(t *testing.T) {
	for _, c := range []struct{ file, from, to, want string }{
		{RunFile, `"format": 1`, `"format": 2, "stems": 7`, "use a newer release"},
		{RunFile, `"format": 1`, `"format": 0`, "no format version"},
		{RunFile, `"input": {`, `"input": [`, "damaged"},
		{RunFile, `"rank": 3`, `"rank": 2000000000`, "3 components for a rank of 2000000000"},
		{RunFile, `"fft": 4`, `"fft": 2000000000`, "FFT"},
		{RunFile, `"name": "high"`, `"name": "LOW"`, "no name of its own"},
		{RunFile, `"stem": "low"`, `"stem": "other"`, "in none of its stems"},
		{RunFile, `"tensor": false`, `"tensor": true`, gainsFile},
		{RunFile, `"stereo_filter": false`, `"stereo_filter": true`, stereoFile},
		{TemplatesFile, "hz,component1", "component1,hz", "make it the first"},
		{TemplatesFile, ",9", ",-9", "negative"},
		{TemplatesFile, "4000,0,0,9\n", "", "5 rows"},
		{lossFile, "1,1\n", "", "fewer iterations"},
	} {
		dir := t.TempDir()
		save(t, dir, smallModel())
		path := filepath.Join(dir, c.file)
		content, _ := os.ReadFile(path)
		if err := os.WriteFile(path, bytes.Replace(content, []byte(c.from), []byte(c.to), 1), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, _, err := Load(dir); err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), dir) {
			t.Errorf("%s with %s: got %v, want its path and %q", c.file, c.to, err, c.want)
		}
	}
}

func TestHolds(t *testing.T) {
	notes := func(pitches ...float64) (components []separate.Component) {
		for _, p := range pitches {
			components = append(components, separate.Component{Share: 0.1, Pitched: true, Pitch: p})
		}
		return components
	}
	for want, components := range map[string][]separate.Component{
		"nothing":                      {{Pitched: true, Pitch: 60}},
		"C4 E4":                        notes(64, 60.2, 59.9),
		"5 notes from C4 to G4":        notes(60, 62, 64, 65, 67),
		"A4; unpitched, around 120 Hz": append(notes(69), separate.Component{Share: 0.1, Centroid: 123}),
	} {
		if got := holds(components); got != want {
			t.Errorf("got %q, want %q", got, want)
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
		var seed bytes.Buffer
		if err := runOf(m).write(&seed); err != nil {
			f.Fatal(err)
		}
		f.Add(bytes.Join(bytes.Fields(seed.Bytes()), nil))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := decodeRun(bytes.NewReader(data))
		if err != nil {
			return
		}
		m := r.model()
		m.W, m.H = plain.W, plain.H
		if m.Check() != nil {
			return
		}
		if m, err = m.Regroup(separate.Move([]int{0}, "moved")); err != nil {
			t.Fatal(err)
		}
		m.Masks([]int{0})
		r.Describe(m)
		var again bytes.Buffer
		if err := r.write(&again); err != nil {
			t.Fatal(err)
		}
		if _, err := decodeRun(&again); err != nil {
			t.Fatal(err)
		}
	})
}
