package audiofile

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"separate/sound"
	"separate/wavio"
)

// lossyCodecs are ffmpeg's encoders, and the options for about 190 kbit/s of stereo.
var lossyCodecs = map[outputFormat]struct{ encoder, options string }{
	mp3Format:  {"libmp3lame", "-q:a 2 -id3v2_version 3 -f mp3"}, // Windows shows no cover of a later version
	m4aFormat:  {"aac", "-b:a 192k -f ipod"},
	opusFormat: {"libopus", "-b:a 192k -ar 48000 -f opus"},
}

// A lossyWriter gathers the samples in a temporary file, and has ffmpeg encode them when it
// is closed. ffmpeg writes to another, since only in a file does it state the encoder's delay.
type lossyWriter struct {
	*wavio.Writer
	ctx     context.Context
	file    io.Writer
	output  Output
	tags    sound.Tags
	samples *tempFile
}

func newLossyWriter(ctx context.Context, file io.Writer, o Output, mix sound.Source, tags sound.Tags, opened *closers) (*lossyWriter, error) {
	samples, err := opened.newTemp()
	if err != nil {
		return nil, err
	}
	format := sound.Format{Rate: mix.Format().Rate, Channels: mix.Format().Channels}
	writer, err := wavio.NewWriter(samples, format, mix.Len(), o.encoding)
	return &lossyWriter{writer, ctx, file, o, tags, samples}, err
}

func (w *lossyWriter) Close() error {
	var opened closers
	defer func() { _ = opened.close() }()
	tags, errTags := opened.newTempOf(w.metadata())
	cover, errCover := opened.newTempOf(w.tags.Cover)
	encoded, errEncoded := opened.newTemp()
	if err := cmp.Or(w.Writer.Close(), errTags, errCover, errEncoded); err != nil {
		return err
	}
	c := newFFmpeg(w.ctx).add("-f wav -i").addFile(w.samples.file.File, 0).add("-f ffmetadata -i").addFile(tags.file.File, 0)
	if pictureBlock(w.tags.Cover) != nil && w.output.format != opusFormat {
		c.add("-i").addFile(cover.file.File, 0).add("-map 2 -codec:v copy -disposition:v attached_pic")
		c.Args = append(c.Args, "-metadata:s:v", "comment=Cover (front)")
	}
	codec := lossyCodecs[w.output.format]
	c.add("-map 0 -map_metadata 1 -fflags +bitexact -codec:a %s %s -y", codec.encoder, codec.options).addFile(encoded.file.File, 0)
	if err := c.Run(); err != nil {
		return fmt.Errorf("ffmpeg cannot write %s: %w", w.output, c.explain(err))
	}
	_, err := io.Copy(w.file, encoded.contents())
	return err
}

// metadata returns the tags in ffmpeg's format for them.
func (w *lossyWriter) metadata() []byte {
	escape := strings.NewReplacer(`\`, `\\`, "=", `\=`, ";", `\;`, "#", `\#`, "\n", " ", "\r", " ")
	fields := textFields(w.tags)
	if picture := pictureBlock(w.tags.Cover); picture != nil && w.output.format == opusFormat {
		fields = append(fields, [2]string{"METADATA_BLOCK_PICTURE", base64.StdEncoding.EncodeToString(picture)})
	}
	text := []byte(";FFMETADATA1\n")
	for _, field := range fields {
		text = fmt.Appendf(text, "%s=%s\n", field[0], escape.Replace(field[1]))
	}
	return text
}
