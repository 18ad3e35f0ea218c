package audiofile

import "fmt"

// A flacOrder puts frames where their numbers say (RFC 9639, 9.1.5).
type flacOrder struct {
	out       *decoded
	blockSize int64 // of frames that are numbered by count
	stated    int64 // the stream's length, or 0

	first, next int64             // the stream's positions at the first frame and after the latest
	sums        map[int64]float64 // of the samples of the frame at each position
}

// add writes a frame, after silence for any that are missing. One that has come before is left out.
func (o *flacOrder) add(f flacFrame) error {
	at, sum := int64(f.Num), 0.0
	if f.HasFixedBlockSize {
		o.blockSize = max(o.blockSize, int64(f.BlockSize))
		at *= o.blockSize
	}
	for _, x := range f.samples {
		sum += float64(x) * float64(x)
	}
	earlier, seen := o.sums[at]
	switch {
	case o.sums == nil:
		o.begin(at)
	case at == o.next:
	case at > o.next && (at < o.stated || o.stated == 0):
		if err := o.out.writeSilence(at - o.next); err != nil {
			return err
		}
	case at < o.next && (seen && sum == earlier || !seen && at > o.first) && (at > o.first || o.next != o.stated):
		o.out.leaveOutRepeat()
		return nil
	default: // streams were joined without being numbered anew
		o.first = at
		clear(o.sums)
	}
	o.sums[at], o.next = sum, at+int64(f.BlockSize)
	return o.out.Write(f.samples)
}

func (o *flacOrder) begin(at int64) {
	o.first, o.sums = at, map[int64]float64{}
	if at > 0 {
		o.out.warnings = append(o.out.warnings, fmt.Sprintf("the file lacks the first %.2f s of its stream, and the stems start after them",
			float64(at)/float64(o.out.format.Rate)))
	}
}

// isCutShort reports whether the frames so far end before the stated length.
func (o *flacOrder) isCutShort() bool { return max(o.next, o.out.length) < o.stated }
