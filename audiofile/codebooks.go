package audiofile

import (
	"errors"
	"math"
	"math/bits"
)

var errCodebook = errors.New("a codebook is impossible")

// checkCodebooks walks the start of a setup header (Vorbis I, 3.2.1), since package
// vorbis allocates whatever a codebook claims, and that failure cannot be recovered from.
func checkCodebooks(header []byte) error {
	const mostValues = 1 << 22 // in all of them
	r := bitReader{bytes: header, at: 8 * len("\x05vorbis")}
	values := 0
	for range r.read(8) + 1 {
		r.read(24) // the sync pattern
		dimensions, entries := r.read(16), r.read(24)
		if values += entries * dimensions; dimensions == 0 || entries == 0 || values > mostValues || !r.skipLengths(entries) {
			return errCodebook
		}
		lookup := r.read(4)
		if lookup == 0 {
			continue
		}
		r.at += 2 * 32 // the least value and the step
		size, count := r.read(4)+1, entries*dimensions
		if lookup == 1 {
			count = int(math.Pow(float64(entries), 1/float64(dimensions))) // as package vorbis counts
		}
		r.at += 1 + count*size
	}
	return nil
}

// skipLengths passes the lengths of a codebook's words, and reports whether they are all there.
func (r *bitReader) skipLengths(entries int) bool {
	if ordered := r.read(1) == 1; ordered {
		for length := r.read(5); entries > 0 && length < 32; length++ {
			entries -= r.read(bits.Len(uint(entries)))
		}
		return entries == 0
	}
	sparse := r.read(1) == 1
	for range entries {
		if !sparse || r.read(1) == 1 {
			r.at += 5
		}
	}
	return r.at <= 8*len(r.bytes)
}

// A bitReader reads from the lowest bit of each byte upwards, and zeros past the end.
type bitReader struct {
	bytes []byte
	at    int
}

func (r *bitReader) read(n int) (v int) {
	for i := 0; i < n && r.at+i < 8*len(r.bytes); i++ {
		v |= int(r.bytes[(r.at+i)/8]>>((r.at+i)%8)&1) << i
	}
	r.at += n
	return v
}
