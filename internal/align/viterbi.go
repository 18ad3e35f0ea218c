package align

import (
	"math"

	"separate/matrix"
)

// outside is the place in the score of a frame that is not in it: tuning up,
// applause, an introduction.
const outside = -1

// Moves of a route besides a step of so many frames of the score.
const (
	longestStep = 3
	entered     = longestStep + 1
)

// A route gives each frame of the mix a frame of the score, or outside.
type route struct {
	places []int
	jumps  []bool  // the frame does not follow on from the one before
	gain   float64 // similarity less costs, a frame
}

// viterbi finds the best route through a whole score. From frame to
// frame it stays or steps forward. It may also begin and end anywhere and, at a
// cost of some seconds of good match, leave the score and enter it elsewhere,
// which follows a repeat or a cut. The frames are step seconds apart.
func viterbi(heard, written *matrix.Matrix, step float64) route {
	const outsideGain, jumpSeconds, midwaySeconds, block = 0.25, 1.0, 0.5, 256
	stepCosts := [longestStep + 1]float32{0.08, 0, 0.08, 0.2}
	jump, midway := float32(max(jumpSeconds/step, 1.5)), float32(midwaySeconds/step)

	n, m := heard.Cols, written.Cols
	moves := make([]uint8, n*m)
	left := make([]int, n+1) // where the best route that is outside before frame t last was
	before, now := make([]float32, m), make([]float32, m)
	for j := range before {
		before[j] = -math.MaxFloat32
	}
	// away is the best route that is outside now. It has paid a jump to
	// leave, unless the score had ended or it has yet to begin.
	var away float32
	var similarity *matrix.Matrix
	left[0] = outside
	for t := range n {
		if t%block == 0 {
			similarity = matrix.ProductTA(written, heard.Slice(t, min(t+block, n)))
		}
		enter, leave, best := away-jump, float32(-math.MaxFloat32), 0
		if t == 0 {
			enter = away - midway
		}
		for j, s := range similarity.Col(t % block) {
			gain, move, exit := enter, entered, jump
			if j == 0 {
				gain = away
			}
			for d, cost := range stepCosts[:min(j, longestStep)+1] {
				if v := before[j-d] - cost; v > gain {
					gain, move = v, d
				}
			}
			now[j], moves[t*m+j] = gain+s, uint8(move)
			if j == m-1 {
				exit = 0
			} else if t == n-1 {
				exit = midway
			}
			if now[j]-exit > leave {
				leave, best = now[j]-exit, j
			}
		}
		if away, left[t+1] = away+outsideGain, outside; leave > away {
			away, left[t+1] = leave, best
		}
		before, now = now, before
	}
	r := traceBack(moves, left, m)
	r.gain = float64(away) / float64(n)
	return r
}

func traceBack(moves []uint8, left []int, m int) route {
	n := len(left) - 1
	r := route{places: make([]int, n), jumps: make([]bool, n)}
	for t, j := n-1, left[n]; t >= 0; t-- {
		r.places[t] = j
		if j == outside || moves[t*m+j] == entered {
			r.jumps[t], j = true, left[t]
		} else {
			j -= int(moves[t*m+j])
		}
	}
	return r
}

// warps returns a warp for each stretch of the route that is inside the score.
// The frames are centred on the given times.
func (r route) warps(heardAt, writtenAt func(frame float64) float64) []warp {
	var warps []warp
	for from := 0; from < len(r.places); {
		to := from + 1
		for to < len(r.places) && !r.jumps[to] {
			to++
		}
		if r.places[from] != outside {
			warps = append(warps, newWarp(r.places[from:to], 5, func(t float64) float64 { return heardAt(float64(from) + t) }, writtenAt))
		}
		from = to
	}
	return warps
}

// follow finds the best route that stays within reach frames of the diagonal,
// for a score that is nearly aligned and has reach more frames at either end.
// It returns each frame's place, counted as the mix's frames are.
func follow(heard, written *matrix.Matrix, reach int) []int {
	const stepCost, block = 0.2, 256
	n, width := heard.Cols, 2*reach+1
	moves := make([]int8, n*width) // the change in the distance from the diagonal
	before, now := make([]float64, width), make([]float64, width)
	var products *matrix.Matrix
	for t := range n {
		if t%block == 0 {
			to := min(t+block, n)
			products = matrix.ProductTA(written.Slice(t, to+2*reach), heard.Slice(t, to))
		}
		column := products.Col(t % block)[t%block:]
		for d := range width {
			gain, move := before[d], 0
			for _, change := range [2]int{-1, 1} {
				if from := d - change; from >= 0 && from < width && before[from]-stepCost > gain {
					gain, move = before[from]-stepCost, change
				}
			}
			// Where nothing tells the places apart, the nearest wins.
			now[d] = gain + float64(column[d]) - 1e-4*math.Abs(float64(d-reach))
			moves[t*width+d] = int8(move)
		}
		before, now = now, before
	}
	d := 0
	for i, gain := range before {
		if gain > before[d] {
			d = i
		}
	}
	places := make([]int, n)
	for t := n - 1; t >= 0; t-- {
		places[t] = t + d - reach
		d -= int(moves[t*width+d])
	}
	return places
}
