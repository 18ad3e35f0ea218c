package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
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
	npyChunk     = 1 << 15 // elements converted at a time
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

func readNPY(r io.Reader) (*nmf.Matrix, error) {
	h, err := readNPYHeader(r)
	if err != nil {
		return nil, err
	}
	var data []float32 // grows with what the file holds, not with what it claims
	buf := make([]byte, npyChunk*h.size)
	for cells := h.rows * h.cols; len(data) < cells; {
		chunk := buf[:min(npyChunk, cells-len(data))*h.size]
		if _, err := io.ReadFull(r, chunk); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, fmt.Errorf("the file ends before its %d × %d values do; save or copy it again", h.rows, h.cols)
		} else if err != nil {
			return nil, err
		}
		for ; len(chunk) > 0; chunk = chunk[h.size:] {
			v := h.value(chunk)
			if !(v >= 0 && v <= math.MaxFloat32) {
				return nil, h.badValue(len(data), v)
			}
			data = append(data, float32(math.Abs(v)))
		}
	}
	if h.fortran {
		return &nmf.Matrix{Rows: h.rows, Cols: h.cols, Data: data}, nil
	}
	return transposed(&nmf.Matrix{Rows: h.cols, Cols: h.rows, Data: data}), nil
}

func readNPYHeader(r io.Reader) (*npyHeader, error) {
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return nil, errNPYHeader
	}
	var length [4]byte // two bytes of it in version 1
	version := start[len(npyMagic)]
	if _, err := io.ReadFull(r, length[:2*min(version, 2)]); err != nil || version > 3 {
		return nil, errNPYHeader
	}
	dict := make([]byte, min(binary.LittleEndian.Uint32(length[:]), npyMaxHeader))
	if _, err := io.ReadFull(r, dict); err != nil || len(dict) == npyMaxHeader {
		return nil, errNPYHeader
	}
	return parseNPYHeader(string(dict))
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

func (h *npyHeader) badValue(at int, v float64) error {
	i, j := at/h.cols, at%h.cols
	if h.fortran {
		i, j = at%h.rows, at/h.rows
	}
	fault := "is too large"
	if v < 0 {
		fault = "is negative"
	} else if math.IsNaN(v) {
		fault = "is not a number"
	}
	return fmt.Errorf("row %d, column %d (index [%d, %d]): %.7g %s; %s", i+1, j+1, i, j, v, fault, everyCell)
}
