package dump

import (
	"fmt"
	"io"
	"strconv"

	"separate"
	"separate/internal/table"
	"separate/stereo"
)

// positionColumns name the parts of a stereo.Position.
var positionColumns = [len(stereo.Position{})]string{"side", "in-phase", "quadrature"}

// writeStereo writes a row for each bin, and the columns of each position.
func writeStereo(w io.Writer, m *separate.Model) error {
	out := table.NewWriter(w)
	out.Text(frequencyLabel)
	for stem := range m.Stereo {
		for _, column := range positionColumns {
			out.Text(fmt.Sprint(stem+1, " ", column))
		}
	}
	out.EndRow()
	for bin := range m.Bins() {
		out.Float64(m.Hz(bin))
		for _, position := range m.Stereo {
			for _, values := range position {
				out.Float32(values[bin])
			}
		}
		out.EndRow()
	}
	return out.Flush()
}

// readStereo reads the positions, which unlike a factor may be negative.
func readStereo(path string) ([]stereo.Position, error) {
	sheet, err := readSheet(path)
	if err != nil {
		return nil, err
	}
	const parts = len(positionColumns)
	var positions []stereo.Position
	for row := range sheet.Rows() {
		if positions == nil {
			positions = make([]stereo.Position, (len(row.Cells)-1)/parts)
			continue
		}
		for i := range parts * len(positions) {
			value, err := strconv.ParseFloat(row.Cell(1+i), 32)
			if err != nil {
				return nil, fmt.Errorf("%s: line %d, column %d is not a number: separate the recording again", path, row.Line, i+2)
			}
			values := &positions[i/parts][i%parts]
			*values = append(*values, float32(value))
		}
	}
	if len(positions) == 0 {
		return nil, fmt.Errorf("%s: it holds no positions: separate the recording again", path)
	}
	return positions, nil
}
