// Package wavio reads and writes WAV files in blocks.
//
// A [Reader] is a [sound.Source]. It reads integer PCM of up to 32 bits, 32-
// and 64-bit float, A-law and µ-law, with a plain or an extensible format
// chunk, in a RIFF, RIFX, RF64 or BW64 file. Integer samples of b bits are
// divided by 2^(b-1), so full scale is from -1 to just below 1.
//
// A [Writer] is a [sound.Writer]. It writes 32-bit float, or 16- or 24-bit
// integers, never seeks, and refuses a sample that the encoding cannot hold.
//
// The layout follows Microsoft's RIFF and WAVEFORMATEXTENSIBLE definitions,
// EBU Tech 3285 for bext, 3306 for RF64, and ITU-T G.711 for A-law and µ-law.
package wavio
