package table

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"separate/nmf"
)

// npyChunk is the number of elements converted at a time.
const npyChunk = 1 << 15

// An NPYWriter writes a float32 matrix as a NumPy file, some columns at a time.
// npyio writes only whole arrays, and two-dimensional ones only as float64.
type NPYWriter struct {
	w          io.Writer
	rows, left int // left counts the columns still to come
	buf        []byte
}

// NewNPYWriter starts a file for a matrix of the given shape.
func NewNPYWriter(w io.Writer, rows, cols int) (*NPYWriter, error) {
	// Version 1.0: spaces and a newline pad the header to a multiple of 64 bytes.
	const before = len(npyMagic) + 4
	dict := fmt.Sprintf("{'descr': '<f4', 'fortran_order': True, 'shape': (%d, %d), }", rows, cols)
	dict += strings.Repeat(" ", 63-(before+len(dict))%64) + "\n"
	header := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(dict)))
	if _, err := w.Write(append(header, dict...)); err != nil {
		return nil, err
	}
	return &NPYWriter{w: w, rows: rows, left: cols}, nil
}

// Write appends the columns of m.
func (w *NPYWriter) Write(m *nmf.Matrix) error {
	if m.Rows != w.rows || m.Cols > w.left {
		return fmt.Errorf("a block of %d × %d does not fit the remaining %d × %d of a NumPy file", m.Rows, m.Cols, w.rows, w.left)
	}
	w.left -= m.Cols
	for values := range slices.Chunk(m.Data, npyChunk) {
		w.buf = w.buf[:0]
		for _, v := range values {
			w.buf = binary.LittleEndian.AppendUint32(w.buf, math.Float32bits(v))
		}
		if _, err := w.w.Write(w.buf); err != nil {
			return err
		}
	}
	return nil
}

// Close reports an error if columns are missing. It leaves the file open.
func (w *NPYWriter) Close() error {
	if w.left > 0 {
		return fmt.Errorf("a NumPy file lacks its last %d columns", w.left)
	}
	return nil
}

// WriteNPY writes a whole matrix as a NumPy file.
func WriteNPY(w io.Writer, m *nmf.Matrix) error {
	out, err := NewNPYWriter(w, m.Rows, m.Cols)
	if err != nil {
		return err
	}
	return out.Write(m)
}
