package beat

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"separate/score"
)

// periods returns the frames from beat to beat at each frame, and how clearly the accents repeat at that
// distance, from 0 to 1.
func (a *accents) periods(tempo float64, metre score.Metre) (periods []float64, clarity float64) {
	low, usual, high := float64(slowest), float64(usualTempo), float64(fastest)
	if tempo > 0 {
		low, usual, high = tempo/givenRange, tempo, tempo*givenRange
	}
	var tried, preferences []float64
	for bpm := low; bpm <= high; bpm *= tempoRatio {
		tried = append(tried, 60/bpm/a.step)
		preferences = append(preferences, math.Exp(-math.Pow(math.Log2(bpm/usual)/tempoOctaves, 2)/2))
	}
	strength, snares := a.blend(tempoWeights, tempoNotes), a.contrast(a.groups[snare])
	drummed := min(1, 3*floats.Norm(snares, 2)/(floats.Norm(a.contrast(a.sum(tempoWeights)), 2)+1e-9))
	hop, lags := max(int(hopSeconds/a.step), 1), int(4*tried[0])+2
	var fits, pulses [][]float64
	for centre := 0; centre < len(strength); centre += hop {
		all, backbeat := a.correlation(strength, centre, lags), a.correlation(snares, centre, lags)
		fit, pulse := make([]float64, len(tried)), make([]float64, len(tried))
		for i, p := range tried {
			pulse[i] = all.pulse(p)
			alternates := max(backbeat.at(2*p)-backbeat.at(p), 0)
			fit[i] = preferences[i] * (pulse[i] + divisionWeight*all.division(p, metre) + backbeatWeight*drummed*alternates)
		}
		fits, pulses = append(fits, fit), append(pulses, pulse)
	}
	path := viterbi(fits, func(from, to int) float64 { return min(driftCost*math.Abs(float64(to-from)), jumpCost) })
	for i, chosen := range path {
		clarity += pulses[i][chosen] / float64(len(path))
	}
	for t := range strength {
		periods = append(periods, tried[path[min((t+hop/2)/hop, len(path)-1)]])
	}
	return periods, clarity
}

// A correlation is that of a curve with itself, at each lag.
type correlation []float64

// correlation returns that of the few seconds of a curve around a frame.
func (a *accents) correlation(curve []float64, centre, lags int) correlation {
	reach := int(reachSeconds / a.step)
	r := make(correlation, lags)
	for lag := range r {
		from, to := max(centre-reach-lag/2, 0), min(centre+reach-lag/2, len(curve)-lag)
		if from < to {
			r[lag] = floats.Dot(curve[from:to], curve[from+lag:to+lag]) / float64(max(to-from, reach))
		}
	}
	floats.Scale(1/(r[0]+1e-9), r)
	return r
}

// at returns the correlation at a lag that may be a fraction.
func (r correlation) at(lag float64) float64 {
	whole, part := math.Modf(lag)
	return (1-part)*r[int(whole)] + part*r[int(whole)+1]
}

// ofThrees is what a grouping or a division in three counts for, against one in two.
const ofThrees = 0.9

// pulse returns how well the curve repeats after one period, two, and a bar of them.
func (r correlation) pulse(period float64) float64 {
	return (r.at(period) + r.at(2*period) + max(ofThrees*r.at(3*period), r.at(4*period))) / 3
}

// division returns how well the curve divides a period. In compound time that has to be in three.
func (r correlation) division(period float64, metre score.Metre) float64 {
	if metre.Compound() {
		return (r.at(period/3) - r.at(period/2)) / divisionWeight
	}
	return max(r.at(period/2), ofThrees*r.at(period/3))
}
