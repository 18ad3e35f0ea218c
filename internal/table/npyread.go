package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"separate/nmf"
)

// A NumPy file (numpy.lib.format) is the magic, a version, the length of a
// header, the header as a Python dict, and the elements.
const (
	npyMagic     = "\x93NUMPY"
	npyMaxHeader = 1 << 16
)

var (
	npyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|])(b1|[iu][1248]|f[248])['"]`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)

	errNPYHeader = errors.New("the NumPy header is damaged; save the array again with numpy.save")
)

type npyHeader struct {
	kind               byte // b, i, u or f
	size               int  // bytes in an element
	bigEndian, fortran bool
	rows, cols         int
}

func parseNPY(file []byte) (*nmf.Matrix, error) {
	dict, elements, ok := splitNPY(file)
	if !ok {
		return nil, errNPYHeader
	}
	h, err := parseNPYHeader(dict)
	if err != nil {
		return nil, err
	}
	if len(elements) < h.rows*h.cols*h.size {
		return nil, fmt.Errorf("the file ends before its %d × %d values do; save or copy it again", h.rows, h.cols)
	}
	m := nmf.NewMatrix(h.rows, h.cols)
	for at := range m.Data {
		v := h.value(elements[at*h.size:])
		i, j := h.index(at)
		if !(v >= 0 && v <= math.MaxFloat32) {
			return nil, badElement(i, j, v)
		}
		m.Data[j*h.rows+i] = float32(math.Abs(v)) // -0 is 0
	}
	return m, nil
}

func splitNPY(file []byte) (dict string, elements []byte, ok bool) {
	rest := file[len(npyMagic):]
	if len(rest) < 6 || rest[0] < 1 || rest[0] > 3 {
		return "", nil, false
	}
	start, length := 6, binary.LittleEndian.Uint32(rest[2:])
	if rest[0] == 1 {
		start, length = 4, length&0xffff
	}
	if rest = rest[start:]; length > npyMaxHeader || int(length) > len(rest) {
		return "", nil, false
	}
	return string(rest[:length]), rest[length:], true
}

func parseNPYHeader(dict string) (*npyHeader, error) {
	kind, order, shape := npyType.FindStringSubmatch(dict), npyOrder.FindStringSubmatch(dict), npyShape.FindStringSubmatch(dict)
	if order == nil || shape == nil {
		return nil, errNPYHeader
	}
	if kind == nil {
		return nil, errors.New("the array does not hold plain real numbers; save abs(array) if it is complex, or else array.astype(float)")
	}
	sides := strings.Fields(strings.ReplaceAll(shape[1], ",", " "))
	if len(sides) != 2 {
		return nil, fmt.Errorf("the array is %d-dimensional; reshape it to rows and columns", len(sides))
	}
	rows, errRows := strconv.ParseUint(sides[0], 10, 64)
	cols, errCols := strconv.ParseUint(sides[1], 10, 64)
	switch {
	case errRows != nil || errCols != nil:
		return nil, errNPYHeader
	case rows == 0 || cols == 0:
		return nil, errors.New("the array is empty")
	case rows > MaxCells/cols:
		return nil, errTooManyCells
	}
	return &npyHeader{
		kind: kind[2][0], size: int(kind[2][1] - '0'), bigEndian: kind[1] == ">",
		fortran: order[1] == "True", rows: int(rows), cols: int(cols),
	}, nil
}

// value returns the element at the start of b.
func (h *npyHeader) value(b []byte) float64 {
	var bits uint64
	for i := range h.size {
		if !h.bigEndian {
			i = h.size - 1 - i
		}
		bits = bits<<8 | uint64(b[i])
	}
	switch unused := 64 - 8*h.size; {
	case h.kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	case h.kind != 'f':
		return float64(bits)
	case h.size == 8:
		return math.Float64frombits(bits)
	case h.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return float16(bits)
}

// float16 decodes a sign bit, 5 bits of exponent and 10 of fraction.
func float16(bits uint64) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), bits&1023
	switch exponent {
	case 0:
		return sign * math.Ldexp(float64(fraction), -24)
	case 31:
		return sign * math.Float64frombits(0x7ff<<52|fraction) // infinity or NaN
	}
	return sign * math.Ldexp(float64(1024+fraction), exponent-25)
}

// index returns the row and column of the element at a place in the file.
func (h *npyHeader) index(at int) (i, j int) {
	if h.fortran {
		return at % h.rows, at / h.rows
	}
	return at / h.cols, at % h.cols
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
