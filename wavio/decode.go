package wavio

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// A decoder converts little-endian samples until dst is full.
type decoder func(dst []float32, src []byte)

func (l layout) decoder() (decoder, error) {
	var byWidth map[int]decoder
	switch l.tag {
	case tagPCM:
		byWidth = map[int]decoder{1: lookUp(unsigned8), 2: decodeInt16, 3: decodeInt24, 4: decodeInt32}
	case tagFloat:
		byWidth = map[int]decoder{4: decodeFloat32, 8: decodeFloat64}
	case tagALaw:
		byWidth = map[int]decoder{1: lookUp(aLaw)}
	case tagMuLaw:
		byWidth = map[int]decoder{1: lookUp(muLaw)}
	default:
		return nil, fmt.Errorf("%w (format 0x%04X)", ErrCompressed, l.tag)
	}
	if d, ok := byWidth[l.width]; ok {
		return d, nil
	}
	return nil, fmt.Errorf("WAV samples of %d bits cannot be read; export the file as 24-bit or float", l.bits)
}

func decodeInt16(dst []float32, src []byte) {
	for len(dst) >= 4 && len(src) >= 8 {
		v := binary.LittleEndian.Uint64(src)
		dst[0] = float32(int16(v)) * 0x1p-15
		dst[1] = float32(int16(v>>16)) * 0x1p-15
		dst[2] = float32(int16(v>>32)) * 0x1p-15
		dst[3] = float32(int16(v>>48)) * 0x1p-15
		dst, src = dst[4:], src[8:]
	}
	for i := range dst {
		dst[i] = float32(int16(binary.LittleEndian.Uint16(src[2*i:]))) * 0x1p-15
	}
}

func decodeInt24(dst []float32, src []byte) {
	for i := range dst {
		b := src[3*i : 3*i+3 : 3*i+3]
		dst[i] = float32(int32(b[0])<<8|int32(b[1])<<16|int32(b[2])<<24) * 0x1p-31
	}
}

func decodeInt32(dst []float32, src []byte) {
	for i := range dst {
		dst[i] = float32(int32(binary.LittleEndian.Uint32(src[4*i:4*i+4]))) * 0x1p-31
	}
}

// decodeLow24 reads 24 bits from the low end of 32.
func decodeLow24(dst []float32, src []byte) {
	for i := range dst {
		dst[i] = float32(int32(binary.LittleEndian.Uint32(src[4*i:4*i+4])<<8)) * 0x1p-31
	}
}

func decodeFloat32(dst []float32, src []byte) {
	for i := range dst {
		dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i : 4*i+4]))
	}
}

func decodeFloat64(dst []float32, src []byte) {
	for i := range dst {
		dst[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(src[8*i : 8*i+8])))
	}
}

// lookUp returns the decoder of one-byte samples that expand gives as 16 bits.
func lookUp(expand func(byte) int) decoder {
	var table [256]float32
	for code := range table {
		table[code] = float32(expand(byte(code))) * 0x1p-15
	}
	return func(dst []float32, src []byte) {
		for i, code := range src[:len(dst)] {
			dst[i] = table[code]
		}
	}
}

func unsigned8(code byte) int { return (int(code) - 128) << 8 }

// aLaw expands a sign, a 3-bit segment and a 4-bit step, with every other bit inverted.
func aLaw(code byte) int {
	code ^= 0x55
	v := int(code&0x0F)<<4 + 8
	if segment := code >> 4 & 7; segment > 0 {
		v = (v + 0x100) << (segment - 1)
	}
	if code&0x80 == 0 {
		return -v
	}
	return v
}

// muLaw expands a sign, a 3-bit segment and a 4-bit step, all inverted.
func muLaw(code byte) int {
	const bias = 0x84
	code = ^code
	v := (int(code&0x0F)<<3+bias)<<(code>>4&7) - bias
	if code&0x80 != 0 {
		return -v
	}
	return v
}

// swapped returns d for big-endian samples, which it reverses in place.
func swapped(d decoder, width int) decoder {
	return func(dst []float32, src []byte) {
		for sample := range slices.Chunk(src, width) {
			slices.Reverse(sample)
		}
		d(dst, src)
	}
}

// holdsLow24 reports whether 32-bit samples keep their 24 bits at the low end,
// as ALSA's S24_LE does, and not at the high end, as WAV prescribes.
func holdsLow24(src []byte) bool {
	used := false
	for ; len(src) >= 4; src = src[4:] {
		if src[3] != 0 && src[3] != 0xFF {
			return false
		}
		used = used || src[0] != 0
	}
	return used
}
