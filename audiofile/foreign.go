package audiofile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"separate/sound"
	"separate/wavio"
)

// demuxers are the containers that ffmpeg may open. Each holds its own audio:
// playlists and scripts, which name other files and addresses, are left out.
const demuxers = "aac,ac3,aiff,amr,ape,asf,au,avi,avr,caf,dsf,dss,dts,dtshd,dv,eac3,flac,flv,gxf,iff,ircam,loas," +
	"matroska,mlp,mov,mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nsv,nut,ogg,oma,pvf,qcp,rm,shn,sox,swf,tak,truehd,tta," +
	"voc,w64,wav,wtv,wv,xwma"

// leastSlip is the seconds by which sound must be out of step with its timestamps for that to count.
const leastSlip = 0.05

var errNoTrack = errors.New("the file has no audio track; name a recording")

// A foreignSource is what ffmpeg has decoded, with what does not survive the pipe between its processes.
type foreignSource struct {
	sound.Source
	header *wavio.Reader
}

func (s foreignSource) Format() sound.Format {
	f := s.Source.Format()
	f.Layout = s.header.Format().Layout
	return f
}

func (s foreignSource) TimeReference() int64 {
	return cmp.Or(s.header.TimeReference(), sound.Unplaced) // ffmpeg writes 0 for none
}

// openWithFFmpeg decodes the file's audio track to float WAV.
func (f *File) openWithFFmpeg(ctx context.Context, format foreign) error {
	switch {
	case hasFFmpeg():
	case format == "":
		return errors.New("not a WAV, FLAC, MP3 or Ogg Vorbis file; if it is audio of another kind, install ffmpeg")
	default:
		return fmt.Errorf("%w, which is not on PATH; install ffmpeg, or export the file as WAV or FLAC", format)
	}
	temp, err := f.opened.newTemp()
	if err != nil {
		return err
	}
	run := f.headerCommand(ctx)
	header, err := run.Output()
	if err == nil {
		run, err = f.decodeInStep(ctx, temp)
	}
	switch log := run.log.String(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case temp.err != nil:
		return temp.err
	case temp.size > sound.MaxHours*3600*4 && strings.Contains(log, "Broken pipe"): // stopped at the limit of length
	case format == deepFLAC && temp.size < 1<<10:
		return errors.New("32-bit FLAC needs ffmpeg 6 or later, and the one on PATH gives no samples; install a newer one, or export the file with 24 bits")
	case err != nil:
		return run.refusal(format, err)
	case log != "":
		f.Warnings = append(f.Warnings, "the file may be damaged; ffmpeg says: "+log)
	}
	stated, err := wavio.NewReader(bytes.NewReader(header), int64(len(header)))
	if err := cmp.Or(err, f.openWAV(temp.file, temp.size)); err != nil {
		return err
	}
	f.Source = foreignSource{f.Source, stated}
	return nil
}

// refusal says why ffmpeg did not read a file.
func (c *ffmpegCommand) refusal(format foreign, err error) error {
	switch log := c.log.String(); {
	case strings.Contains(log, "matches no streams"):
		return errNoTrack
	case strings.HasPrefix(log, "Format not on whitelist"):
		return fmt.Errorf("ffmpeg takes it for %s, which is not among the kinds of recording that are read; if it holds sound, convert it to WAV", c.log.speaker())
	case format == "" && c.log.speaker() == "" && strings.HasPrefix(log, "Invalid data"):
		return errors.New("not an audio file that this program or ffmpeg recognises; name a recording")
	}
	return fmt.Errorf("ffmpeg cannot read it as %s (%w); export or copy it again", cmp.Or(string(format), "audio"), c.explain(err))
}

// reading returns a command whose input is the file from a position on.
func (f *File) reading(ctx context.Context, start int64) *ffmpegCommand {
	return newFFmpeg(ctx).add("-protocol_whitelist file,subfile -format_whitelist %s -guess_layout_max 0 -i", demuxers).addFile(f.input, start)
}

// readingTrack returns a command that takes the audio track. It starts after
// an ID3 tag, whose cover picture could be all that ffmpeg looks at.
func (f *File) readingTrack(ctx context.Context) *ffmpegCommand {
	return f.reading(ctx, afterID3(f.input, 0)).add("-map 0:a:%d", f.track)
}

// headerCommand prints the start of the track as WAV, whose header has its layout, time reference and tags.
func (f *File) headerCommand(ctx context.Context) *ffmpegCommand {
	c := f.readingTrack(ctx)
	if magic, _ := io.ReadAll(io.NewSectionReader(f.input, 0, 4)); string(magic) == "OggS" { // its tags belong to the track
		c.add("-map_metadata 0:s:a:%d", f.track)
	}
	return c.add("-frames:a 1 -write_bext 1 -codec:a pcm_f32le -f wav pipe:1")
}

// firstPicture matches the time base and the time of the first packet of stream 1, as framecrc lists them.
var firstPicture = regexp.MustCompile(`(?ms)^#tb 1: (\d+)/(\d+).*?^1, *-?\d+, *(-?\d+),`)

// pictureStart returns the time, from the start of the file, at which a video's picture starts.
func (f *File) pictureStart(ctx context.Context) (seconds float64, isVideo bool) {
	packets, err := f.readingTrack(ctx).add("-map 0:V:0 -codec copy -frames:v 1 -f framecrc pipe:1").Output()
	if m := firstPicture.FindStringSubmatch(string(packets)); m != nil {
		numerator, _ := strconv.ParseFloat(m[1], 64)
		denominator, _ := strconv.ParseFloat(m[2], 64)
		ticks, _ := strconv.ParseFloat(m[3], 64)
		seconds = max(0, ticks*numerator/denominator) // earlier pictures are only decoded, and not shown
	}
	return seconds, err == nil
}

// decodeInStep runs two processes, and returns the one whose log matters. The first
// decodes, and keeps the timestamps. The second starts with the picture, and puts
// silence where they leave a gap. One process would start that over, from time 0,
// wherever the format of the sound changes.
func (f *File) decodeInStep(ctx context.Context, out io.Writer) (*ffmpegCommand, error) {
	start, isVideo := f.pictureStart(ctx)
	decode := f.readingTrack(ctx).add("-map_metadata -1 -map_chapters -1 -codec:a pcm_f32le -f nut pipe:1")
	filter := fmt.Sprint("aresample=async=1:min_hard_comp=", leastSlip)
	if isVideo {
		// In an MPEG stream, time 0 is the start of those tracks that are used.
		decode.add("-map 0:V:0 -codec copy -frames 1 -f null -")
		filter = fmt.Sprintf("asetpts=PTS-%f/TB,%s:first_pts=0", start, filter)
	}
	if start > leastSlip {
		f.Warnings = append(f.Warnings, fmt.Sprintf("the stems start with the picture, so the %.2f s before it are left out", start))
	}
	fill := newFFmpeg(ctx).add("-copyts -f nut -i pipe:0 -af %s -t %d -codec:a pcm_f32le -f wav pipe:1", filter, sound.MaxHours*3600+1)
	r, w, err := os.Pipe()
	if err != nil {
		return decode, err
	}
	decode.Stdout, fill.Stdin, fill.Stdout = w, r, out
	if err = errors.Join(decode.Start(), fill.Start(), r.Close(), w.Close()); err != nil {
		_, _ = decode.Wait(), fill.Wait()
		return decode, err
	}
	err, laterErr := decode.Wait(), fill.Wait()
	if err == nil && laterErr != nil {
		return fill, laterErr
	}
	return decode, err
}
