package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"regexp"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/x448/float16"

	"separate/nmf"
)

const npyMagic = "\x93NUMPY"

var (
	// realType matches the types that are read, and gives their size. The others include pickled objects.
	realType     = regexp.MustCompile(`^'[<>|][biuf]([1248])'$`)
	errNPYHeader = errors.New("the NumPy header is damaged; save the array again with numpy.save")
)

func parseNPY(file []byte) (m *nmf.Matrix, err error) {
	defer func() {
		if recover() != nil { // npyio trusts the header
			m, err = nil, errNPYHeader
		}
	}()
	version := min(file[len(npyMagic)], 2) // 3, which npyio refuses, differs only in the names of fields
	if version == 2 && binary.LittleEndian.Uint32(file[8:]) > 1<<16 {
		return nil, errNPYHeader
	}
	rest := bytes.NewReader(file[len(npyMagic)+1:])
	r, err := npy.NewReader(io.MultiReader(bytes.NewReader(append(npy.Magic[:], version)), rest))
	if err != nil {
		return nil, errNPYHeader
	}
	if err := checkNPY(r.Header, rest.Len()); err != nil {
		return nil, err
	}
	var array npy.Array
	if err := r.Read(&array); err != nil {
		return nil, err
	}
	m = nmf.NewMatrix(array.Shape()[0], array.Shape()[1])
	elements := reflect.ValueOf(array.Data())
	for at := range m.Data {
		v, i, j := element(elements.Index(at)), at/m.Cols, at%m.Cols
		if array.Fortran() {
			i, j = at%m.Rows, at/m.Rows
		}
		if !(v >= 0 && v <= math.MaxFloat32) {
			return nil, badElement(i, j, v)
		}
		m.Col(j)[i] = float32(math.Abs(v)) // -0 is 0
	}
	return m, nil
}

// checkNPY reports why a header, with so many bytes after it, is not that of a table.
func checkNPY(h npy.Header, size int) error {
	width, shape := realType.FindStringSubmatch(h.Descr.Type), h.Descr.Shape
	switch {
	case width == nil:
		return errors.New("the array does not hold plain real numbers; save abs(array) if it is complex, or else array.astype(float)")
	case len(shape) != 2:
		return fmt.Errorf("the array is %d-dimensional; reshape it to rows and columns", len(shape))
	case min(shape[0], shape[1]) < 0:
		return errNPYHeader
	case min(shape[0], shape[1]) == 0:
		return errors.New("the array is empty")
	case shape[0] > MaxCells/shape[1]:
		return errTooManyCells
	case size < shape[0]*shape[1]*int(width[1][0]-'0'):
		return fmt.Errorf("the file ends before its %d × %d values do; save or copy it again", shape[0], shape[1])
	}
	return nil
}

func element(v reflect.Value) float64 {
	switch {
	case v.CanFloat():
		return v.Float()
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	case v.Kind() == reflect.Struct: // npyio's own conversion of float16 loses all below 6e-5
		return float64(float16.Frombits(uint16(v.Field(0).Uint())).Float32())
	case v.Bool():
		return 1
	}
	return 0
}

func badElement(i, j int, v float64) error {
	fault := "is too large"
	if v < 0 {
		fault = "is negative"
	} else if math.IsNaN(v) {
		fault = "is not a number"
	}
	return fmt.Errorf("row %d, column %d (index [%d, %d]): %.7g %s; %s", i+1, j+1, i, j, v, fault, everyCell)
}
