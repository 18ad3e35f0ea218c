// Package batch separates many recordings, side by side as far as memory allows.
package batch

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"separate"
	"separate/cmd/separate/internal/job"
	"separate/cmd/separate/internal/outdir"
)

// budget is the bytes that jobs may need together. A larger job runs alone.
const budget = 600 << 20

// An Outcome is the result of one input, or why it has none.
type Outcome struct {
	Path   string
	Result *job.Result
	Err    error // leaves the path to the caller
}

// A Batch is the same job for several inputs. Its functions may be called from
// several goroutines at once.
type Batch struct {
	Settings *job.Settings
	Progress func(path string, p separate.Progress)
	Done     func(Outcome)
}

// Run separates each input, and returns the outcomes in the same order. A
// failure does not stop the others.
func (b Batch) Run(ctx context.Context, inputs []Input) []Outcome {
	outcomes := make([]Outcome, len(inputs))
	memory := semaphore.NewWeighted(budget)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	// Namesakes claim their folders in turn, so that which gets which is no matter of chance.
	latest, namings := map[string]chan struct{}{}, namingsOf(inputs)
	for i, in := range inputs {
		name := nameOf(in)
		previous, opened := latest[name], make(chan struct{})
		latest[name] = opened
		workers.Go(func() error {
			if previous != nil {
				<-previous
			}
			j, err := b.open(ctx, in, namings[i])
			close(opened)
			outcomes[i] = Outcome{Path: in.Path, Err: err}
			if err == nil {
				outcomes[i].Result, outcomes[i].Err = separateWithin(ctx, memory, j)
			}
			b.Done(outcomes[i])
			return nil
		})
	}
	_ = workers.Wait() // the errors are in the outcomes
	return outcomes
}

func (b Batch) open(ctx context.Context, in Input, naming outdir.Naming) (*job.Job, error) {
	if err := errors.Join(ctx.Err(), in.Err); err != nil {
		return nil, err
	}
	j, err := job.Open(ctx, in.Path, b.Settings, naming)
	if err == nil {
		j.Progress = func(p separate.Progress) { b.Progress(in.Path, p) }
	}
	return j, err
}

// separateWithin runs and closes a job, once there is memory for it.
func separateWithin(ctx context.Context, memory *semaphore.Weighted, j *job.Job) (_ *job.Result, err error) {
	defer func() { err = errors.Join(err, j.Close()) }()
	need := min(j.Memory(), budget)
	if err := memory.Acquire(ctx, need); err != nil {
		return nil, err
	}
	defer memory.Release(need)
	return j.Separate(ctx)
}
