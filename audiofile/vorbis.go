package audiofile

import (
	"bufio"
	"errors"
	"io"

	"github.com/jfreymuth/oggvorbis"

	"separate/sound"
	"separate/wavio"
)

func decodeVorbis(in *io.SectionReader, out *decoded) error {
	source := bufio.NewReader(in)
	// The identification header gives the channels at this position in the file.
	const channelsAt = 39
	if head, _ := source.Peek(channelsAt + 1); len(head) > channelsAt && head[channelsAt] > 2 {
		return foreign("Ogg Vorbis with more than two channels")
	}
	block := make([]float32, 1<<15)
	// A file may be a chain of streams, as a recording of a radio station is.
	for {
		r, err := oggvorbis.NewReader(source)
		if err != nil {
			return err
		}
		format := sound.Format{Rate: r.SampleRate(), Channels: r.Channels()}
		if out.writer == nil {
			err = out.start(format, 0, wavio.Float32)
		} else if format != out.format {
			return foreign("Ogg Vorbis whose format changes")
		}
		for err == nil {
			var n int
			n, err = readVorbis(r, block)
			if err := out.Write(block[:n]); err != nil {
				return err
			}
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			out.warnCutShort()
			return nil
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
		if next, _ := source.Peek(4); string(next) != "OggS" {
			return nil
		}
	}
}

// readVorbis fills block in pieces smaller than a packet. Given more room, the
// library reads on past the end of the stream, into a tag or the next stream.
func readVorbis(r *oggvorbis.Reader, block []float32) (n int, err error) {
	const piece = 64
	for n+piece <= len(block) && err == nil {
		var got int
		got, err = r.Read(block[n : n+piece])
		n += got
	}
	return n, err
}
