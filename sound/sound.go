// Package sound says what a recording is to the other packages: a format and
// samples that can be read in any order, any number of times.
//
// Samples are float32 with full scale at 1, interleaved by channel. Positions
// and lengths count samples of one channel.
package sound

// The limits of a recording.
const (
	MaxChannels = 64
	MaxRate     = 768_000 // samples a second
	MaxHours    = 24
)

// Format describes the samples of a recording.
type Format struct {
	Rate     int    // samples a second
	Channels int    // interleaved channels
	Layout   uint32 // speaker positions as a WAV channel mask; 0 when not stated
}

// A Source is a recording. It is safe for concurrent use.
type Source interface {
	Format() Format
	// Len returns the number of samples in each channel.
	Len() int64
	// ReadAt fills dst with the interleaved samples from position at on.
	// The span must lie inside the recording.
	ReadAt(dst []float32, at int64) error
}

// A Placed is a Source that may know where it lies on a timeline.
type Placed interface {
	// TimeReference returns the position of the first sample, counted in samples
	// from midnight or from the start of a session, or Unplaced.
	TimeReference() int64
}

// Unplaced is the time reference of a recording that has none.
const Unplaced = -1

// TimeReference returns that of s if it is Placed, and else Unplaced.
func TimeReference(s Source) int64 {
	if p, ok := s.(Placed); ok {
		return p.TimeReference()
	}
	return Unplaced
}

// Tags say what music a recording is.
type Tags struct {
	Title, Artist, Album string
	Cover                []byte // a JPEG or PNG file, or nil
}

// A Writer takes a recording block by block, in order.
type Writer interface {
	// Write appends interleaved samples. It does not keep the slice.
	Write(samples []float32) error
}

// Seconds returns the duration of s.
func Seconds(s Source) float64 {
	return float64(s.Len()) / float64(s.Format().Rate)
}

// Buffer is a recording in memory: a Source and a Writer.
type Buffer struct {
	format  Format
	Samples []float32
}

// NewBuffer returns a recording that holds, without a copy, the interleaved samples.
func NewBuffer(f Format, samples []float32) *Buffer { return &Buffer{f, samples} }

// Load reads all of s into memory.
func Load(s Source) (*Buffer, error) {
	b := NewBuffer(s.Format(), make([]float32, s.Len()*int64(s.Format().Channels)))
	return b, s.ReadAt(b.Samples, 0)
}

// Format implements Source.
func (b *Buffer) Format() Format { return b.format }

// Len implements Source.
func (b *Buffer) Len() int64 { return int64(len(b.Samples) / b.format.Channels) }

// ReadAt implements Source.
func (b *Buffer) ReadAt(dst []float32, at int64) error {
	copy(dst, b.Samples[at*int64(b.format.Channels):][:len(dst)])
	return nil
}

// Write implements Writer.
func (b *Buffer) Write(samples []float32) error {
	b.Samples = append(b.Samples, samples...)
	return nil
}

// Passage returns the part of s from position from up to position to.
func Passage(s Source, from, to int64) Source { return passage{s, from, to - from} }

type passage struct {
	Source
	from, length int64
}

func (p passage) TimeReference() int64 {
	if at := TimeReference(p.Source); at >= 0 {
		return at + p.from
	}
	return Unplaced
}

func (p passage) Len() int64 { return p.length }

func (p passage) ReadAt(dst []float32, at int64) error { return p.Source.ReadAt(dst, p.from+at) }

// Sum returns the sum of some recordings of one format. It is as long as the shortest.
func Sum(parts ...Source) Source { return sum(parts) }

type sum []Source

func (s sum) Format() Format { return s[0].Format() }

func (s sum) Len() int64 {
	length := s[0].Len()
	for _, part := range s {
		length = min(length, part.Len())
	}
	return length
}

func (s sum) ReadAt(dst []float32, at int64) error {
	clear(dst)
	samples := make([]float32, len(dst))
	for _, part := range s {
		if err := part.ReadAt(samples, at); err != nil {
			return err
		}
		for i, x := range samples {
			dst[i] += x
		}
	}
	return nil
}
