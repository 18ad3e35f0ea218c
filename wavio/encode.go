package wavio

import (
	"encoding/binary"
	"errors"
	"math"
)

// An Encoding is a way to store a sample.
type Encoding int

// The encodings that a Writer writes. Integers are rounded to the nearest, without dither.
const (
	Float32 Encoding = iota
	Int16
	Int24
)

var (
	// ErrClip is returned for a sample beyond the full scale of an integer encoding.
	ErrClip = errors.New("a sample is beyond full scale")
	// ErrNotFinite is returned for a sample that is NaN or infinite.
	ErrNotFinite = errors.New("a sample is not a finite number")
)

// Bits returns the size of a sample.
func (e Encoding) Bits() int { return [...]int{Float32: 32, Int16: 16, Int24: 24}[e] }

// Quantize rounds samples to the integers of e, which is Int16 or Int24.
func (e Encoding) Quantize(dst []int32, samples []float32) error {
	// Adding 1.5·2^52 leaves the nearest integer in the low bits of a float64.
	const rounder = 0x1.8p52
	scale := float64(int(1) << (e.Bits() - 1))
	dst = dst[:len(samples)]
	for i, x := range samples {
		v := float64(x) * scale
		if v >= -scale-0.5 && v < scale-0.5 {
			dst[i] = int32(math.Float64bits(v + rounder))
			continue
		}
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return ErrNotFinite
		}
		return ErrClip
	}
	return nil
}

// Encode fills dst with the samples in little-endian order.
func (e Encoding) Encode(dst []byte, samples []float32) error {
	if e == Float32 {
		return encodeFloat32(dst, samples)
	}
	var codes [1024]int32
	for width := e.Bits() / 8; len(samples) > 0; {
		n := min(len(samples), len(codes))
		if err := e.Quantize(codes[:], samples[:n]); err != nil {
			return err
		}
		for i, code := range codes[:n] {
			binary.LittleEndian.PutUint16(dst[width*i:], uint16(code))
			if e == Int24 {
				dst[3*i+2] = byte(code >> 16)
			}
		}
		dst, samples = dst[n*width:], samples[n:]
	}
	return nil
}

func encodeFloat32(dst []byte, samples []float32) error {
	// Adding 1 to an exponent of all ones carries into the sign bit.
	const exponents, ones, signs = 0x7F800000_7F800000, 0x00800000_00800000, 0x80000000_80000000
	var carries uint64
	for len(samples) >= 2 && len(dst) >= 8 {
		pair := uint64(math.Float32bits(samples[0])) | uint64(math.Float32bits(samples[1]))<<32
		carries |= pair&exponents + ones
		binary.LittleEndian.PutUint64(dst, pair)
		dst, samples = dst[8:], samples[2:]
	}
	if len(samples) == 1 {
		last := math.Float32bits(samples[0])
		carries |= uint64(last)&exponents + ones
		binary.LittleEndian.PutUint32(dst, last)
	}
	if carries&signs != 0 {
		return ErrNotFinite
	}
	return nil
}
