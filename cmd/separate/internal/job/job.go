package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"separate"
	"separate/cmd/separate/internal/animate"
	"separate/cmd/separate/internal/outdir"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/nmf"
	"separate/record"
	"separate/sound"
	"separate/stft"
)

// A Job is a recording that is open, with its folder claimed. Its errors leave
// the recording's name to the caller.
type Job struct {
	// Progress is told of each step. It must not be nil.
	Progress func(separate.Progress)

	settings *Settings
	path     string
	file     *recording
	mix      sound.Source // the passage of the file
	from     int64        // the sample at which the passage starts
	folder   *outdir.Folder
}

// A Result is what a job has made.
type Result struct {
	Folder  string
	Skipped bool        // the folder held the results already
	Run     *record.Run // nil if skipped
	Notes   []string    // what the user should know, the run's warnings included
}

// Open opens the recording at path, "-" for standard input, and claims its
// folder. The caller must close the job.
func Open(ctx context.Context, path string, s *Settings, naming outdir.Naming) (*Job, error) {
	return open(ctx, path, s, naming, "")
}

// open claims the folder whose name is the recording's with a suffix.
func open(ctx context.Context, path string, s *Settings, naming outdir.Naming, suffix string) (*Job, error) {
	file, err := openRecording(ctx, path)
	if err != nil {
		return nil, err
	}
	j := &Job{Progress: func(separate.Progress) {}, settings: s, path: path, file: file}
	if j.mix, j.from, err = s.Passage.of(file); err == nil {
		j.folder, err = outdir.Claim(ctx, s.Root, file.withSuffix(suffix), naming)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	j.folder.Protect(s.Reads...)
	return j, nil
}

// Close discards what was not finished, and frees the folder.
func (j *Job) Close() error { return errors.Join(j.folder.Close(), j.file.Close()) }

// Memory estimates the bytes that Separate needs at its peak: a part for the
// blocks of the stems and for the pictures, and some copies of Y.
func (j *Job) Memory() int64 {
	const fixed, copies = 80 << 20, 5
	s := j.settings.Options.STFT.WithDefaults(j.mix.Format().Rate)
	values := int64(s.Bins()) * (j.mix.Len()/int64(max(s.Hop, 1)) + 1)
	return fixed + copies*4*values*int64(j.mix.Format().Channels+1)/2
}

// Separate learns the model and replaces the folder's results. If it fails,
// they are as they were.
func (j *Job) Separate(ctx context.Context) (*Result, error) {
	s, fingerprint := j.settings, j.settings.fingerprint()
	if s.SkipDone && j.folder.Complete(fingerprint) {
		return &Result{Folder: j.folder.Path(), Skipped: true}, nil
	}
	r := &results{folder: j.folder, name: j.file.input.Name, mix: j.mix, tags: j.file.Tags(ctx), progress: paced(0, s.Output.StemsOnly, j.Progress)}
	if why := usersWork(j.folder); why != "" {
		if s.SkipDone && j.folder.Same(fingerprint) && r.load() == nil {
			r.describe()
			if err := r.restage(ctx); err != nil { // what is missing comes from the stored model
				return nil, err
			}
			return r.commit(ctx, fingerprint)
		}
		j.folder.SetAside(why)
	}
	r.run, r.encoding = j.newRun(), s.Output.Encoding
	o, err := j.options()
	if err := cmp.Or(err, r.encoding.Check(j.mix.Format())); err != nil {
		return nil, err
	}
	plan, err := separate.NewPlan(ctx, j.mix, o)
	if err != nil {
		return nil, err
	}
	if err := r.checkRoom(s.Output.tracksFor(plan.Stems(), plan.Rank())); err != nil {
		return nil, err
	}
	r.progress = paced(plan.Cost(), s.Output.StemsOnly, j.Progress)
	watch := r.progress
	if s.Output.Animate {
		r.film = animate.NewAudio(j.mix, o)
		watch = func(p separate.Progress) {
			r.film.Record(p)
			r.progress(p)
		}
	}
	if r.model, err = plan.Learn(ctx, watch); err != nil {
		return nil, err
	}
	r.model.Warnings = slices.Concat(j.file.Warnings, r.model.Warnings)
	if s.Output.AllComponents {
		r.run.Output.Components = matrix.Range(1, r.model.Rank()+1)
	}
	r.describe()
	r.run.Output.Minus = nil
	if err := addMinus(r.run, s.Output.Minus); err != nil {
		return nil, err
	}
	if err := r.write(ctx); err != nil {
		return nil, err
	}
	return r.commit(ctx, fingerprint)
}

// options returns the options for this recording.
func (j *Job) options() (separate.Options, error) {
	o := j.settings.Options
	o.Progress, o.SkipNotes = j.Progress, j.settings.Output.StemsOnly
	if hz := j.settings.StartHz; hz != nil {
		o.Fit.W = inBins(o.Fit.W, hz, o.STFT.WithDefaults(j.mix.Format().Rate), j.mix.Format().Rate)
	}
	for _, e := range j.settings.Examples {
		guide, err := e.guideFor(j.file)
		if err != nil {
			return o, fmt.Errorf("example %q: %w", guide.Name, err)
		}
		o.Examples = append(o.Examples, guide)
	}
	return o, nil
}

// inBins returns templates whose rows, lag by lag, are at the frequencies hz, in the bins of a recording.
func inBins(w *nmf.Matrix, hz []float64, frame stft.Settings, rate int) *nmf.Matrix {
	lags := w.Rows / len(hz)
	w = pitch.Resample(&nmf.Matrix{Rows: len(hz), Cols: w.Cols * lags, Data: w.Data}, hz, float64(rate)/float64(frame.Size), frame.Bins())
	return &nmf.Matrix{Rows: w.Rows * lags, Cols: w.Cols / lags, Data: w.Data}
}

// newRun records all that is known before the fit.
func (j *Job) newRun() *record.Run {
	s, fit, format := j.settings, j.settings.Options.Fit, j.mix.Format()
	command := slices.Clone(s.Command)
	if strings.HasPrefix(j.path, "-") && j.path != "-" {
		command = append(command, "--")
	}
	path := j.path
	if j.file.input.Path == "" {
		path = ""
	}
	return &record.Run{
		Version: s.Version,
		Command: append(command, j.path),
		Input: record.Input{
			Path: path, SHA256: j.file.input.Hash,
			Rate: format.Rate, Channels: format.Channels, From: j.from, Samples: j.mix.Len(),
		},
		Fit: record.Fit{
			Divergence: fit.Divergence.String(), Iterations: fit.Iterations, Tolerance: fit.Tolerance,
			Seed: fit.Seed, Sparsity: fit.Sparsity, Smoothness: fit.Smoothness,
		},
		Output: s.Output.Output,
	}
}
