package audiofile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"separate/sound"
)

// demuxers are the containers that ffmpeg may open. Each holds its own audio:
// playlists and scripts, which name other files and addresses, are left out.
const demuxers = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dts,eac3,flac,flv,matroska,mov,mp3," +
	"mpc,mpc8,mpeg,mpegts,nistsphere,ogg,tak,tta,voc,w64,wav,wv"

// openWithFFmpeg decodes the file's first audio stream, as it is, to float WAV.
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
	// The file that is already open may have no name, and a name may look like a pattern.
	input := "/dev/stdin"
	if runtime.GOOS == "windows" {
		input = f.input.Name()
	}
	if _, err := f.input.Seek(0, io.SeekStart); err != nil {
		return cannotOpen(err)
	}
	var log firstLine
	cmd := exec.CommandContext(ctx, program, "-nostdin", "-loglevel", "error",
		"-protocol_whitelist", "file", "-format_whitelist", demuxers, "-i", "file:"+input,
		"-map", "0:a:0", "-map_metadata", "-1", "-t", strconv.Itoa(sound.MaxHours*3600+1),
		"-codec:a", "pcm_f32le", "-f", "wav", "pipe:1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = f.input, temp, &log
	cmd.Env = append(os.Environ(), "AV_LOG_FORCE_NOCOLOR=1")
	err = cmd.Run()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case temp.err != nil:
		return temp.err
	case err != nil && format == "":
		return errors.New("not an audio file of any kind that this program or ffmpeg knows; name a recording")
	case err != nil && strings.Contains(log.String(), "matches no streams"):
		return errors.New("the file has no audio track; name a recording")
	case err != nil:
		return fmt.Errorf("ffmpeg cannot read it as %s (%s); export or copy it again", string(format), log.or(err))
	case log.String() != "":
		f.Warnings = append(f.Warnings, "the file may be damaged; ffmpeg says: "+log.String())
	}
	return f.openWAV(temp.file, temp.size)
}

// firstLine keeps the start of ffmpeg's log.
type firstLine struct{ text []byte }

// speaker matches the part of ffmpeg, or the file, that a line of its log starts with.
var speaker = regexp.MustCompile(`^(\[.*?\] |file:.*?: )*`)

func (l *firstLine) Write(p []byte) (int, error) {
	const most = 200
	l.text = append(l.text, p[:min(len(p), most-len(l.text))]...)
	return len(p), nil
}

func (l *firstLine) String() string {
	line, _, _ := bytes.Cut(l.text, []byte("\n"))
	return string(bytes.TrimSpace(speaker.ReplaceAll(line, nil)))
}

// or returns the line, or the text of err if there is none.
func (l *firstLine) or(err error) string {
	if len(l.text) == 0 {
		return err.Error()
	}
	return l.String()
}
