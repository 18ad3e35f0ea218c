package separate

import (
	"context"
	"errors"

	"separate/stft"
)

func learnBlind(ctx context.Context, spec *stft.Spectrogram, o Options) (*Model, error) {
	return nil, errors.New("blind separation is not available yet")
}
