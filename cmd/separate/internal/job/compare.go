package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"separate"
	"separate/cmd/separate/internal/outdir"
	"separate/cmd/separate/internal/plot"
	"separate/internal/dump"
	"separate/internal/table"
	"separate/matrix"
	"separate/metric"
	"separate/nmf"
)

// A Trial is one textbook fit of a comparison. Losses of different divergences
// cannot be compared, so it has two measures that can.
type Trial struct {
	Divergence nmf.Divergence `json:"divergence"`
	Rank       int            `json:"rank"`
	Iterations int            `json:"iterations"`
	Loss       float64        `json:"loss"`
	// SNR is 10 log₁₀ ΣY² / Σ(Y − WH)², which the loud bins decide.
	SNR float64 `json:"snr_db"`
	// LogDistance is the RMS of the difference of Y and WH in dB, in which
	// quiet bins count as much as loud ones.
	LogDistance float64 `json:"log_distance_db"`
	// Gain is the mean SI-SDR gain, with each component given to the true stem that it holds most of. It is nil without true stems.
	Gain *float64 `json:"si_sdr_gain,omitempty"`

	curve []float64
}

// A Comparison is several fits of one recording.
type Comparison struct {
	Folder string   `json:"folder"`
	Files  []string `json:"files"`
	Trials []Trial  `json:"fits"`
	Notes  []string `json:"warnings,omitempty"`
}

// OpenComparison is Open for Compare, with a folder apart from that of the stems.
func OpenComparison(ctx context.Context, path string, s *Settings) (*Job, error) {
	return open(ctx, path, s, outdir.ByFile, "-compare")
}

// Compare fits the recording at each rank under each divergence, and writes a
// table and a plot of the results. There may be no true stems.
func (j *Job) Compare(ctx context.Context, ranks []int, divergences []nmf.Divergence, truths []metric.Stem) (*Comparison, error) {
	format, err := plot.ParseFormat(j.settings.Output.PictureFormat)
	if err != nil {
		return nil, err
	}
	if truths, err = j.passagesOf(truths); err != nil {
		return nil, err
	}
	c := &Comparison{Folder: j.folder.Path(), Files: []string{"compare.csv", "compare." + format.String()}}
	for _, divergence := range divergences {
		for _, rank := range ranks {
			trial, err := j.try(ctx, rank, divergence, truths)
			if err != nil {
				return nil, err
			}
			c.Trials = append(c.Trials, trial)
		}
	}
	figure := comparisonFigure(format.Or(j.file.input.Name, ""), slices.Collect(slices.Chunk(c.Trials, len(ranks))))
	err = writeFiles(ctx, j.folder, []dump.File{
		{Name: c.Files[0], Write: c.writeTable},
		{Name: c.Files[1], Write: func(w io.Writer) error { return figure.Write(w, format) }},
	})
	if err != nil {
		return nil, err
	}
	notes, err := j.folder.Commit(fmt.Sprint(ranks, divergences, j.settings.fingerprint()))
	c.Notes = slices.Concat(j.file.Warnings, notes)
	return c, err
}

// measuredSize is the most values of Y on which a fit is measured.
const measuredSize = 1 << 23

func (j *Job) try(ctx context.Context, rank int, divergence nmf.Divergence, truths []metric.Stem) (Trial, error) {
	t := Trial{Divergence: divergence, Rank: rank}
	o, err := j.options()
	if err != nil {
		return t, err
	}
	o.Rank, o.Fit.Divergence = rank, divergence
	o.Progress = func(p separate.Progress) {
		p.Stage = fmt.Sprintf("%v, rank %d", divergence, rank)
		j.Progress(p)
	}
	o.SkipNotes = true
	m, err := separate.Learn(ctx, j.mix, o)
	if err != nil {
		return t, err
	}
	if len(m.Loss) == 0 {
		return t, errors.New("the recording is silent, so there is nothing to compare: choose another file or passage")
	}
	t.curve = m.Loss[0].Loss
	t.Iterations, t.Loss = len(t.curve)-1, t.curve[len(t.curve)-1]
	frames := matrix.Spread(m.Frames(), measuredSize/m.Bins())
	y, err := m.Y(j.mix, frames)
	if err != nil {
		return t, err
	}
	wh := m.WH(frames)
	t.SNR, t.LogDistance = distances(y.Data, wh.Data, m.Power)
	if truths != nil {
		t.Gain = new(float64)
		*t.Gain, err = j.gain(ctx, m, truths, frames, wh)
	}
	return t, err
}

// rangeDB is how far below Y's peak the measures look.
const rangeDB = 100

// distances returns Trial's two measures, of the magnitudes whose powers y and wh are.
func distances(y, wh []float32, power float64) (snr, logDistance float64) {
	magnitude := func(v float32) float64 { return math.Pow(float64(v), 1/power) }
	floor := max(magnitude(slices.Max(y))*math.Pow(10, -rangeDB/20), math.SmallestNonzeroFloat32)
	var signal, noise, squares float64
	for i := range y {
		a, b := max(magnitude(y[i]), floor), max(magnitude(wh[i]), floor)
		d := decibels(a / b)
		signal, noise, squares = signal+a*a, noise+(a-b)*(a-b), squares+d*d
	}
	return min(10*math.Log10(signal/noise), rangeDB), math.Sqrt(squares / float64(len(y)))
}

func (c *Comparison) writeTable(w io.Writer) error {
	out := table.NewWriter(w)
	out.Text("divergence", "rank", "iterations", "loss", "snr_db", "log_distance_db")
	if c.Trials[0].Gain != nil {
		out.Text("si_sdr_gain")
	}
	out.EndRow()
	for _, t := range c.Trials {
		out.Text(t.Divergence.String(), strconv.Itoa(t.Rank), strconv.Itoa(t.Iterations))
		out.Float64(t.Loss)
		out.Float32(float32(t.SNR))
		out.Float32(float32(t.LogDistance))
		if t.Gain != nil {
			out.Float32(float32(*t.Gain))
		}
		out.EndRow()
	}
	return out.Flush()
}
