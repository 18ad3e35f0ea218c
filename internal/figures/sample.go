package figures

import (
	"context"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/mask"
	"separate/nmf"
	"separate/stft"
)

// detailedStems is the most stems that get the overview's full width. More
// stems get fewer columns each, as they get less room in a picture.
const detailedStems = 8

// blockValues is about the most values of the model that one worker holds at once.
const blockValues = 1 << 20

// addSpectrograms fills Y, WH, and the stems' spectrograms and masks. A column
// is the mean of some of its frames, and a band the mean of its bins.
func (o *Overview) addSpectrograms(ctx context.Context) error {
	m := o.Model
	columns := min(m.Frames(), mostColumns)
	stemColumns := (columns-1)/((len(o.Stems)-1)/detailedStems+1) + 1
	o.Y, o.wh = nmf.NewMatrix(bandCount, columns), nmf.NewMatrix(bandCount, columns)
	for i := range o.Stems {
		o.Stems[i].Spectrogram, o.Stems[i].mask = nmf.NewMatrix(bandCount, stemColumns), nmf.NewMatrix(bandCount, stemColumns)
	}
	// Three frames stand for a column of a song, and an eighth of its frames for one of an hour.
	depth := min(m.Frames()/columns, max(3, m.Frames()/columns/8))
	step := max(min(blockValues/(m.Bins()*depth*(len(o.Stems)+2)), 32), 1)
	err := parallel.For((columns+step-1)/step, func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return o.sampleColumns(i*step, min((i+1)*step, columns), depth)
	})
	if err != nil {
		return err
	}
	top := peak(o.Y.Data)
	divide(o.Y.Data, top)
	divide(o.wh.Data, top)
	for _, s := range o.Stems {
		divide(s.Spectrogram.Data, top)
	}
	return nil
}

// sampleColumns fills the columns from up to to, each from depth frames.
func (o *Overview) sampleColumns(from, to, depth int) error {
	m := o.Model
	frames := o.framesOf(from, to, depth)
	y, err := m.Y(o.Mix, frames)
	if err != nil {
		return err
	}
	wh, masks := m.WH(frames), m.Masks(frames)
	mask.Raise(y.Data, 1/m.Power)
	mask.Raise(wh.Data, 1/m.Power)
	for _, share := range masks {
		kernel.Mul(share.Data, share.Data, y.Data)
	}
	for j := from; j < to; j++ {
		pool := func(dst []float32, src *nmf.Matrix) {
			o.bands.pool(dst, meanColumn(src.Slice((j-from)*depth, (j-from+1)*depth)), mean)
		}
		pool(o.Y.Col(j), y)
		pool(o.wh.Col(j), wh)
		// Of the columns that share one of the stems', the last stands for all.
		n := o.Stems[0].mask.Cols
		column := j * n / o.Y.Cols
		for i := 0; i < len(masks) && (j+1)*n/o.Y.Cols > column; i++ {
			pool(o.Stems[i].Spectrogram.Col(column), masks[i])
			o.Stems[i].setMask(column, o.Y.Col(j))
		}
	}
	return nil
}

// framesOf returns depth evenly spread frames for each of the columns from up to to.
func (o *Overview) framesOf(from, to, depth int) (frames []int) {
	total, columns := o.Model.Frames(), o.Y.Cols
	for j := from; j < to; j++ {
		first, last := j*total/columns, (j+1)*total/columns
		for _, t := range stft.Spread(last-first, depth) {
			frames = append(frames, first+t)
		}
	}
	return frames
}

// meanColumn returns the mean of m's columns, in the storage of the first.
func meanColumn(m *nmf.Matrix) []float32 {
	sum := m.Col(0)
	for j := 1; j < m.Cols; j++ {
		kernel.Add(sum, sum, m.Col(j))
	}
	kernel.Scale(sum, sum, 1/float32(m.Cols))
	return sum
}

// setMask sets a column of the mask to the stem's share of the mix's column y; 0 in silence.
func (s Stem) setMask(column int, y []float32) {
	for i, v := range s.Spectrogram.Col(column) {
		if y[i] > 0 {
			s.mask.Col(column)[i] = v / y[i]
		}
	}
}
