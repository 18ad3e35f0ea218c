package audiofile

import (
	"runtime"
	"slices"

	"separate/internal/parallel"
)

// mp3Stretch is the frames that one decoder takes: about five seconds.
const mp3Stretch = 192

type mp3Frame struct {
	header mp3Header
	bytes  []byte
}

// An mp3Queue decodes stretches of frames side by side, and delivers them in order.
type mp3Queue struct {
	fresh   mp3Decoder // copied for each stretch
	deliver func(*mp3Decoder) error

	frames []mp3Frame
	done   int // frames at the front that are kept only as a lead-in
}

func (q *mp3Queue) add(h mp3Header, frame []byte) error {
	q.frames = append(q.frames, mp3Frame{h, slices.Clone(frame)})
	if len(q.frames)-q.done < mp3Stretch*runtime.GOMAXPROCS(0) {
		return nil
	}
	return q.flush()
}

func (q *mp3Queue) flush() error {
	decoders := make([]mp3Decoder, (len(q.frames)-q.done+mp3Stretch-1)/mp3Stretch)
	err := parallel.For(len(decoders), func(i int) error {
		d, first := &decoders[i], q.done+i*mp3Stretch
		*d = q.fresh
		for _, f := range q.frames[q.leadIn(first):first] {
			d.decode(f.header, f.bytes)
		}
		d.samples, d.failed, d.clipped = d.samples[:0], nil, false
		for _, f := range q.frames[first:min(first+mp3Stretch, len(q.frames))] {
			d.decode(f.header, f.bytes)
		}
		return nil
	})
	for i := 0; i < len(decoders) && err == nil; i++ {
		err = q.deliver(&decoders[i])
	}
	q.frames = slices.Delete(q.frames, 0, q.leadIn(len(q.frames)))
	q.done = len(q.frames)
	return err
}

// leadIn returns the frame at which a decoder must start to be exact from frame
// first on: two frames fill its filters, and those before them its reservoir.
func (q *mp3Queue) leadIn(first int) int {
	const largestReservoir = 511 // bytes
	first = max(0, first-2)
	for held := 0; held < largestReservoir && first > 0; {
		first--
		_, mainData := q.frames[first].header.sideInfo()
		if held += len(q.frames[first].bytes) - mainData; q.frames[first].bytes == nil {
			break // a lost frame empties the reservoir
		}
	}
	return first
}
