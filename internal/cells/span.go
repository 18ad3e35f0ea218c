package cells

import "separate/stft"

// Step is the number of frames by which spans grow.
const Step = 8

// A Span is the frames from From up to To. For the networks, both are multiples of Step.
type Span struct{ From, To int }

// Whole returns the span of a recording, which may end in a few frames of silence.
func Whole(spec *stft.Spectrogram) Span { return Span{0, (spec.Frames() + Step - 1) / Step * Step} }

// Len returns the number of frames.
func (s Span) Len() int { return s.To - s.From }

// Widened returns the span with a margin on either side, as far as a limit allows.
func (s Span) Widened(margin int, limit Span) Span {
	return Span{max(s.From-margin, limit.From), min(s.To+margin, limit.To)}
}

// Split divides the span evenly into parts of about the given length.
func (s Span) Split(length int) []Span {
	steps, parts := s.Len()/Step, make([]Span, max(1, (s.Len()+length/2)/length))
	for i := range parts {
		parts[i] = Span{s.From + i*steps/len(parts)*Step, s.From + (i+1)*steps/len(parts)*Step}
	}
	return parts
}

// Len returns the number of frames in the spans.
func Len(spans []Span) (n int) {
	for _, s := range spans {
		n += s.Len()
	}
	return n
}

// Frames lists the frames of the spans.
func Frames(spans ...Span) (frames []int) {
	for _, s := range spans {
		for t := s.From; t < s.To; t++ {
			frames = append(frames, t)
		}
	}
	return frames
}
