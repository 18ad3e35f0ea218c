package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"separate/nmf"
)

func matrices() *rapid.Generator[*nmf.Matrix] {
	return rapid.Custom(func(t *rapid.T) *nmf.Matrix {
		m := nmf.NewMatrix(rapid.IntRange(1, 6).Draw(t, "rows"), rapid.IntRange(1, 6).Draw(t, "columns"))
		for i := range m.Data {
			m.Data[i] = rapid.Float32Range(0, math.MaxFloat32).Draw(t, "value")
		}
		return m
	})
}

func TestCSVReadsBackExactly(t *testing.T) {
	label := rapid.OneOf(rapid.SampledFrom([]string{"1", "2.5", "-3", "1,5", "2020", "# a"}), rapid.StringMatching(`[a=+@'",;é-]([a1 =\t\n'",;]{0,6}[a1"])?`))
	rapid.Check(t, func(t *rapid.T) {
		m := matrices().Draw(t, "matrix")
		labels := Labels{
			Corner:  rapid.SampledFrom([]string{"hz", "seconds", "row", "component"}).Draw(t, "corner"),
			Rows:    rapid.SliceOfN(label, m.Rows, m.Rows).Draw(t, "rows"),
			Columns: rapid.SliceOfN(label, m.Cols, m.Cols).Draw(t, "columns"),
		}
		var file bytes.Buffer
		if err := WriteCSV(&file, labels, m); err != nil {
			t.Fatal(err)
		}
		got, err := Parse(file.Bytes(), Layout{})
		if err != nil || !reflect.DeepEqual(got, &Table{Labels: labels, Values: m, sheet: got.sheet}) {
			t.Fatalf("%q read as %+v, %v", &file, got, err)
		}
	})
}

func TestLabelsStayText(t *testing.T) {
	var file bytes.Buffer
	w := NewWriter(&file)
	w.Text("=1+1", "+a", "-2+3", "@x", "\t=1", "-2.5", "a;=1", `say "a"`)
	w.Float64(0.1)
	w.EndRow()
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(file.String(), `"a;=1"`) {
		t.Errorf("a semicolon can start a cell in %q", &file)
	}
	got, err := csv.NewReader(&file).Read()
	if want := []string{"'=1+1", "'+a", "'-2+3", "'@x", "'\t=1", "-2.5", "a;=1", `say "a"`, "0.1"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestWriteErrorsAreReported(t *testing.T) {
	r, closed := io.Pipe()
	_ = r.Close()
	m := nmf.NewMatrix(2, 2)
	for _, err := range []error{WriteCSV(closed, Labels{}, m), WriteNPY(closed, m)} {
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkActivations(b *testing.B) {
	h := nmf.NewMatrix(64, 10_000)
	for i := range h.Data {
		h.Data[i] = float32(math.Exp(5 * rand.NormFloat64()))
	}
	var file bytes.Buffer
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			file.Reset()
			if err := WriteCSV(&file, Labels{Corner: "seconds"}, h.T()); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("read", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := Parse(file.Bytes(), Layout{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
