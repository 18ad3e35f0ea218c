package job

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"separate/audiofile"
	"separate/internal/manifest"
)

// A recording is an open audio file, and what tells it from any other.
type recording struct {
	*audiofile.File
	input manifest.Input
}

func openRecording(ctx context.Context, path string) (*recording, error) {
	file, err := audiofile.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	input, err := manifest.Identify(path, file.Bytes())
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &recording{file, input}, nil
}

// withSuffix returns the input under a name that has a suffix before its extension.
func (r *recording) withSuffix(suffix string) manifest.Input {
	in, ext := r.input, filepath.Ext(r.input.Name)
	in.Name = strings.TrimSuffix(in.Name, ext) + suffix + ext
	return in
}
