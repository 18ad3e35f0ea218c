package audiofile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"separate/sound"
)

// demuxers are the containers that ffmpeg may open. Each holds its own audio:
// playlists and scripts, which name other files and addresses, are left out.
const demuxers = "aac,ac3,aiff,amr,ape,asf,au,avi,avr,caf,dsf,dss,dts,dtshd,dv,eac3,flac,flv,gxf,iff,ircam,loas," +
	"matroska,mlp,mov,mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nsv,nut,ogg,oma,pvf,qcp,rm,shn,sox,swf,tak,truehd,tta," +
	"voc,w64,wav,wtv,wv,xwma"

// openWithFFmpeg decodes the file's first audio stream to float WAV.
func (f *File) openWithFFmpeg(ctx context.Context, format foreign) error {
	program, err := exec.LookPath("ffmpeg")
	if err != nil && format == "" {
		return errors.New("not a WAV, FLAC, MP3 or Ogg Vorbis file; if it is audio of another kind, install ffmpeg")
	}
	if err != nil {
		return fmt.Errorf("%w, which is not on PATH; install ffmpeg, or export the file as WAV or FLAC", format)
	}
	temp, err := f.newTemp()
	if err != nil {
		return err
	}
	log, err := f.runFFmpeg(ctx, program, temp)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case temp.err != nil:
		return temp.err
	case temp.size > sound.MaxHours*3600*4 && strings.Contains(log.String(), "Broken pipe"): // stopped at the limit of length
	case format == deepFLAC && temp.size < 1<<10:
		return errors.New("32-bit FLAC needs ffmpeg 6 or later, and the one on PATH gives no samples; install a newer one, or export the file with 24 bits")
	case err == nil:
	case strings.Contains(log.String(), "matches no streams"):
		return errors.New("the file has no audio track; name a recording")
	case strings.HasPrefix(log.String(), "Format not on whitelist"):
		return fmt.Errorf("ffmpeg takes it for %s, which is not among the kinds of recording that are read; if it holds sound, convert it to WAV", log.speaker())
	case format == "" && log.speaker() == "" && strings.HasPrefix(log.String(), "Invalid data"):
		return errors.New("not an audio file that this program or ffmpeg recognises; name a recording")
	default:
		return fmt.Errorf("ffmpeg cannot read it as %s (%s); export or copy it again", cmp.Or(string(format), "audio"), log.or(err))
	}
	if log.String() != "" {
		f.Warnings = append(f.Warnings, "the file may be damaged; ffmpeg says: "+log.String())
	}
	return f.openWAV(temp.file, temp.size)
}

// runFFmpeg runs two processes. The first decodes, and keeps the timestamps. The
// second puts silence where they leave a gap or start after the picture, so that
// the sound stays in step. One process would start that over, from time 0,
// wherever the format of the sound changes.
func (f *File) runFFmpeg(ctx context.Context, program string, out io.Writer) (*firstLine, error) {
	// The file that is already open may have no name, and a name may look like a pattern.
	input := "file:/dev/stdin"
	if runtime.GOOS == "windows" {
		input = "file:" + f.input.Name()
	}
	if start := afterID3(f.input, 0); start > 0 { // a large cover picture would be all that ffmpeg looks at
		input = fmt.Sprintf("subfile,,start,%d,end,0,,:%s", start, input)
	}
	command := func(log io.Writer, before, input, after string) *exec.Cmd {
		args := slices.Concat(strings.Fields("-nostdin -loglevel error "+before), []string{"-i", input}, strings.Fields(after))
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "AV_LOG_FORCE_NOCOLOR=1"), f.input, log
		return cmd
	}
	const only, picture = "-protocol_whitelist file,subfile -format_whitelist " + demuxers, " -map 0:V:0 -codec copy -frames 1 -f null -"
	decoding, filling := "-map 0:a:0 -map_metadata -1 -map_chapters -1 -codec:a pcm_f32le -f nut pipe:1", "-af aresample=async=1:min_hard_comp=0.05"
	if command(nil, only, input, picture).Run() == nil {
		// In an MPEG stream, time 0 is the start of those tracks that are used.
		decoding, filling = decoding+picture, filling+":first_pts=0"
	}
	var log, laterLog firstLine
	decode := command(&log, only, input, decoding)
	fill := command(&laterLog, "-copyts -f nut", "pipe:0", fmt.Sprintf("%s -t %d -codec:a pcm_f32le -f wav pipe:1", filling, sound.MaxHours*3600+1))
	r, w, err := os.Pipe()
	if err != nil {
		return &log, err
	}
	decode.Stdout, fill.Stdin, fill.Stdout = w, r, out
	_, err = f.input.Seek(0, io.SeekStart)
	if err = errors.Join(err, decode.Start(), fill.Start(), r.Close(), w.Close()); err != nil {
		_, _ = decode.Wait(), fill.Wait()
		return &log, err
	}
	err, laterErr := decode.Wait(), fill.Wait()
	if err == nil && laterErr != nil {
		return &laterLog, laterErr
	}
	return &log, err
}

// firstLine keeps the start of ffmpeg's log.
type firstLine struct{ text []byte }

// speaker matches the part of ffmpeg, or the file, that a line of its log starts with.
var speaker = regexp.MustCompile(`^(\[.*?\] |(sub)?file[:,].*?: )*`)

func (l *firstLine) Write(p []byte) (int, error) {
	const most = 200
	l.text = append(l.text, p[:min(len(p), most-len(l.text))]...)
	return len(p), nil
}

func (l *firstLine) String() string {
	line, _, _ := bytes.Cut(l.text, []byte("\n"))
	return string(bytes.TrimSpace(speaker.ReplaceAll(line, nil)))
}

// speaker returns the part of ffmpeg that wrote the line, or "".
func (l *firstLine) speaker() string {
	if name, _, found := strings.Cut(string(l.text), " @ "); found && name != "" && name[0] == '[' {
		return name[1:]
	}
	return ""
}

// or returns the line, or the text of err if there is none.
func (l *firstLine) or(err error) string {
	if len(l.text) == 0 {
		return err.Error()
	}
	return l.String()
}
