package table

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "separate/internal/seeded"
)

func TestReadsWhatNumPyWrote(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.npy")
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		if got, err := ReadFile(path, Layout{}); err != nil || show(got) != " [] [] [0 1 2; 3 100 127]" {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
}

func TestWritesWhatNumPyWrites(t *testing.T) {
	want, err := os.ReadFile("testdata/float32-fortran.npy")
	if err != nil {
		t.Fatal(err)
	}
	table, err := Parse(want, Layout{})
	if err != nil {
		t.Fatal(err)
	}
	var got bytes.Buffer
	if err := WriteNPY(&got, table.Values); err != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("got %q, %v; want %q", &got, err, want)
	}
}

func TestNPYInBlocks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := matrices().Draw(t, "matrix")
		cut := rapid.IntRange(0, m.Cols-1).Draw(t, "cut")
		var file bytes.Buffer
		w, err := NewNPYWriter(&file, m.Rows, m.Cols)
		if err != nil || w.Write(m.Slice(0, cut)) != nil {
			t.Fatal("cannot write", err)
		}
		if w.Close() == nil {
			t.Fatal("missing columns went unnoticed")
		}
		if w.Write(m.Slice(cut, m.Cols)) != nil || w.Close() != nil || w.Write(m) == nil {
			t.Fatal("the file does not end with its last column")
		}
		if got, err := Parse(file.Bytes(), Layout{}); err != nil || !reflect.DeepEqual(got.Values, m) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func npyFile(descr, shape, data string) string {
	dict := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape)
	return npyMagic + "\x01\x00" + string([]byte{byte(len(dict)), 0}) + dict + data
}

var npyFaults = [][2]string{
	{npyFile("'|i1'", "(2, 2)", "\x01\x02\xfd\x04"), "row 2, column 1 (index [1, 0]): -3 is negative"},
	{npyFile("'<f2'", "(1, 1)", "\x00\x7e"), "NaN is not a number"},
	{npyFile("'<f2'", "(1, 1)", "\x00\x7c"), "+Inf is too large"},
	{npyFile("'<f2'", "(1, 1)", "\x01\x80"), "-5.960464e-08 is negative"},
	{npyFile("'<f8'", "(10000, 10000)", "12345678"), "ends before its 10000 × 10000 values"},
	{npyFile("'<f8'", "(4294967296, 4294967296)", ""), "more than the limit"},
	{npyFile("'<f8'", "(3,)", ""), "1-dimensional"},
	{npyFile("'<f8'", "(0, 3)", ""), "empty"},
	{npyFile("'<f8'", "(-1, 3)", ""), "damaged"},
	{npyFile("'|b1'", "(1, 2)", "\x01"), "ends before"},
	{npyMagic + "\x01\x00\x02\x00{}", "damaged"},
	{npyFile("'<c8'", "(1, 1)", ""), "abs(array)"},
	{npyFile("[('a', '<f8')]", "(1, 1)", ""), "plain real numbers"},
	{npyMagic + "\x02\x00\xff\xff\xff\xff", "damaged"},
}

func TestNPYFaultsAreNamed(t *testing.T) {
	for _, c := range npyFaults {
		if _, err := Parse([]byte(c[0]), Layout{}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestNPYOfBooleans(t *testing.T) {
	if got, err := Parse([]byte(npyFile("'|b1'", "(1, 2)", "\x01\x00")), Layout{}); err != nil || show(got) != " [] [] [1 0]" {
		t.Errorf("got %+v, %v", got, err)
	}
}
