package dump

import (
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"separate/internal/table"
	"separate/matrix"
	"separate/record"
)

// A File is a name, and a function that writes its content.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// Files returns the files that Load reads. They may be written at the same time.
func (a *Analysis) Files() []File {
	r := &a.Run
	hz := func(row int) float64 {
		return float64(row%(r.Model.FFT/2+1)) * float64(r.Input.Rate) / float64(r.Model.FFT)
	}
	seconds := func(t int) float64 {
		return Round(r.Input.Start()+float64(t)*float64(r.Model.Hop)/float64(r.Input.Rate), 1e9)
	}
	files := []File{
		activationsLayout(r).table(a.H.T(), seconds),
		templatesLayout(r).table(a.W, hz),
		{lossFile, func(w io.Writer) error { return writeLoss(w, r.Fit.Stages) }},
		{RunFile, func(w io.Writer) error { return WriteJSON(w, r) }},
	}
	if a.Gains != nil {
		files = append(files, gainsLayout(r).table(a.Gains, func(row int) float64 { return float64(row + 1) }))
	}
	if a.Stereo != nil {
		positions := matrix.New(len(a.Stereo[0][0]), 0)
		for _, p := range a.Stereo {
			positions.Cols, positions.Data = positions.Cols+len(p), append(positions.Data, slices.Concat(p[:]...)...)
		}
		files = append(files, positionsLayout(r).table(positions, hz))
	}
	return append(files, a.noteFiles()...)
}

// WriteJSON writes a value as run.json is written: indented, and with its text as it is.
func WriteJSON(w io.Writer, value any) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(value)
}

func writeLoss(w io.Writer, stages []record.Stage) error {
	out := table.NewWriter(w)
	out.Text("iteration", "loss")
	if len(stages) > 1 {
		out.Text("stage")
	}
	out.EndRow()
	for _, stage := range stages {
		for i, loss := range stage.Losses {
			out.Text(strconv.Itoa(i))
			out.Float64(loss)
			if len(stages) > 1 {
				out.Text(stage.Name)
			}
			out.EndRow()
		}
	}
	return out.Flush()
}

// NumPyFiles returns Y, W and H, in the shapes in which Y ≈ W @ H. y gives Y at some frames.
func (a *Analysis) NumPyFiles(y func(frames []int) (*matrix.Matrix, error)) []File {
	files := []File{{"Y.npy", func(w io.Writer) error { return writeY(w, a.Run.Model.FFT/2+1, a.H.Cols, y) }}}
	for name, m := range map[string]*matrix.Matrix{"W.npy": a.W, "H.npy": a.H, "gains.npy": a.Gains} {
		if m != nil {
			files = append(files, File{name, func(w io.Writer) error { return table.WriteNPY(w, m) }})
		}
	}
	return files
}

func writeY(w io.Writer, bins, frames int, y func(frames []int) (*matrix.Matrix, error)) error {
	const blockSize = 1 << 21 // values that are held at once
	out, err := table.NewNPYWriter(w, bins, frames)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(matrix.Range(0, frames), blockSize/bins) {
		block, err := y(some)
		if err != nil {
			return err
		}
		if err := out.Write(block); err != nil {
			return err
		}
	}
	return out.Close()
}
