package recipe

import (
	"context"
	"math"
	"slices"
	"sync"

	"separate/internal/cells"
	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/level"
	"separate/internal/mask"
	"separate/internal/namer"
	"separate/internal/refiner"
	"separate/matrix"
	"separate/stft"
)

// A hearing is a mix as the networks hear it, which is always at the default STFT.
type hearing struct {
	spec     *stft.Spectrogram
	sounding []cells.Span // all of the mix but its long silences
	opinions []namer.Set  // the classes whose shares a division keeps: first the drums of the kit
}

func newHearing(ctx context.Context, mix *stft.Spectrogram) (h hearing, err error) {
	for _, drum := range kit {
		h.opinions = append(h.opinions, 1<<drum.class)
	}
	if h.spec, err = stft.New(mix.Source(), stft.Settings{}); err != nil {
		return h, err
	}
	h.sounding, err = soundingSpans(ctx, h.spec, faintMix)
	return h, err
}

// A division says who owns what: each stem's share of each cell of the mix. The networks
// make it, and [task.fitStems] turns it into factors.
type division struct {
	hearing
	stems  int
	sounds []describe.Sound // of each stem
	// profile is of the instruments that were sorted, if any were.
	profile *refiner.Profile
	// shares are in 255ths, by frame, layer and row, and all zero where nothing was decided.
	// The layers are the stems, and then the namer's opinions, whichever stems those classes are in.
	shares spill
	adding sync.Mutex
}

// divide returns an empty division among so many stems. The caller must close it.
func (h hearing) divide(stems int) (d *division, err error) {
	d = &division{hearing: h, stems: stems}
	d.shares, err = newSpill(d.offset(cells.Whole(h.spec).To), mostInMemory)
	return d, err
}

// soundingSpans leaves out what has less than the given share of the loudest energy, if it
// is at either end or lasts for seconds.
func soundingSpans(ctx context.Context, spec *stft.Spectrogram, least float64) (spans []cells.Span, _ error) {
	envelope, err := level.Envelope(ctx, spec.Source(), cells.Step*spec.Settings().Hop)
	if err != nil {
		return nil, err
	}
	least *= slices.Max(envelope)
	for i, energy := range envelope {
		span := cells.Span{From: i * cells.Step, To: (i + 1) * cells.Step}.Widened(cells.Step, cells.Whole(spec))
		switch last := len(spans) - 1; {
		case energy < least:
		case last >= 0 && span.From-spans[last].To < framesIn(spec, silenceSeconds):
			spans[last].To = span.To
		default:
			spans = append(spans, span)
		}
	}
	return spans, nil
}

// split divides spans into parts of about so many seconds.
func split(spec *stft.Spectrogram, spans []cells.Span, seconds float64) (parts []cells.Span) {
	for _, span := range spans {
		parts = append(parts, span.Split(max(framesIn(spec, seconds), cells.Step))...)
	}
	return parts
}

func (d *division) close() { _ = d.shares.Close() } // nothing in it is wanted any more

// offset returns where a frame's shares begin.
func (d *division) offset(frame int) int64 {
	return int64(frame) * int64(d.stems+len(d.opinions)) * cells.Rows
}

// set records a span, from the stems' masks of an excerpt that holds it with the refiner's margin. It overwrites the
// masks, and adds any further ones to the last stem's. The networks hear each span by itself and may judge two
// differently, so neighbours fade into each other across that margin.
func (d *division) set(span cells.Span, masks []*matrix.Matrix, e *namer.Excerpt) error {
	layers := slices.Clone(masks[:d.stems])
	for _, m := range masks[d.stems:] {
		kernel.Add(layers[d.stems-1].Data, layers[d.stems-1].Data, m.Data)
	}
	for _, classes := range d.opinions {
		layers = append(layers, e.Share(classes))
	}
	after := func(t, edge int) float32 { return min(max((float32(t-edge)+0.5)/(2*refiner.Margin)+0.5, 0), 1) }
	gains := slices.Repeat([]float32{1}, e.Len())
	for t := range gains {
		if e.From < span.From {
			gains[t] = after(e.From+t, span.From)
		}
		if e.To > span.To {
			gains[t] -= after(e.From+t, span.To)
		}
	}
	for _, m := range layers {
		m.ScaleCols(gains)
	}
	return d.add(e.From, layers)
}

// add adds to the shares from a frame on.
func (d *division) add(first int, layers []*matrix.Matrix) error {
	d.adding.Lock()
	defer d.adding.Unlock()
	shares := make([]uint8, d.offset(layers[0].Cols))
	if _, err := d.shares.ReadAt(shares, d.offset(first)); err != nil {
		return err
	}
	for t := range layers[0].Cols {
		for layer, m := range layers {
			own := shares[d.offset(t):][layer*cells.Rows:][:cells.Rows]
			for row, share := range m.Col(t)[:cells.Rows] {
				own[row] = uint8(min(int(own[row])+int(255*share+0.5), 255))
			}
		}
	}
	_, err := d.shares.WriteAt(shares, d.offset(first))
	return err
}

// nearestFrame returns the frame of a spectrogram that is nearest to a time.
func nearestFrame(spec *stft.Spectrogram, seconds float64) int {
	return min(int(math.Round(seconds/spec.Seconds(1))), spec.Frames()-1)
}

// inBins returns the stems' masks in the bins of another spectrogram of the mix.
func (d *division) inBins(mix *stft.Spectrogram) stemMasks {
	rows := make([]int, mix.Bins())
	for bin := range rows {
		rows[bin] = cells.RowOf(mix.Hz(bin) / d.spec.Hz(1))
	}
	return func(frames []int) ([]*matrix.Matrix, error) {
		masks, _, err := d.masks(mix, rows, frames)
		return masks, err
	}
}

// masks returns each stem's mask, and the namer's opinions, of the given rows at frames of another spectrogram of the mix.
func (d *division) masks(mix *stft.Spectrogram, rows, frames []int) (masks, opinions []*matrix.Matrix, _ error) {
	layers := make([]*matrix.Matrix, d.stems+len(d.opinions))
	for layer := range layers {
		layers[layer] = matrix.New(len(rows), len(frames))
	}
	all := make([]uint8, d.offset(1))
	for t, frame := range frames {
		if _, err := d.shares.ReadAt(all, d.offset(nearestFrame(d.spec, mix.Seconds(frame)))); err != nil {
			return nil, nil, err
		}
		for layer, m := range layers {
			shares, column := all[layer*cells.Rows:], m.Col(t)
			for i, row := range rows {
				column[i] = (float32(shares[row]) + 0.1) * (1. / 255)
			}
		}
	}
	mask.Share(values(layers[:d.stems]), 1)
	return layers[:d.stems], layers[d.stems:], nil
}

// sample returns the frames of a spectrogram of the mix to learn templates from: all that
// sound in a short one. Those of a long one are evenly spread, and grow in number slowly.
func (h hearing) sample(mix *stft.Spectrogram) []int {
	var sounding []int
	for _, span := range h.sounding {
		sounding = append(sounding, matrix.Range(nearestFrame(mix, h.spec.Seconds(span.From)), nearestFrame(mix, h.spec.Seconds(span.To))+1)...)
	}
	sounding = slices.Compact(sounding)
	most := framesIn(mix, sampleSeconds)
	return matrix.Pick(sounding, matrix.Spread(len(sounding), min(max(most, len(sounding)/8), 6*most)))
}
