package align

import (
	"math"

	"separate/internal/kernel"
	"separate/matrix"
)

// A frame's features are which bands stand out, which have just risen, and how
// quiet it is. The dot product of two frames' features is their similarity,
// about 1 for the same sound and 0 for unrelated ones.
const featureCount = 2*bandCount + 1

// featuresOf returns the features of frames that are step seconds apart.
func featuresOf(bands *matrix.Matrix, step float64) *matrix.Matrix {
	const riseWeight, riseSeconds, quietWeight = 0.6, 0.06, 0.6
	features := matrix.New(featureCount, bands.Cols)
	levels := nearbyLevels(bands, step)
	fade := float32(math.Exp(-step / riseSeconds))
	var now, before, rises [bandCount]float32
	for t := range bands.Cols {
		compress(now[:], bands.Col(t), levels[t])
		compress(before[:], bands.Col(max(t-1, 0)), levels[t])
		for i := range rises {
			rises[i] = max(now[i]-before[i], rises[i]*fade, 1e-10)
		}
		column := features.Col(t)
		standOut(column[:bandCount], now[:], 1)
		loudness := shrink(column[:bandCount], 0.5, 1)
		standOut(column[bandCount:2*bandCount], rises[:], 0.7)
		shrink(column[bandCount:2*bandCount], 0.8, riseWeight)
		column[2*bandCount] = quietWeight * (1 - loudness) * (1 - loudness)
	}
	return features
}

// nearbyLevels returns for each frame the highest band within some seconds, so
// that soft passages count as loud ones do, but hiss does not.
func nearbyLevels(bands *matrix.Matrix, step float64) []float32 {
	const seconds, leastShare = 2, 0.1
	levels := make([]float32, bands.Cols)
	var mean float64
	for t := range levels {
		for _, v := range bands.Col(t) {
			levels[t] = max(levels[t], v)
		}
		mean += float64(levels[t]) / float64(len(levels))
	}
	fade := float32(math.Exp(-step / seconds))
	for t := range levels {
		levels[t] = max(levels[t], levels[max(t-1, 0)]*fade, float32(leastShare*mean), 1e-30)
	}
	for t := len(levels) - 2; t >= 0; t-- {
		levels[t] = max(levels[t], levels[t+1]*fade)
	}
	return levels
}

// compress sets dst to ln(1 + c·bands/level).
func compress(dst, bands []float32, level float32) {
	const c = 20
	kernel.Scale(dst, bands, c/level)
	kernel.AddConst(dst, dst, 1)
	kernel.Log(dst, dst)
}

// standOut sets dst to v less a share of its mean over the octave around each
// band, which takes out the colour of the instruments and the room.
func standOut(dst, v []float32, share float32) {
	const reach = 6
	var sums [bandCount + 1]float32
	for i, x := range v {
		sums[i+1] = sums[i] + x
	}
	for i, x := range v {
		from, to := max(i-reach, 0), min(i+reach+1, bandCount)
		dst[i] = x - share*(sums[to]-sums[from])/float32(to-from)
	}
}

// shrink scales v to a length of weight, or less if it is not well above small,
// and returns the share of weight that it got.
func shrink(v []float32, small, weight float32) float32 {
	energy := kernel.Dot(v, v)
	scale := 1 / float32(math.Sqrt(float64(energy+small*small)))
	kernel.Scale(v, v, weight*scale)
	return scale * float32(math.Sqrt(float64(energy)))
}
