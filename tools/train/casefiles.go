package main

import (
	"math"
	"os"
	"slices"
	"unsafe"

	"gonum.org/v1/gonum/stat/combin"

	"separate/internal/cells"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/nn"
	"separate/internal/notes"
	"separate/internal/refiner"
	"separate/internal/sorter"
	"separate/matrix"
)

// keptFrames is the most frames of a case that are kept for the refiner.
const keptFrames = 320

func (c *lesson) write(d dice, name string) error {
	if len(c.stems) > 1 {
		data, err := c.forRefiner(d)
		if err == nil {
			err = writeWhole(name+".cells", data)
		}
		if err != nil {
			return err
		}
	}
	return writeWhole(name+".notes", c.forSorter())
}

// writeWhole leaves no part of a file if it is interrupted.
func writeWhole(path string, data []byte) error {
	if err := os.WriteFile(path+".draft", data, 0o644); err != nil {
		return err
	}
	return os.Rename(path+".draft", path)
}

// forSorter returns the sizes, then notes, weights and truth as float32, then each feature of the pairs in 127ths.
func (c *lesson) forSorter() []byte {
	s, single := notes.NewScene(c.sets...), int32(0)
	if c.single {
		single = 1
	}
	sizes := []int32{int32(s.Notes.Cols), int32(len(c.sets[0].Notes)), int32(len(c.stems)), int32(s.Notes.Rows), single}
	data := slices.Concat(bytesOf(sizes), bytesOf(s.Notes.Data), bytesOf(s.Weight), bytesOf(matrix.Beside(c.truths...).Data))
	return appendRounded(data, s.Pairs.Transposed().Data, 127)
}

// forRefiner returns the numbers of stems and frames, and then for each frame every stem's
// inputs in 32nds, and every stem's part of the power as float32.
func (c *lesson) forRefiner(d dice) ([]byte, error) {
	set := c.sets[0]
	shares := sharesOf(c.truths[0]) // as a score would give them
	if d.chance(0.88) {
		shares = sorter.ShareOut(len(c.stems), false, set, c.sets[1:])
	}
	_, estimates := set.Divide(shares)
	var values [][]float32
	for _, e := range estimates {
		values = append(values, e.Data)
	}
	mask.Share(values, notes.SharePower)
	masks, excerpt := set.InRows(c.bands, estimates), set.Excerpts[0]
	powers, err := powersOf(c.mix, c.stems, cells.Frames(excerpt.Span))
	if err != nil {
		return nil, err
	}
	masks = matrix.Pick(masks, bestOrder(masks, powers))

	frames := make([][]byte, min(keptFrames, excerpt.Len()))
	refiner.NewProfile(set.Excerpts, masks).Inputs(excerpt, masks, func(_ int, x *nn.Tensor) {
		for t := range frames {
			frames[t] = appendRounded(frames[t], x.Frame(t), 32)
		}
	})
	for t := range frames {
		for _, power := range powers {
			frames[t] = append(frames[t], bytesOf(power.Col(t)[:cells.Rows])...)
		}
	}
	return slices.Concat(bytesOf([]int32{int32(len(masks)), int32(len(frames))}), slices.Concat(frames...)), nil
}

// bestOrder returns the mask that goes with each stem, so that the masks let most of their stems through.
func bestOrder(masks, powers []*matrix.Matrix) (best []int) {
	through, most := matrix.New(len(masks), len(masks)), float32(math.Inf(-1))
	for stem, power := range powers {
		for i, m := range masks {
			through.Col(stem)[i] = kernel.Dot(m.Data, power.Data) / (kernel.Sum(power.Data) + 1e-3)
		}
	}
	for _, order := range combin.Permutations(len(masks), len(masks)) {
		var total float32
		for stem, i := range order {
			total += through.Col(stem)[i]
		}
		if total > most {
			best, most = order, total
		}
	}
	return best
}

// appendRounded appends each value times unit as an int8.
func appendRounded(data []byte, values []float32, unit float32) []byte {
	scaled := make([]float32, len(values))
	kernel.Scale(scaled, values, unit)
	kernel.MinConst(scaled, scaled, 127)
	kernel.MaxConst(scaled, scaled, -127)
	for _, v := range scaled {
		data = append(data, byte(int(v+256.5)))
	}
	return data
}

func bytesOf[T int32 | float32](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}
