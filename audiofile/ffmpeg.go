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
	"strings"
)

func hasFFmpeg() bool {
	_, err := exec.LookPath("ffmpeg")
	return err == nil
}

// ffmpegHasEncoder reports whether ffmpeg was built with an encoder.
func ffmpegHasEncoder(ctx context.Context, name string) bool {
	list, _ := newFFmpeg(ctx).add("-encoders").Output()
	return bytes.Contains(list, []byte(" "+name+" "))
}

// An ffmpegCommand is one run of ffmpeg.
type ffmpegCommand struct {
	*exec.Cmd
	log firstLine
}

func newFFmpeg(ctx context.Context) *ffmpegCommand {
	c := &ffmpegCommand{Cmd: exec.CommandContext(ctx, "ffmpeg", "-nostdin", "-loglevel", "error")}
	c.Env, c.Stderr = append(os.Environ(), "AV_LOG_FORCE_NOCOLOR=1"), &c.log
	return c
}

// add appends the words of a formatted text to the arguments.
func (c *ffmpegCommand) add(format string, args ...any) *ffmpegCommand {
	c.Args = append(c.Args, strings.Fields(fmt.Sprintf(format, args...))...)
	return c
}

// addFile appends a file that is open, from a position on. Where the system allows
// it, no name is used: the file may have none, or one that looks like a pattern.
func (c *ffmpegCommand) addFile(file *os.File, start int64) *ffmpegCommand {
	address := "file:" + file.Name()
	if runtime.GOOS != "windows" {
		const firstExtra = 3
		address = fmt.Sprint("file:/dev/fd/", firstExtra+len(c.ExtraFiles))
		c.ExtraFiles = append(c.ExtraFiles, file)
	}
	if start > 0 {
		address = fmt.Sprintf("subfile,,start,%d,end,0,,:%s", start, address)
	}
	_, err := file.Seek(0, io.SeekStart) // macOS shares the position with ffmpeg
	c.Args, c.Err = append(c.Args, address), cmp.Or(c.Err, err)
	return c
}

// explain returns the error of a run in ffmpeg's words, if it said any.
func (c *ffmpegCommand) explain(err error) error {
	if err == nil || len(c.log.text) == 0 {
		return err
	}
	return errors.New(c.log.String())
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
