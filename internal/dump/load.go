package dump

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"separate/internal/table"
	"separate/matrix"
	"separate/record"
	"separate/score"
	"separate/stereo"
	"separate/stft"
)

// An Analysis is the content of an analysis folder.
type Analysis struct {
	Run         record.Run
	W, H, Gains *matrix.Matrix
	Stereo      []stereo.Position

	// The notes are at the times of the mix, not of its file. Played has each once, with its component. Load
	// gives Notes only its beats, and its parts if notes.csv does not name the components; Played is then nil.
	Notes  *score.Score
	Played []score.Played
}

// Dir is the name of the analysis folder in a folder of results.
const Dir = "analysis"

// Find returns the analysis folder in dir, or else dir.
func Find(dir string) string {
	if _, err := os.Stat(filepath.Join(dir, Dir)); err == nil {
		return filepath.Join(dir, Dir)
	}
	return dir
}

// Load reads an analysis folder back. An error starts with a path.
func Load(dir string) (*Analysis, error) {
	r, err := ReadRun(filepath.Join(dir, RunFile))
	if err != nil {
		return nil, err
	}
	frames := stft.Settings{Size: r.Model.FFT, Hop: r.Model.Hop, Window: r.Model.Window}
	if err := frames.Check(); err != nil {
		return nil, fmt.Errorf("%s: %w; separate the recording again", filepath.Join(dir, RunFile), err)
	}
	a := &Analysis{Run: *r}
	read := func(l layout) (m *matrix.Matrix) {
		if err == nil {
			m, err = l.read(dir)
		}
		return m
	}
	a.W, a.H = read(templatesLayout(r)), read(activationsLayout(r))
	if r.Model.Tensor {
		a.Gains = read(gainsLayout(r))
	}
	var positions *matrix.Matrix
	if r.Model.Stereo {
		positions = read(positionsLayout(r))
	}
	if err != nil {
		return nil, err
	}
	a.H = a.H.Transposed()
	for c := 0; positions != nil && c < positions.Cols; c += len(positionColumns) {
		a.Stereo = append(a.Stereo, stereo.Position{positions.Col(c), positions.Col(c + 1), positions.Col(c + 2)})
	}
	// The stems do not depend on the loss or the notes, so these may be lost.
	if err = readLoss(filepath.Join(dir, lossFile), r.Fit.Stages); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	a.loadNotes(dir)
	return a, nil
}

func readSheet(path string) (*table.Sheet, error) {
	data, err := table.Load(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	sheet, err := table.ParseSheet(data)
	return sheet, fileError(path, err)
}

// readLoss gives the stages their losses, which follow one another in the file.
func readLoss(path string, stages []record.Stage) error {
	sheet, err := readSheet(path)
	if err != nil {
		return err
	}
	var losses []float64
	for row := range sheet.Rows() {
		if loss, err := sheet.Number(row.Cell(1)); err == nil {
			losses = append(losses, loss)
		}
	}
	for i, s := range stages {
		if s.Iterations < 0 || s.Iterations >= len(losses) {
			return fmt.Errorf("%s: it has fewer iterations than %s lists: delete it", path, RunFile)
		}
		stages[i].Losses, losses = losses[:s.Iterations+1], losses[s.Iterations+1:]
	}
	return nil
}
