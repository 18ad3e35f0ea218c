package notes

import (
	"slices"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/namer"
	"separate/matrix"
	"separate/stft"
)

// ReadNamed reads the excerpts of a spectrogram with the default settings as one passage whose
// notes can be described. With stereo it notes where in a stereo image each sound sits.
func ReadNamed(spec *stft.Spectrogram, bands *Bands, excerpts []*namer.Excerpt, stereo bool) (*Passage, error) {
	var frames []int
	for _, e := range excerpts {
		frames = append(frames, cells.Frames(e.Span)...)
	}
	p, err := read(spec, bands, frames, stereo)
	if err == nil {
		p.Excerpts = excerpts
	}
	return p, err
}

// Rows returns the row of cells that each band lies in, given the spacing of the default bins.
func (b *Bands) Rows(binHz float64) []int {
	rows := make([]int, len(b.Hz))
	for band, hz := range b.Hz {
		rows[band] = cells.RowOf(hz / binHz)
	}
	return rows
}

// InRows turns the stems' masks of the passage's bands into masks of its cells.
func (p *Passage) InRows(bands *Bands, masks []*matrix.Matrix) []*matrix.Matrix {
	const single = 192 // up to here, bands and rows are both single bins
	same := min(single, len(bands.Hz))
	// A row takes the mean of the bands that it touches, by their energy.
	touches := matrix.New(cells.Rows-same, len(bands.Hz)-same+1)
	for row := same; row < cells.Rows; row++ {
		from, to := cells.Bins(row, bands.bins())
		for band := same; band < len(bands.Hz); band++ {
			if shared := min(to, bands.edges[band+1]) - max(from, bands.edges[band]); shared > 0 {
				touches.Col(band - same)[row-same] = float32(shared) / bands.Width(band) / bands.Width(band)
			}
		}
	}
	energy := matrix.New(touches.Cols, p.Y.Cols)
	inRows, high := make([]*matrix.Matrix, len(masks)), make([][]float32, len(masks))
	for stem, m := range masks {
		for t := range m.Cols {
			y, e := p.Y.Col(t)[same:], energy.Col(t)[:m.Rows-same]
			kernel.Mul(e, y, y)
			kernel.Mul(e, e, m.Col(t)[same:])
		}
		inRows[stem], high[stem] = matrix.New(cells.Rows, m.Cols), matrix.Product(touches, energy).Data
	}
	mask.Share(high, 1)
	for stem, m := range inRows {
		for t := range m.Cols {
			copy(m.Col(t), masks[stem].Col(t)[:same])
			copy(m.Col(t)[same:], high[stem][t*touches.Rows:][:touches.Rows])
		}
	}
	return inRows
}

// describeClasses returns, for each note, the root of each class's share of its energy.
func (set *NoteSet) describeClasses() [][]float32 {
	w, bands := set.templates.W, set.templates.Bands
	rows := bands.Rows(bands.binHz)
	// Component c has the energy H[c,t] Σ_b W[b,c]·Y²/WH of frame t; the classes divide each term.
	energy, ofRow, ofClass := make([]float32, w.Rows), matrix.New(Rank, cells.Rows), matrix.New(cells.Rows, namer.Classes)
	for c := range Rank {
		for band, row := range rows {
			ofRow.Col(row)[c] += w.Col(c)[band]
		}
	}
	heard, inRow, at := matrix.New(Rank*namer.Classes, set.Y.Cols), make([]float32, cells.Rows), 0
	for _, e := range set.Excerpts {
		for t := range e.Len() {
			kernel.Mul(energy, set.Y.Col(at), set.ratio.Col(at))
			for band, row := range slices.Backward(rows) { // of several bands in a row, the lowest stands for all
				inRow[row] = energy[band] / bands.Width(band)
			}
			for c, class := range e.Classes {
				kernel.Mul(ofClass.Col(c), class.Col(t), inRow)
			}
			matrix.ProductInto(&matrix.Matrix{Rows: Rank, Cols: namer.Classes, Data: heard.Col(at)}, ofRow, ofClass)
			at++
		}
	}
	all := make([][]float32, len(set.Notes))
	for i, n := range set.Notes {
		shares := make([]float32, namer.Classes)
		for t, h := range set.activation(&n) {
			for c := range shares {
				shares[c] += h * heard.Col(n.From + t)[c*Rank+n.Component]
			}
		}
		matrix.SumToOne(shares)
		all[i] = mapped(shares, sqrt)
	}
	return all
}

// families returns the roots of the shares of voice, drums, bass and the rest, from those of the classes.
func families(classes []float32) []float32 {
	shares := make([]float32, 4)
	for c, root := range classes {
		family := 3
		for i, set := range []namer.Set{1 << namer.Voice, namer.Drums, 1 << namer.Bass} {
			if set.Has(namer.Class(c)) {
				family = i
			}
		}
		shares[family] += root * root
	}
	return mapped(shares, sqrt)
}
