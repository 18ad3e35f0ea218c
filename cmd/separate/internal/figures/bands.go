package figures

import (
	"math"
	"slices"

	"separate/cmd/separate/internal/plot"
	"separate/nmf"
)

// bandCount is the height of an overview: about four bands a semitone.
const bandCount = 460

// bands divides the frequencies evenly in log Hz.
type bands struct {
	hz   plot.Span
	each [bandCount]band
}

// A band is the bins from up to to. One narrower than a bin lies instead
// between the bins from and from+1, the share between of the way up.
type band struct {
	from, to int
	between  float32
}

// newBands returns the bands from the lowest note of a piano, or the lowest
// that the bins resolve, up to the last bin.
func newBands(bins int, binHz float64) *bands {
	top := binHz * float64(bins-1)
	b := &bands{hz: plot.Span{Min: min(max(27.5, binHz/2), top/8), Max: top}}
	for i := range b.each {
		low, high := b.edge(float64(i))/binHz, b.edge(float64(i+1))/binHz
		if high-low > 1 {
			b.each[i] = band{from: int(math.Ceil(low)), to: min(int(math.Ceil(high)), bins)}
			continue
		}
		bin, between := math.Modf(math.Sqrt(low * high))
		b.each[i] = band{int(bin), int(bin), float32(between)}
	}
	return b
}

// edge returns the frequency at which band i starts; at i + 0.5, its centre.
func (b *bands) edge(i float64) float64 { return b.hz.Min * math.Pow(b.hz.Max/b.hz.Min, i/bandCount) }

func (b *bands) centres() []float64 {
	hz := make([]float64, bandCount)
	for i := range hz {
		hz[i] = b.edge(float64(i) + 0.5)
	}
	return hz
}

// pool sets each band of dst to what reduce makes of its bins of spectrum.
func (b *bands) pool(dst, spectrum []float32, reduce func([]float32) float32) {
	for i, band := range &b.each {
		if band.from < band.to {
			dst[i] = reduce(spectrum[band.from:band.to])
		} else {
			dst[i] = (1-band.between)*spectrum[band.from] + band.between*spectrum[band.from+1]
		}
	}
}

func mean(values []float32) (sum float32) {
	for _, v := range values {
		sum += v
	}
	return sum / float32(len(values))
}

func peak(values []float32) float32 { return slices.Max(values) }

// normalise divides the values by their greatest, unless all are 0.
func normalise(values []float32) { divide(values, peak(values)) }

func divide(values []float32, by float32) {
	if by > 0 {
		for i := range values {
			values[i] /= by
		}
	}
}

// peakColumns returns m with at most n columns, each the greatest of a run of m's.
func peakColumns(m *nmf.Matrix, n int) *nmf.Matrix {
	pooled := nmf.NewMatrix(m.Rows, min(n, m.Cols))
	for j := range m.Cols {
		dst := pooled.Col(j * pooled.Cols / m.Cols)
		for i, v := range m.Col(j) {
			dst[i] = max(dst[i], v)
		}
	}
	return pooled
}

// TemplateLags returns each lag of a component's template, as the peak in each band: bands × lags, in the units of Y.
func (o *Overview) TemplateLags(component int) *nmf.Matrix {
	m := o.Model
	pooled := nmf.NewMatrix(bandCount, m.Lags)
	for lag := range m.Lags {
		o.bands.pool(pooled.Col(lag), m.W.Col(component)[lag*m.Bins():][:m.Bins()], peak)
	}
	return pooled
}
