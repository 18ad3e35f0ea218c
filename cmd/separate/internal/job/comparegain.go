package job

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"separate"
	"separate/internal/kernel"
	"separate/matrix"
	"separate/metric"
	"separate/nmf"
	"separate/sound"
)

// passagesOf returns the job's passage of each true stem of the whole recording.
func (j *Job) passagesOf(truths []metric.Stem) (passages []metric.Stem, _ error) {
	for _, truth := range truths {
		if _, err := metric.NewMeter(truth, metric.Stem{Name: "the mix", Source: j.file}); err != nil {
			return nil, err
		}
		passages = append(passages, metric.Stem{Name: truth.Name, Source: sound.Passage(truth, j.from, j.from+j.mix.Len())})
	}
	return passages, nil
}

// gain returns the mean SI-SDR gain of a model whose components are grouped by the true stems.
// One that gets no component counts as not separated. wh is the model's approximation at some frames.
func (j *Job) gain(ctx context.Context, m *separate.Model, truths []metric.Stem, frames []int, wh *nmf.Matrix) (float64, error) {
	owners, err := ownersOf(m, truths, frames, wh)
	if err != nil {
		return 0, err
	}
	gains := make([]float64, len(truths))
	meters := map[int]*metric.Meter{}
	var tracks []separate.Track
	for i, truth := range truths {
		if components := matrix.Where(owners, i); len(components) > 0 {
			meters[i], _ = metric.NewMeter(truth, metric.Stem{Source: j.mix}) // passagesOf has checked them
			tracks = append(tracks, separate.Track{Components: components, Writer: meters[i]})
		}
	}
	if err := m.RenderTracks(ctx, j.mix, tracks); err != nil {
		return 0, err
	}
	for i, meter := range meters {
		gains[i] = meter.Gain()
	}
	if gain := stat.Mean(gains, nil); !math.IsNaN(gain) {
		return gain, nil
	}
	return 0, errors.New("the true stems are silent in this passage: choose another")
}

// ownersOf returns for each component the true stem S of which its mask passes most, Σ (wh ⊘ WH) ⊙ |S|².
func ownersOf(m *separate.Model, truths []metric.Stem, frames []int, wh *nmf.Matrix) ([]int, error) {
	var weights [][]float32 // |S|² ⊘ WH
	for _, truth := range truths {
		y, err := m.Y(truth, frames)
		if err != nil {
			return nil, err
		}
		for at, v := range y.Data {
			y.Data[at] = float32(math.Pow(float64(v), 2/m.Power) / (float64(wh.Data[at]) + 1e-20))
		}
		weights = append(weights, y.Data)
	}
	owners, passed := make([]int, m.Rank()), make([]float64, len(truths))
	for c := range owners {
		part := m.Estimate([]int{c}, frames)
		for i := range passed {
			passed[i] = float64(kernel.Dot(part.Data, weights[i]))
		}
		owners[c] = floats.MaxIdx(passed)
	}
	return owners, nil
}
