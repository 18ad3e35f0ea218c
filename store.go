package separate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"separate/audiofile"
	"separate/internal/dump"
	"separate/internal/filename"
	"separate/internal/manifest"
	"separate/record"
	"separate/sound"
)

// WriteStems writes each stem into the folder dir, as a 32-bit float WAV file
// that is named after it. It overwrites no file.
func (m *Model) WriteStems(ctx context.Context, mix sound.Source, dir string) error {
	return createIn(dir, func(create func(string) (*os.File, error)) error {
		_, err := audiofile.WriteAll(audiofile.Output{}, mix, filename.Of(m.Names, ".wav"), create,
			func(stems []sound.Writer) error { return m.Render(ctx, mix, stems) })
		return err
	})
}

// Save writes the model into the folder dir, as the tables and the run.json of an
// analysis folder (docs/output.md). "separate regroup" opens that folder, and finds
// the mix if it was an [audiofile.File]. Save overwrites no file.
func (m *Model) Save(dir string) error {
	if err := m.Check(); err != nil {
		return err
	}
	run := record.Run{Input: m.input, Output: record.Output{Format: "wav", Bits: 32, PictureFormat: "png"}}
	var files []dump.File
	if m.input.Path != "" {
		mix, err := manifest.IdentifyFile(m.input.Path, m.input.SHA256)
		if err == nil { // a mix that is gone does not keep its model from being saved
			run.Input.SHA256 = mix.Hash
			files = append(files, dump.File{Name: manifest.Name, Write: func(w io.Writer) error {
				return dump.WriteJSON(w, manifest.New(dir, mix, "", nil))
			}})
		}
	}
	a := dump.Analysis{Run: m.Record(run), W: m.W, H: m.H, Gains: m.Gains, Stereo: m.Stereo, Notes: m.Notes(), Played: m.Played}
	return createIn(dir, func(create func(string) (*os.File, error)) error {
		for _, f := range append(a.Files(), files...) {
			file, err := create(f.Name)
			if err != nil {
				return err
			}
			if err := errors.Join(f.Write(file), file.Close()); err != nil {
				return err
			}
		}
		return nil
	})
}

// inputOf returns what a mix can tell of itself.
func inputOf(mix sound.Source) record.Input {
	in := record.Input{Channels: mix.Format().Channels, Samples: mix.Len()}
	if file, ok := mix.(*audiofile.File); ok {
		in.Path = file.Path
	}
	return in
}

// createIn lets write create new files in dir, and removes them if it fails.
func createIn(dir string, write func(create func(name string) (*os.File, error)) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var created []string
	err := write(func(name string) (*os.File, error) {
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			created = append(created, file.Name())
		}
		return file, err
	})
	if err != nil {
		for _, path := range created {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// Load reads a model that [Model.Save] wrote, or that of a folder of the command's results.
func Load(dir string) (*Model, error) {
	a, err := dump.Load(dump.Find(dir))
	if err != nil {
		return nil, err
	}
	m := modelOf(a)
	if err = m.Check(); err == nil {
		err = m.restoreNotes(a)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dump.Find(dir), err)
	}
	m.input = a.Run.Input
	m.input.Rate = 0 // it is the model's
	listed, _ := manifest.Read(dir)
	m.input.Path = listed.Input.Find(dir)
	return m, nil
}
