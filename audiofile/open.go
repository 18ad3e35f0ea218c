// Package audiofile opens recordings of any format as a [sound.Source], and
// writes sets of stems as WAV, FLAC, MP3, M4A or Opus.
//
// A file's content decides its format, never its name. WAV is read in place.
// FLAC, MP3 and Ogg Vorbis are decoded once into a temporary file, so that
// memory does not grow with length. Other formats go through ffmpeg, when it is
// on PATH, in the same way.
package audiofile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"separate/sound"
	"separate/wavio"
)

// A File is an open recording.
type File struct {
	sound.Source
	// Path is the absolute path of the file, or empty for a pipe.
	Path string
	// Warnings says what is wrong with a file that can be read nevertheless.
	Warnings []string

	input  *os.File
	size   int64
	track  int // among the file's audio tracks, from 0
	opened closers
}

// Open opens the recording at path, or on standard input for "-". Its errors
// and warnings do not repeat the path.
func Open(ctx context.Context, path string) (*File, error) { return openTrack(ctx, path, 0) }

// OpenTracks opens each audio track of a file. Most files have one, and a .stem.mp4 file five.
func OpenTracks(ctx context.Context, path string) (tracks []*File, _ error) {
	for {
		f, err := openTrack(ctx, path, len(tracks))
		if errors.Is(err, errNoTrack) && tracks != nil {
			return tracks, nil
		}
		if err != nil {
			for _, f := range tracks {
				_ = f.Close()
			}
			return nil, err
		}
		tracks = append(tracks, f)
		_, isForeign := f.Source.(foreignSource)
		if info, err := os.Stat(path); !isForeign || err != nil || !info.Mode().IsRegular() { // a pipe is read once
			return tracks, nil
		}
	}
}

func openTrack(ctx context.Context, path string, track int) (*File, error) {
	f := &File{track: track}
	err := f.openInput(ctx, path)
	if err == nil {
		err = f.openSamples(ctx)
	}
	if err == nil && f.Len() == 0 {
		err = errors.New("the file holds no samples; export or copy it again")
	}
	if err == nil {
		err = checkLimits(f.Format(), f.Len())
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// Bytes returns the file as it is stored, also when it came through a pipe.
func (f *File) Bytes() *io.SectionReader { return io.NewSectionReader(f.input, 0, f.size) }

// TimeReference implements sound.Placed.
func (f *File) TimeReference() int64 { return sound.TimeReference(f.Source) }

// Close closes the file and removes its temporary files.
func (f *File) Close() error { return f.opened.close() }

// openInput makes the bytes at path readable in any order.
func (f *File) openInput(ctx context.Context, path string) error {
	input := os.Stdin
	if path != "-" {
		var err error
		if input, err = os.Open(path); err != nil {
			return cannotOpen(err)
		}
		f.opened = append(f.opened, input)
	}
	info, err := input.Stat()
	switch {
	case err != nil:
		return cannotOpen(err)
	case info.IsDir():
		return errors.New("it is a folder; name an audio file")
	case info.Mode()&fs.ModeDevice != 0:
		return errors.New("it is a terminal or a device; name an audio file, or pipe one in")
	case path != "-" && info.Mode().IsRegular():
		f.input, f.size = input, info.Size()
		f.Path, _ = filepath.Abs(path) // a file can be read without
	default:
		if err := f.spool(ctx, input); err != nil {
			return err
		}
	}
	if f.size == 0 {
		return errors.New("the file is empty; export or copy it again")
	}
	return nil
}

func cannotOpen(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; check its name", cause(err))
	}
	return fmt.Errorf("%w; check its path and its permissions", cause(err))
}

// cause strips the operation and the path from an error of the file system.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// spool copies a pipe to a temporary file.
func (f *File) spool(ctx context.Context, pipe io.Reader) error {
	temp, err := f.opened.newTemp()
	if err != nil {
		return err
	}
	// A read of standard input cannot be cancelled, only left behind.
	done := make(chan error, 1)
	go func() {
		_, err := io.Copy(temp, pipe)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		f.input, f.size = temp.file.File, temp.size
		return err
	}
}

func (f *File) openSamples(ctx context.Context) error {
	err := f.openNatively(ctx)
	if format, ok := errors.AsType[foreign](err); ok {
		return f.openWithFFmpeg(ctx, format)
	}
	return err
}

// openWAV makes a WAV file the source of samples.
func (f *File) openWAV(r io.ReaderAt, size int64) error {
	reader, err := wavio.NewReader(r, size)
	if errors.Is(err, wavio.ErrCompressed) {
		return foreign("compressed WAV")
	}
	if err != nil {
		return err
	}
	f.Source, f.Warnings = reader, append(f.Warnings, reader.Warnings...)
	return nil
}

func checkLimits(f sound.Format, length int64) error {
	switch {
	case f.Channels < 1 || f.Channels > sound.MaxChannels:
		return fmt.Errorf("it has %d channels, and the limit is %d; export fewer", f.Channels, sound.MaxChannels)
	case f.Rate < 1 || f.Rate > sound.MaxRate:
		return fmt.Errorf("its sample rate is %d Hz, and the limit is %d; resample it", f.Rate, sound.MaxRate)
	case length > sound.MaxHours*3600*int64(f.Rate):
		return fmt.Errorf("it is longer than the limit of %d hours; cut it into parts", sound.MaxHours)
	}
	return nil
}
