package audiofile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"
)

// An oggPage is the unit of an Ogg file (RFC 3533).
type oggPage struct {
	first, last bool  // of its stream
	afterGap    bool  // pages before it are missing
	repeat      bool  // its number has been passed; it has no packets
	granule     int64 // the stream's position after the last packet that ends here
	serial      uint32
	number      uint32   // in its stream
	packets     [][]byte // that end on this page
}

// An oggReader reads pages, and joins the packets that span them. It is
// ours since package oggvorbis keeps its pages to itself, and decodeVorbis needs them.
type oggReader struct {
	r       *bufio.Reader
	partial map[uint32][]byte // by serial
	number  uint32            // of the last page
}

// next returns io.EOF or io.ErrUnexpectedEOF where the file ends.
func (o *oggReader) next() (oggPage, error) {
	const headerSize, fullSegment = 27, 255
	le := binary.LittleEndian
	raw, err := o.append(nil, headerSize)
	if err != nil {
		return oggPage{}, err
	}
	if string(raw[:4]) != "OggS" {
		return oggPage{}, errors.New("a page is missing")
	}
	if raw, err = o.append(raw, int(raw[26])); err != nil {
		return oggPage{}, err
	}
	segments, bodySize := raw[headerSize:], 0
	for _, size := range segments {
		bodySize += int(size)
	}
	if raw, err = o.append(raw, bodySize); err != nil {
		return oggPage{}, err
	}
	if stated := le.Uint32(raw[22:]); stated != oggChecksum(raw) {
		return oggPage{}, errors.New("wrong checksum")
	}

	p := oggPage{first: raw[5]&2 != 0, last: raw[5]&4 != 0, granule: int64(le.Uint64(raw[6:])), serial: le.Uint32(raw[14:]), number: le.Uint32(raw[18:])}
	if p.repeat = !p.first && p.number <= o.number; p.repeat {
		return p, nil
	}
	if p.afterGap = !p.first && p.number != o.number+1; p.afterGap {
		delete(o.partial, p.serial)
	}
	o.number = p.number
	body, packet := raw[len(raw)-bodySize:], o.partial[p.serial]
	// A recording of a radio station may start in the middle of a packet.
	headless := raw[5]&1 != 0 && packet == nil
	for _, size := range segments {
		if !headless {
			packet = append(packet, body[:size]...)
		}
		if body = body[size:]; size < fullSegment {
			if len(packet) > 0 {
				p.packets = append(p.packets, packet)
			}
			packet, headless = nil, false
		}
	}
	o.partial[p.serial] = packet
	return p, nil
}

func (o *oggReader) append(b []byte, n int) ([]byte, error) {
	b = append(b, make([]byte, n)...)
	_, err := io.ReadFull(o.r, b[len(b)-n:])
	return b, err
}

// oggChecksum is the IEEE CRC with its bits in the opposite order and no
// inversions, over the page with its own checksum taken as zero.
func oggChecksum(page []byte) uint32 {
	mirrored := slices.Clone(page)
	clear(mirrored[22:26])
	for i, b := range mirrored {
		mirrored[i] = bits.Reverse8(b)
	}
	return bits.Reverse32(^crc32.Update(^uint32(0), crc32.IEEETable, mirrored))
}
