package separate

import (
	"context"
	"slices"

	"separate/internal/matrix"
	"separate/stereo"
	"separate/stft"
)

// locatingSize is the most values that are held to find the stems' positions:
// 50 MB, or 20 seconds' worth of frames for three stems at 44.1 kHz.
const locatingSize = 12 << 20

// locate finds where the stems sit in a mix of two channels, from frames spread
// over all of it. The textbook recipe stays as the textbook has it.
func (m *Model) locate(ctx context.Context, spec *stft.Spectrogram, o Options) error {
	stems := slices.Max(m.Stem) + 1
	if spec.Channels() != 2 || stems < 2 || m.Recipe == Textbook || o.PlainMasks {
		return nil
	}
	o.report("stereo", 0, 1)
	frames := matrix.Spread(spec.Frames(), max(locatingSize/(spec.Bins()*(4+stems)), 8))
	x, err := spec.Spectra(frames)
	if err != nil {
		return err
	}
	m.Stereo, err = stereo.Locate(ctx, stereo.Sample{Left: x[0], Right: x[1], Masks: m.Masks(frames)[:stems], BinHz: spec.Hz(1)})
	o.report("stereo", 1, 1)
	return err
}
