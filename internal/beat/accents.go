package beat

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"separate/internal/describe"
	"separate/internal/kernel"
	"separate/internal/mask"
	"separate/internal/pitch"
	"separate/matrix"
	"separate/score"
)

// The groups of components whose accents are told apart.
const (
	kick = iota
	snare
	cymbals
	bass
	voice
	others
	groups
)

var groupOf = map[describe.Sound]int{
	describe.Kick: kick, describe.Snare: snare, describe.Drums: snare, describe.Cymbals: cymbals, describe.Bass: bass, describe.Voice: voice,
}

// accents hold how much sound begins in each frame.
type accents struct {
	step   float64           // seconds from frame to frame
	groups [groups][]float64 // each rise of the whole is shared among the groups that make it
	low    []float64         // what begins below lowKey
	notes  []score.Note
}

const (
	leastStep = 0.015 // seconds; closer frames are pooled
	bandRows  = 2 * pitch.PerSemitone
	bands     = pitch.Rows / bandRows
)

// accents returns the rises of WH, in logarithms and in bands of a whole tone.
func (m Music) accents() *accents {
	pooled := min(int(math.Ceil(leastStep/m.Step)), m.H.Cols)
	frames := m.H.Cols / pooled
	a := &accents{step: m.Step * float64(pooled), low: make([]float64, frames), notes: m.Notes}
	for g := range a.groups {
		a.groups[g] = make([]float64, frames)
	}
	w := m.banded()
	var before [groups][bands]float32
	for block := range slices.Chunk(matrix.Range(0, frames), 512) {
		h := matrix.New(m.H.Rows, len(block))
		for i := range len(block) * pooled {
			kernel.Axpy(1/float32(pooled), m.H.Col(block[0]*pooled+i), h.Col(i/pooled))
		}
		levels := matrix.Product(w, h)
		mask.Raise(levels.Data, 1/m.Power)
		for i, t := range block {
			a.add(t, &before, levels.Col(i))
		}
	}
	return a
}

// banded returns the templates in bands, each at the place of its group, so that the loudest band has a mean of 1.
func (m Music) banded() *matrix.Matrix {
	bins := m.W.Rows / m.Lags
	axis := pitch.NewAxis(bins, m.BinHz, 0)
	w := matrix.New(groups*bands, m.W.Cols)
	var means [bands]float32
	sums := m.H.RowSums()
	for c := range w.Cols {
		group := others
		if m.Sounds != nil {
			if g, known := groupOf[m.Sounds[c]]; known {
				group = g
			}
		}
		for row, level := range axis.Apply(&matrix.Matrix{Rows: bins, Cols: 1, Data: m.Template(c)}).Data {
			w.Col(c)[group*bands+row/bandRows] += level
			means[row/bandRows] += level * sums[c] / float32(m.H.Cols)
		}
	}
	kernel.Scale(w.Data, w.Data, 1/max(slices.Max(means[:]), 1e-30))
	return w
}

// add records a frame of levels, group by group.
func (a *accents) add(t int, before *[groups][bands]float32, levels []float32) {
	for band := range bands {
		total := float32(knee)
		for g := range groups {
			total += levels[g*bands+band]
		}
		for g := range groups {
			now := levels[g*bands+band]
			rise := float64(max(now-before[g][band], 0) / total)
			before[g][band] = now
			a.groups[g][t] += rise
			if band < pitch.Row(lowKey)/bandRows {
				a.low[t] += rise
			}
		}
	}
}

// seconds returns the time of the rise into a frame, and frame is its inverse.
func (a *accents) seconds(frame int) float64     { return (float64(frame) + 0.5) * a.step }
func (a *accents) frame(seconds float64) float64 { return seconds/a.step - 0.5 }

// starts returns the weight of the notes that start in each frame. A chord counts for less than its notes.
func (a *accents) starts(weight func(score.Note) float64) []float64 {
	const reach = 1.5 // frames
	curve := make([]float64, len(a.low))
	for _, n := range a.notes {
		at := a.frame(n.Start)
		for t := max(int(at)-1, 0); !n.Drum && t < min(int(at)+3, len(curve)); t++ {
			curve[t] += weight(n) * max(1-math.Abs(float64(t)-at)/reach, 0)
		}
	}
	return compressed(curve)
}

// compressed evens out a curve, in place, so that a few strong accents do not outweigh many.
func compressed(curve []float64) []float64 {
	const power = 0.7
	for t, v := range curve {
		curve[t] = math.Copysign(math.Pow(math.Abs(v), power), v)
	}
	return curve
}

// stress is the weight of a note, which is greater for a long and a loud one.
func stress(n score.Note) float64 {
	return math.Sqrt(min(n.End-n.Start, 1.5)) * float64(n.Velocity) / 127
}

// lowness doubles with each half octave down, as far as a bass goes.
func lowness(n score.Note) float64 { return math.Exp2(float64(lowKey-max(n.Pitch, 38)) / 6) }

// sum returns a weighted sum of the groups.
func (a *accents) sum(weights [groups]float64) []float64 {
	sum := make([]float64, len(a.low))
	for g, curve := range a.groups {
		floats.AddScaled(sum, weights[g], curve)
	}
	return sum
}

// blend returns the accents of the groups with those of the notes, with a deviation of 1.
func (a *accents) blend(weights [groups]float64, notes float64) []float64 {
	blend := standard(a.contrast(a.sum(weights)))
	floats.AddScaled(blend, notes, standard(a.contrast(a.starts(stress))))
	return standard(blend)
}

// contrast returns a curve less its mean near each frame.
func (a *accents) contrast(curve []float64) []float64 {
	reach := int(nearSeconds/a.step) + 1
	sums := append([]float64{0}, floats.CumSum(make([]float64, len(curve)), curve)...)
	out := make([]float64, len(curve))
	for t := range out {
		from, to := max(t-reach, 0), min(t+reach+1, len(curve))
		out[t] = curve[t] - (sums[to]-sums[from])/float64(to-from)
	}
	return out
}

// standard moves and scales a curve, in place, to a mean of 0 and a deviation of 1.
func standard(curve []float64) []float64 {
	mean, deviation := stat.PopMeanStdDev(curve, nil)
	floats.AddConst(-mean, curve)
	floats.Scale(1/(deviation+1e-9), curve)
	return curve
}
