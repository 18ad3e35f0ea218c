package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"separate/internal/recipe"
	"separate/record"
)

// maxRunBytes is many times the run.json of the highest rank.
const maxRunBytes = 8 << 20

// ReadRun reads a run.json. An error starts with the path.
func ReadRun(path string) (*record.Run, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer f.Close()
	r, err := decodeRun(f)
	return r, fileError(path, err)
}

func decodeRun(in io.Reader) (*record.Run, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxRunBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxRunBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MB, so it is not the record of a run", maxRunBytes>>20)
	}
	var r record.Run
	// Some editors save a byte order mark. A later format may have other types
	// too, and Unmarshal fills in what it can.
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &r)
	switch {
	case r.Format > record.Format:
		return nil, fmt.Errorf("it has format %d and this release reads up to %d: use a newer release", r.Format, record.Format)
	case err != nil:
		return nil, fmt.Errorf("it is damaged (%w): separate the recording again", err)
	case r.Format < 1:
		return nil, errors.New("it has no format version, so it is not the record of a run")
	}
	if err := check(&r); err != nil {
		return nil, fmt.Errorf("%w: separate the recording again", err)
	}
	migrate(&r)
	return &r, nil
}

// check reports what no run can have written. The model checks its own values.
func check(r *record.Run) error {
	in := r.Input
	switch {
	case in.Rate < 1 || in.From < 0 || in.Samples < 0:
		return errors.New("its input has no rate, or a wrong passage")
	case len(r.Components) != r.Model.Rank || r.Model.Rank < 1 || r.Model.Rank > recipe.MaxRank:
		return fmt.Errorf("it lists %d components for a rank of %d", len(r.Components), r.Model.Rank)
	case r.Model.Offset != nil && in.Channels > 0 && len(r.Model.Offset) != in.Channels:
		return fmt.Errorf("it lists a DC offset for %d channels, of %d", len(r.Model.Offset), in.Channels)
	case len(r.Stems) < 1 || len(r.Stems) > recipe.MaxRank:
		return fmt.Errorf("it lists %d stems", len(r.Stems))
	}
	for i, s := range r.Stems {
		if s.Name == "" || r.Stem(s.Name) != i {
			return fmt.Errorf("its stem %d has no name of its own", i+1)
		}
	}
	learned := r.Learned()
	for i, c := range r.Components {
		if c.Number != i+1 || (c.Stem != "" && r.Stem(c.Stem) < 0) {
			return fmt.Errorf("its component %d is out of place, or in none of its stems", i+1)
		}
		if cut := c.SplitOff; (cut != nil) != (i >= learned) || cut != nil && (cut.Component < 1 || cut.Component > i) {
			return fmt.Errorf("its component %d is out of place among those that were split off", i+1)
		}
	}
	for _, number := range r.Output.Components {
		if number < 1 || number > r.Model.Rank {
			return fmt.Errorf("it names a component %d, at a rank of %d", number, r.Model.Rank)
		}
	}
	return nil
}

// fileError puts the path before an error, once.
func fileError(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
