package dump

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"separate"
	"separate/internal/matrix"
	"separate/internal/table"
	"separate/score"
	"separate/stft"
)

// Load reads an analysis folder back. An error starts with a path.
func Load(dir string) (*Run, *separate.Model, error) {
	r, err := ReadRun(filepath.Join(dir, RunFile))
	if err != nil {
		return nil, nil, err
	}
	m := r.model()
	if err := r.readMatrices(dir, m); err != nil {
		return nil, nil, err
	}
	if err := m.Check(); err != nil {
		return nil, nil, fmt.Errorf("%s: %w; separate the recording again", dir, err)
	}
	// The stems do not depend on the loss or the notes, so these may be lost.
	if m.Loss, err = readLoss(filepath.Join(dir, lossFile), r.Fit.Stages); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	if notes, err := score.ReadFile(filepath.Join(dir, notesFile)); err == nil {
		m.Score = delayed(notes, -r.Input.Start())
	}
	return r, m, nil
}

func (r *Run) readMatrices(dir string, m *separate.Model) (err error) {
	if m.W, err = readOurs(filepath.Join(dir, TemplatesFile)); err != nil {
		return err
	}
	if m.H, err = readOurs(filepath.Join(dir, ActivationsFile)); err != nil {
		return err
	}
	if r.Model.Tensor {
		m.Gains, err = readOurs(filepath.Join(dir, gainsFile))
	}
	if r.Model.Stereo && err == nil {
		m.Stereo, err = readStereo(filepath.Join(dir, stereoFile))
	}
	return err
}

// check reports what no run can have written. The model checks its own values.
func (r *Run) check() error {
	in := r.Input
	switch {
	case in.Rate < 1 || in.Channels < 1 || in.From < 0 || in.Samples < 1:
		return errors.New("its input has no rate, channels or length")
	case len(r.Components) != r.Model.Rank || r.Model.Rank < 1 || r.Model.Rank > separate.MaxRank:
		return fmt.Errorf("it lists %d components for a rank of %d", len(r.Components), r.Model.Rank)
	case len(r.Stems) < 1 || len(r.Stems) > separate.MaxRank:
		return fmt.Errorf("it lists %d stems", len(r.Stems))
	}
	for i, s := range r.Stems {
		if s.Name == "" || r.stemNamed(s.Name) != i {
			return fmt.Errorf("its stem %d has no name of its own", i+1)
		}
	}
	for i, c := range r.Components {
		if c.Number != i+1 || (c.Stem != "" && r.stemNamed(c.Stem) == separate.Dropped) {
			return fmt.Errorf("its component %d is out of place, or in none of its stems", i+1)
		}
	}
	for _, number := range r.Output.Components {
		if number < 1 || number > r.Model.Rank {
			return fmt.Errorf("it names a component %d, at a rank of %d", number, r.Model.Rank)
		}
	}
	return nil
}

func (r *Run) stemNamed(name string) int {
	return slices.IndexFunc(r.Stems, func(s Stem) bool { return strings.EqualFold(s.Name, name) })
}

// model returns the model without its matrices.
func (r *Run) model() *separate.Model {
	d := r.Model
	m := &separate.Model{
		STFT: stft.Settings{Size: d.FFT, Hop: d.Hop, Window: d.Window}, Rate: r.Input.Rate,
		Gain: d.Gain, Power: d.Power, MaskPower: d.MaskPower, Lags: d.Lags,
		Recipe: d.Recipe, Estimated: d.Estimated, Warnings: r.Warnings,
	}
	for _, s := range r.Stems {
		m.Names = append(m.Names, s.Name)
	}
	for _, c := range r.Components {
		m.Stem = append(m.Stem, r.stemNamed(c.Stem))
		if d.Regrouped {
			m.Origin = append(m.Origin, c.LearnedIn-1)
		}
	}
	return m
}

// ReadFactor reads W or H from a table or a NumPy file. A table with a row for
// each time, as activations.csv has, is turned to rank × frames. An error
// starts with the path.
func ReadFactor(path string) (_ *matrix.Matrix, warnings []string, err error) {
	t, err := readTable(path, table.Layout{})
	if err != nil {
		return nil, nil, err
	}
	return factorOf(t), t.Warnings, nil
}

// readOurs reads a matrix from a table that is known to have both kinds of label.
func readOurs(path string) (*matrix.Matrix, error) {
	t, err := readTable(path, table.Layout{Header: table.Yes, Labels: table.Yes})
	if err != nil {
		return nil, err
	}
	return factorOf(t), nil
}

func factorOf(t *table.Table) *matrix.Matrix {
	if strings.EqualFold(t.Corner, timeLabel) {
		return t.Values.Transposed()
	}
	return t.Values
}

// readTable refuses frequencies or times among the values, where they would
// pass for a component.
func readTable(path string, layout table.Layout) (*table.Table, error) {
	t, err := table.ReadFile(path, layout)
	if err != nil {
		return nil, fileError(path, err)
	}
	for _, name := range t.Columns {
		if strings.EqualFold(name, frequencyLabel) || strings.EqualFold(name, timeLabel) {
			return nil, fmt.Errorf("%s: the column %q labels the rows: make it the first", path, name)
		}
	}
	return t, nil
}

func readSheet(path string) (*table.Sheet, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > table.MaxBytes {
		return nil, fmt.Errorf("%s: it is larger than the limit of %d MB", path, table.MaxBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	sheet, err := table.ParseSheet(data)
	return sheet, fileError(path, err)
}

// readLoss reads the stages' losses, which follow one another in the file.
func readLoss(path string, stages []Stage) ([]separate.Stage, error) {
	sheet, err := readSheet(path)
	if err != nil {
		return nil, err
	}
	var losses []float64
	for row := range sheet.Rows() {
		if loss, err := sheet.Number(row.Cell(1)); err == nil {
			losses = append(losses, loss)
		}
	}
	var out []separate.Stage
	for _, s := range stages {
		if s.Iterations < 0 || s.Iterations >= len(losses) {
			return nil, fmt.Errorf("%s: it has fewer iterations than %s lists: delete it", path, RunFile)
		}
		out = append(out, separate.Stage{Name: s.Name, Loss: losses[:s.Iterations+1], Restarts: s.Restarts})
		losses = losses[s.Iterations+1:]
	}
	return out, nil
}
