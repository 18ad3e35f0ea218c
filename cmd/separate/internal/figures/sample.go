package figures

import (
	"cmp"
	"context"
	"slices"

	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/parallel"
	"separate/matrix"
	"separate/nmf"
)

// detailedStems is the most stems that get the overview's full width. More
// stems get fewer columns each, as they get less room in a picture.
const detailedStems = 8

// blockValues is about the most values of the model that one worker holds at once.
const blockValues = 1 << 20

// silence stands for a mix of 0 where it divides.
const silence = 1e-36

// A sampler fills an overview's spectrograms. A column is the mean of some of
// its frames, and a band the mean of its bins.
type sampler struct {
	*Overview
	depth  int // the frames that stand for a column
	merged int // the columns of Y that make one of a stem
}

func (o *Overview) addSpectrograms(ctx context.Context) error {
	m := o.Model
	columns := min(m.Frames(), mostColumns)
	// Three frames stand for a column of a song, and an eighth of its frames for one of an hour.
	s := sampler{o, min(m.Frames()/columns, max(3, m.Frames()/columns/8)), parts(len(o.Stems), detailedStems)}
	o.Y, o.wh = nmf.NewMatrix(bandCount, columns), nmf.NewMatrix(bandCount, columns)
	for i := range o.Stems {
		o.Stems[i].Spectrogram = nmf.NewMatrix(bandCount, parts(columns, s.merged))
	}
	step := max(min(blockValues/(m.Bins()*s.depth*(len(o.Stems)+2)), 32), 1)
	task := s.merged * parts(step, s.merged) // no two tasks add to one column of a stem
	err := parallel.For(parts(columns, task), func(i int) error {
		for block := range slices.Chunk(matrix.Range(i*task, min((i+1)*task, columns)), step) {
			if err := cmp.Or(ctx.Err(), s.sample(block)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.finish()
	return nil
}

// parts returns how many parts of the given size it takes to hold n.
func parts(n, size int) int { return (n + size - 1) / size }

// sample sets some columns of Y and WH, and adds them to those of the stems.
func (s sampler) sample(columns []int) error {
	m, frames := s.Model, s.frames(columns)
	y, err := m.Y(s.Mix, frames)
	if err != nil {
		return err
	}
	wh, stems := m.WH(frames), m.Masks(frames)
	mask.Raise(y.Data, 1/m.Power)
	mask.Raise(wh.Data, 1/m.Power)
	for _, stem := range stems {
		kernel.Mul(stem.Data, stem.Data, y.Data)
	}
	pooled := make([]float32, bandCount)
	for n, j := range columns {
		pool := func(src *nmf.Matrix) []float32 {
			s.bands.pool(pooled, meanColumn(src.Slice(n*s.depth, (n+1)*s.depth)), mean)
			return pooled
		}
		copy(s.Y.Col(j), pool(y))
		copy(s.wh.Col(j), pool(wh))
		for i, stem := range stems {
			sum := s.Stems[i].Spectrogram.Col(j / s.merged)
			kernel.Add(sum, sum, pool(stem))
		}
	}
	return nil
}

// frames returns depth evenly spread frames for each column.
func (s sampler) frames(columns []int) (frames []int) {
	total := s.Model.Frames()
	for _, j := range columns {
		first, last := j*total/s.Y.Cols, (j+1)*total/s.Y.Cols
		for _, t := range matrix.Spread(last-first, s.depth) {
			frames = append(frames, first+t)
		}
	}
	return frames
}

// finish turns the stems' sums into means and masks, and brings Y's peak to 1.
func (s sampler) finish() {
	mix := nmf.NewMatrix(bandCount, s.Stems[0].Spectrogram.Cols)
	for j := range s.Y.Cols {
		kernel.Add(mix.Col(j/s.merged), mix.Col(j/s.merged), s.Y.Col(j))
	}
	kernel.MaxConst(mix.Data, mix.Data, silence)
	top := peak(s.Y.Data)
	divide(s.Y.Data, top)
	divide(s.wh.Data, top)
	for i := range s.Stems {
		stem := &s.Stems[i]
		stem.Mask = nmf.NewMatrix(mix.Rows, mix.Cols)
		kernel.Div(stem.Mask.Data, stem.Spectrogram.Data, mix.Data)
		for j := range mix.Cols {
			divide(stem.Spectrogram.Col(j), top*float32(min(s.merged, s.Y.Cols-j*s.merged)))
		}
	}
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
