// Package animate shows a factorisation as it is learned: as a GIF of its
// iterations, or as a picture of where it ended.
//
// A [View] says how to draw a table and its factors, and a [Film] keeps some of
// a fit's iterations in that view. [Audio] does both for a recording. What is
// kept has the size of the picture, not of the data.
package animate

import (
	"context"
	"fmt"
	"io"
	"math"

	"separate/cmd/separate/internal/plot"
	"separate/nmf"
)

// A View is a way to draw a matrix with its factors.
type View interface {
	// reduce returns what figure needs.
	reduce(nmf.Factors) factors
	figure(factors) *plot.Figure
}

// Still returns the picture of a finished fit.
func Still(v View, fit *nmf.Result) *plot.Figure {
	return ending(v, fit).figure(v)
}

// A frame is the state of a fit after an iteration.
type frame struct {
	factors
	title string
}

func ending(v View, fit *nmf.Result) frame {
	return frame{v.reduce(fit.Factors), title("", fit.Iterations, fit.Loss[fit.Iterations])}
}

func title(stage string, iteration int, loss float64) string {
	text := fmt.Sprintf("Iteration %d · loss %.6g", iteration, loss)
	if stage != "" {
		text += " · " + stage
	}
	return text
}

func (f frame) figure(v View) *plot.Figure {
	figure := v.figure(f.factors)
	figure.Title = f.title
	return figure
}

// The bounds of a film.
const (
	takeFrames  = 32 // of one fit, besides its start
	mostTakes   = 8
	mostFrames  = 48 // of all fits, besides the ending
	orbitFrames = 24 // in which the camera then circles a cloud in three dimensions
)

// How long frames are shown, in hundredths of a second.
const (
	startDelay = 100
	frameDelay = 20
	endDelay   = 250
)

// A take is the frames of one fit.
type take struct {
	frames []frame
	next   int     // the iteration to keep
	loss   float64 // the latest
}

// A Film keeps the iterations of fits that follow one another. Of a fit with
// restarts it keeps the one that wins.
type Film struct {
	view    View
	takes   []take
	current take
	rival   bool // current is a restart of the last take
}

// NewFilm returns an empty film.
func NewFilm(v View) *Film { return &Film{view: v} }

// Record takes a step of a fit, which stage names if there are several. A fit
// changes most at first, so the kept iterations are evenly spaced in their logarithm.
func (f *Film) Record(stage string, s nmf.Step) {
	if s.Iteration == 0 {
		f.cut()
		f.rival = s.Restart > 0 && len(f.takes) > 0
	}
	t := &f.current
	t.loss = s.Loss
	if s.Iteration < t.next || len(f.takes) == mostTakes && !f.rival {
		return
	}
	growth := math.Pow(float64(s.Iterations), 1.0/takeFrames)
	t.next = max(s.Iteration+1, int(math.Ceil(float64(s.Iteration)*growth)))
	t.frames = append(t.frames, frame{f.view.reduce(s.Factors()), title(stage, s.Iteration, s.Loss)})
}

// cut ends the current take.
func (f *Film) cut() {
	switch last := len(f.takes) - 1; {
	case f.current.frames == nil:
	case !f.rival:
		f.takes = append(f.takes, f.current)
	case f.current.loss < f.takes[last].loss:
		f.takes[last] = f.current
	}
	f.current = take{}
}

// Write writes the film as a GIF that ends with the finished fit.
func (f *Film) Write(ctx context.Context, w io.Writer, fit *nmf.Result) error {
	return writeGIF(ctx, w, f.shots(ending(f.view, fit)))
}

func (f *Film) shots(end frame) (shots []shot) {
	f.cut()
	var frames []frame
	for _, t := range f.takes {
		frames = append(frames, t.frames...)
	}
	for _, r := range evenRuns(len(frames), mostFrames) {
		if frames[r.from].title != end.title {
			shots = append(shots, shot{frames[r.from].figure(f.view), frameDelay})
		}
	}
	shots = append(shots, shot{end.figure(f.view), endDelay})
	shots[0].delay = startDelay
	if s, ok := f.view.(space); ok {
		for i := range orbitFrames {
			figure := s.turned(end.factors, float64(i+1)/orbitFrames)
			figure.Title = end.title
			shots = append(shots, shot{figure, frameDelay})
		}
	}
	return shots
}
