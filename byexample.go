package separate

import (
	"context"
	"errors"

	"separate/stft"
)

func learnByExample(ctx context.Context, spec *stft.Spectrogram, o Options) (*Model, error) {
	return nil, errors.New("separation by example is not available yet")
}
