package table

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"
)

// FuzzParse checks that any bytes give a one-line error, or a sound table whose
// values survive being written and read again.
func FuzzParse(f *testing.F) {
	for _, c := range sheets {
		f.Add([]byte(c.text), uint8(0))
	}
	for _, c := range npyFaults {
		f.Add([]byte(c[0]), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, choices uint8) {
		got, err := Parse(data, Layout{Choice(choices % 3), Choice(choices / 3 % 3), Choice(choices / 9 % 3)})
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("more than a line: %q", err)
			}
			return
		}
		m := got.Values
		if len(m.Data) == 0 || got.Rows != nil && len(got.Rows) != m.Rows || got.Columns != nil && len(got.Columns) != m.Cols {
			t.Fatalf("the shapes disagree: %+v", got)
		}
		for _, v := range m.Data {
			if !(v >= 0 && v <= math.MaxFloat32) {
				t.Fatalf("a value of %v", v)
			}
		}
		var file bytes.Buffer
		if err := WriteCSV(&file, Labels{Corner: "row", Rows: got.Rows}, m); err != nil {
			t.Fatal(err)
		}
		again, err := Parse(file.Bytes(), Layout{Totals: No})
		if err != nil || !reflect.DeepEqual(again.Values, m) {
			t.Fatalf("%q read as %+v, %v", &file, again, err)
		}
	})
}
