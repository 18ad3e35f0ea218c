package render

import (
	"context"
	"slices"

	"separate/internal/kernel"
	"separate/internal/level"
	"separate/internal/mask"
	"separate/matrix"
	"separate/stereo"
	"separate/stft"
)

// A renderer turns blocks of the mix into blocks of tracks, one at a time:
// STFT, masks, inverse STFT.
type renderer struct {
	*plan
	reader  *stft.Reader
	inverse *stft.Inverse
	run     int            // the frames whose masks are made together
	shares  []*shares      // one for all channels, or for a tensor one for each
	filter  *stereo.Filter // nil for plain masks

	gain, level, magnitude []float32   // a value for each bin
	spectrum, piece        []complex64 // likewise
	samples                [][]float32 // the last block of each track
}

func newRenderer(p *plan, spec *stft.Spectrogram) *renderer {
	bins, tracks := spec.Bins(), len(p.pieces)
	r := &renderer{
		plan: p, reader: spec.NewReader(), inverse: spec.NewInverse(tracks), shares: make([]*shares, 1),
		gain: make([]float32, bins), level: make([]float32, bins), magnitude: make([]float32, bins),
		spectrum: make([]complex64, bins), piece: make([]complex64, bins), samples: make([][]float32, tracks),
	}
	if p.model.Gains != nil {
		r.shares = make([]*shares, spec.Channels())
	}
	if p.model.Stereo != nil {
		r.filter = stereo.NewFilter(p.model.Stereo)
	}
	r.run = max(min(workerSize/2/(bins*p.matrices()*len(r.shares)), 12), 1)
	for c := range r.shares {
		r.shares[c] = p.newShares(r.run)
	}
	return r
}

// render sets r.samples to the tracks' samples from up to to.
func (r *renderer) render(ctx context.Context, from, to int64) error {
	for frames := range slices.Chunk(matrix.Range(r.inverse.Start(from, to)), r.run) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for c, s := range r.shares {
			s.compute(frames, c)
		}
		for t, frame := range frames {
			if err := r.renderFrame(frame, t); err != nil {
				return err
			}
		}
	}
	for track := range r.samples {
		r.samples[track] = r.inverse.Finish(r.samples[track], track)
		if r.offset != nil && !r.resynthesis(track) {
			level.Shift(r.samples[track], r.model.Offset, r.offset[track])
		}
		if r.model.Gain != 1 {
			kernel.Scale(r.samples[track], r.samples[track], float32(1/r.model.Gain))
		}
	}
	return nil
}

// renderFrame adds a frame, the t-th of the shares, to every track.
func (r *renderer) renderFrame(frame, t int) error {
	x, err := r.reader.Frame(frame)
	if err != nil {
		return err
	}
	var images [][2][]complex64
	if r.filter != nil {
		images = r.filter.Split(x[0], x[1], r.shares[0].originMasks(t))
	}
	for track := range r.pieces {
		var gain []float32
		for c := range x {
			spectrum := r.spectrum
			if images != nil && !r.resynthesis(track) {
				spectrum = r.collect(track, c, t, images)
			} else {
				if c < len(r.shares) {
					gain = r.gainOf(track, c, t, x)
				}
				kernel.Gain(spectrum, x[c], gain)
			}
			if err := r.inverse.Add(track, c, frame, spectrum); err != nil {
				return err
			}
		}
	}
	return nil
}

// collect returns a channel of a track, made of the stereo filter's spectra of the origins.
func (r *renderer) collect(track, channel, t int, images [][2][]complex64) []complex64 {
	clear(r.spectrum)
	for j, piece := range r.pieces[track] {
		spectrum := images[piece.origin][channel]
		if !piece.whole {
			kernel.Gain(r.piece, spectrum, r.shares[0].parts[track][j].Col(t))
			spectrum = r.piece
		}
		kernel.Add(kernel.Floats(r.spectrum), kernel.Floats(r.spectrum), kernel.Floats(spectrum))
	}
	return r.spectrum
}

// gainOf returns what turns a channel of the mix's spectra x into a track's.
func (r *renderer) gainOf(track, channel, t int, x [][]complex64) []float32 {
	s := r.shares[channel]
	if !r.resynthesis(track) {
		return s.mask(r.gain, track, t)
	}
	// A resynthesis is X·V/|X|. One V for all channels replaces their mean |X|,
	// which keeps their balance.
	if len(r.shares) > 1 {
		x = x[channel : channel+1]
	}
	clear(r.level)
	for _, spectrum := range x {
		kernel.Magnitude(r.magnitude, spectrum)
		kernel.Axpy(1/float32(len(x)), r.magnitude, r.level)
	}
	kernel.AddConst(r.level, r.level, 1e-18)
	copy(r.gain, s.parts[track][0].Col(t))
	mask.Raise(r.gain, 1/r.model.Power)
	kernel.Div(r.gain, r.gain, r.level)
	return r.gain
}
