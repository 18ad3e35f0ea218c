package recipe

import (
	"context"
	"slices"
	"sync"

	"separate/internal/parallel"
	"separate/nmf"
)

// Progress is how far the work has come.
type Progress struct {
	Stage       string
	Done, Total int       // iterations or blocks of the stage; a fit may stop before Total
	Share       float64   // of all the steps' work, from 0 to 1; it never falls
	Step        *nmf.Step // the solver's state, in a stage that is a fit
}

// A stage is a part of a step, with about the seconds that it takes on four minutes of stereo.
type stage struct {
	name string
	cost float64
}

// Cost returns about the seconds that the steps would take on four minutes of stereo.
func (p *Plan) Cost() (cost float64) {
	for _, s := range p.steps {
		cost += costOf(s.outline().stages)
	}
	return cost
}

func costOf(stages []stage) (cost float64) {
	for _, s := range stages {
		cost += s.cost
	}
	return cost
}

// A reporter passes on a step's progress. It is nil if nobody listens.
type reporter func(Progress)

// reporters returns one for each step, which adds the share of the whole.
func (p *Plan) reporters(progress func(Progress)) []reporter {
	reporters := make([]reporter, len(p.steps))
	if progress == nil {
		return reporters
	}
	var share, spent float64
	for i, s := range p.steps {
		stages, before := s.outline().stages, spent
		reporters[i] = func(now Progress) {
			if at := slices.IndexFunc(stages, func(s stage) bool { return s.name == now.Stage }); at >= 0 {
				within := stages[at].cost * float64(now.Done) / float64(max(now.Total, now.Done, 1))
				share = max(share, min(1, (before+costOf(stages[:at])+within)/p.Cost()))
			}
			now.Share = share
			progress(now)
		}
		spent += costOf(stages)
	}
	return reporters
}

// report tells that done of total steps of a stage are done.
func (r reporter) report(stage string, done, total int) {
	if r != nil {
		r(Progress{Stage: stage, Done: done, Total: total})
	}
}

// watch returns the solver's Progress for a stage.
func (r reporter) watch(stage string, iterations int) func(nmf.Step) {
	if r == nil {
		return nil
	}
	return func(step nmf.Step) { r(Progress{Stage: stage, Done: step.Iteration, Total: iterations, Step: &step}) }
}

// blocksAtOnce bounds the memory of a loop over blocks, however many cores there are.
const blocksAtOnce = 8

// eachBlock calls work for each of n blocks, in parallel, and reports those that are done.
func (r reporter) eachBlock(ctx context.Context, stage string, n int, work func(block int) error) error {
	var reporting sync.Mutex
	places, done := make(chan struct{}, blocksAtOnce), 0
	return parallel.For(n, func(block int) error {
		places <- struct{}{}
		defer func() { <-places }()
		if err := ctx.Err(); err != nil {
			return err
		}
		err := work(block)
		reporting.Lock()
		defer reporting.Unlock()
		done++
		r.report(stage, done, n)
		return err
	})
}
