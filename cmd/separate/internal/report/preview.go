package report

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"html/template"
	"math"

	"gonum.org/v1/gonum/dsp/window"

	"separate"
	"separate/internal/kernel"
	"separate/sound"
	"separate/wavio"
)

// The previews share about previewBudget seconds, which makes 5 MB of the page.
const (
	previewBudget                   = 80.0
	previewTimes                    = 3        // and no more than so many times the recording, which keeps a short run short
	shortestPreview, longestPreview = 0.6, 3.0 // seconds
	previewRate                     = 22050    // about; the mix's rate is divided by a whole number
	previewPeak                     = 0.7
	fadeSeconds                     = 0.03
)

// preview returns the attribute that holds a component's loudest moment, as a WAV file in base64.
func preview(ctx context.Context, mix sound.Source, m *separate.Model, component int) (template.HTMLAttr, error) {
	from, to := loudestPassage(m, component, mix.Len())
	passage := sound.NewBuffer(mix.Format(), nil)
	if err := m.RenderSpan(ctx, mix, []separate.Track{{Components: []int{component}, Writer: passage}}, from, to); err != nil {
		return "", err
	}
	crowding := max(float64(m.Rank())*shortestPreview/previewBudget, 1) // so many previews must do with less treble
	factor := max(int(math.Ceil(crowding*float64(m.Rate/previewRate))), 1)
	samples := decimate(loudestChannel(passage), factor)
	fade(samples, int(fadeSeconds*float64(m.Rate/factor)))
	turnUp(samples)

	var file bytes.Buffer
	w, err := wavio.NewWriter(&file, sound.Format{Rate: m.Rate / factor, Channels: 1}, int64(len(samples)), wavio.Int16)
	if err != nil {
		return "", err
	}
	err = errors.Join(w.Write(samples), w.Close())
	return template.HTMLAttr(`data-wav="` + base64.StdEncoding.EncodeToString(file.Bytes()) + `"`), err
}

// loudestPassage returns the samples of a preview, with the activation's peak a third of the way in.
func loudestPassage(m *separate.Model, component int, total int64) (from, to int64) {
	loudest := 0
	for t := range m.Frames() {
		if m.H.Col(t)[component] > m.H.Col(loudest)[component] {
			loudest = t
		}
	}
	seconds := min(max(min(previewBudget, previewTimes*m.Seconds(m.Frames()))/float64(m.Rank()), shortestPreview), longestPreview)
	length := min(int64(seconds*float64(m.Rate)), total)
	from = min(max(int64(loudest)*int64(m.STFT.Hop)-length/3, 0), total-length)
	return from, from + length
}

// loudestChannel returns one channel, since a sum of channels may cancel.
func loudestChannel(b *sound.Buffer) []float32 {
	channels, loudest := b.Format().Channels, 0
	for i, v := range b.Samples {
		if math.Abs(float64(v)) > math.Abs(float64(b.Samples[loudest])) {
			loudest = i
		}
	}
	samples := make([]float32, b.Len())
	for i := range samples {
		samples[i] = b.Samples[i*channels+loudest%channels]
	}
	return samples
}

// decimate returns every factor-th sample, after a windowed sinc has removed what would alias.
func decimate(samples []float32, factor int) []float32 {
	half := 16 * factor
	taps := make([]float32, 2*half+1)
	for i, w := range window.NewValues(window.Hann, len(taps)) {
		x, sinc := 0.9*math.Pi*float64(i-half)/float64(factor), 1.0
		if x != 0 {
			sinc = math.Sin(x) / x
		}
		taps[i] = float32(w * sinc * 0.9 / float64(factor))
	}
	padded := make([]float32, len(samples)+2*half)
	copy(padded[half:], samples)
	kept := make([]float32, (len(samples)+factor-1)/factor)
	for i := range kept {
		kept[i] = kernel.Dot(taps, padded[i*factor:][:len(taps)])
	}
	return kept
}

// fade ramps the first and last n samples, so that the cuts do not click.
func fade(samples []float32, n int) {
	for i := range min(n, len(samples)/2) {
		samples[i] *= float32(i) / float32(n)
		samples[len(samples)-1-i] *= float32(i) / float32(n)
	}
}

// turnUp scales samples that are not silent to the previews' common peak.
func turnUp(samples []float32) {
	var peak float32
	for _, v := range samples {
		peak = max(peak, v, -v)
	}
	for i := 0; peak > 0 && i < len(samples); i++ {
		samples[i] = samples[i] / peak * previewPeak
	}
}
