package dump

import (
	"context"
	"io"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"separate"
	"separate/internal/matrix"
	"separate/internal/table"
	"separate/score"
	"separate/sound"
)

// A File is a name, and a function that writes its content.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// Files returns the files that Load reads, for a run that describes the model.
// They may be written at the same time.
func Files(r *Run, m *separate.Model) []File {
	start := r.Input.Start()
	files := []File{
		byComponent(ActivationsFile, timeLabel, m.H.T(), func(t int) float64 { return round(start+m.Seconds(t), 1e9) }),
		byComponent(TemplatesFile, frequencyLabel, m.W, func(row int) float64 { return m.Hz(row % m.Bins()) }),
		{lossFile, func(w io.Writer) error { return writeLoss(w, m.Loss) }},
		{RunFile, r.write},
	}
	if m.Gains != nil {
		files = append(files, byComponent(gainsFile, "channel", m.Gains, func(row int) float64 { return float64(row + 1) }))
	}
	if m.Stereo != nil {
		files = append(files, File{stereoFile, func(w io.Writer) error { return writeStereo(w, m) }})
	}
	if m.Score != nil {
		files = append(files, File{notesFile, delayed(m.Score, start).WriteTable})
	}
	return files
}

// byComponent returns a table with a number as each row's label and a column
// for each component.
func byComponent(name, corner string, values mat.Matrix, label func(row int) float64) File {
	return File{name, func(w io.Writer) error {
		rows, rank := values.Dims()
		labels := table.Labels{Corner: corner}
		for row := range rows {
			labels.Rows = append(labels.Rows, strconv.FormatFloat(label(row), 'f', -1, 64))
		}
		for c := range rank {
			labels.Columns = append(labels.Columns, "component"+strconv.Itoa(c+1))
		}
		return table.WriteCSV(w, labels, values)
	}}
}

func writeLoss(w io.Writer, stages []separate.Stage) error {
	out := table.NewWriter(w)
	out.Text("iteration", "loss")
	if len(stages) > 1 {
		out.Text("stage")
	}
	out.EndRow()
	for _, stage := range stages {
		for i, loss := range stage.Loss {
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

func delayed(s *score.Score, seconds float64) *score.Score {
	return s.Map(func(n score.Note) score.Note {
		n.Start += seconds
		n.End += seconds
		return n
	})
}

// NumPyFiles returns Y, W and H, in the shapes in which Y ≈ W @ H.
func NumPyFiles(ctx context.Context, mix sound.Source, m *separate.Model) []File {
	files := []File{
		{"Y.npy", func(w io.Writer) error { return writeY(ctx, w, mix, m) }},
		{"W.npy", func(w io.Writer) error { return table.WriteNPY(w, m.W) }},
		{"H.npy", func(w io.Writer) error { return table.WriteNPY(w, m.H) }},
	}
	if m.Gains != nil {
		files = append(files, File{"gains.npy", func(w io.Writer) error { return table.WriteNPY(w, m.Gains) }})
	}
	return files
}

// blockSize is the number of values of Y that are held at once.
const blockSize = 1 << 21

func writeY(ctx context.Context, w io.Writer, mix sound.Source, m *separate.Model) error {
	out, err := table.NewNPYWriter(w, m.Bins(), m.Frames())
	if err != nil {
		return err
	}
	block := blockSize / m.Bins()
	for from := 0; from < m.Frames(); from += block {
		if err := ctx.Err(); err != nil {
			return err
		}
		y, err := m.Y(mix, matrix.Range(from, min(from+block, m.Frames())))
		if err != nil {
			return err
		}
		if err := out.Write(y); err != nil {
			return err
		}
	}
	return out.Close()
}
