// Package cells describes a spectrogram cell by cell, as the namer and the refiner see it.
//
// A cell is one row of one frame of the default STFT. Its windows last about
// 90 ms at any sample rate, so a row is about the same frequency at any rate:
// the difference is a transposition, which the networks are trained for.
package cells

// Rows is the number of rows. They end at bin 1024, near 11 kHz.
const Rows = 320

// edges[r] is the first bin of row r. Rows are single bins up to 2 kHz, where
// partials must be told apart, and widen from there.
var edges = func() (edges [Rows + 1]int) {
	row := 0
	for _, run := range [][2]int{{192, 1}, {64, 2}, {32, 4}, {16, 12}, {16, 24}} {
		for range run[0] {
			edges[row+1] = edges[row] + run[1]
			row++
		}
	}
	return edges
}()

// Bins returns the bins of a row, from up to to, in a spectrum of so many.
func Bins(row, bins int) (from, to int) { return min(edges[row], bins), min(edges[row+1], bins) }

// RowOf returns the row that holds a bin, which may be a fraction. Bins above the rows go with the last.
func RowOf(bin float64) int {
	row := min(int(bin+0.5), Rows-1)
	for float64(edges[row])-0.5 > bin {
		row--
	}
	return row
}

func centre(row int) float64 { return float64(edges[row]+edges[row+1]-1) / 2 }

// Harmonics holds the rows of each row's harmonic relatives: at 1/2, 2/3, 3/2 and twice its frequency.
var Harmonics = func() (rows [4][Rows]int) {
	for i, ratio := range []float64{1. / 2, 2. / 3, 3. / 2, 2} {
		for row := range Rows {
			rows[i][row] = RowOf(ratio * centre(row))
		}
	}
	return rows
}()
