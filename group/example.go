package group

import (
	"slices"

	"separate/group/internal/scene"
	"separate/internal/kernel"
	"separate/nmf"
	"separate/stft"
)

// exampleSeconds is the most that is heard of each example.
const exampleSeconds = 14

// hearExamples reads each example, or highlights of a long one.
func (s *sorter) hearExamples() ([]*scene.Passage, error) {
	var passages []*scene.Passage
	for _, e := range s.Examples {
		frames := stft.Range(0, min(e.Spectrogram.Frames(), s.frames(exampleSeconds)))
		if len(frames) < e.Spectrogram.Frames() {
			var err error
			if frames, err = s.highlights(e.Spectrogram); err != nil {
				return nil, err
			}
		}
		p, err := scene.Hear(e.Spectrogram, s.bands, frames, false)
		if err != nil {
			return nil, err
		}
		passages = append(passages, p)
	}
	return passages, nil
}

// highlights returns the frames of exampleSeconds single seconds, evenly spread over those that are not faint.
func (s *sorter) highlights(spec *stft.Spectrogram) ([]int, error) {
	second := s.frames(1)
	levels := make([]float64, spec.Frames()/second)
	for i := range levels {
		y, err := spec.Magnitude(stft.Range(i*second, (i+1)*second))
		if err != nil {
			return nil, err
		}
		levels[i] = kernel.Sum64(y.Data)
	}
	faint := slices.Max(levels) / 10
	sounding := slices.DeleteFunc(stft.Range(0, len(levels)), func(i int) bool { return levels[i] < faint })
	var frames []int
	for _, i := range stft.Spread(len(sounding), exampleSeconds) {
		frames = append(frames, stft.Range(sounding[i]*second, (sounding[i]+1)*second)...)
	}
	return frames, nil
}

// exampleNotes cuts the examples into notes whose stem is settled.
func (s *sorter) exampleNotes(examples []*scene.Passage, h []*nmf.Matrix) []*scene.Take {
	var takes []*scene.Take
	for i, p := range examples {
		take := s.templates.Take(p, h[i], min(scene.ExampleBudget, 400/len(examples)))
		shares := nmf.NewMatrix(s.Stems, len(take.Notes))
		for n := range shares.Cols {
			shares.Col(n)[s.Examples[i].Stem] = 1
		}
		take.Settle(shares)
		takes = append(takes, take)
	}
	return takes
}
