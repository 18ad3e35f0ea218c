package separate

import (
	"context"
	"errors"

	"separate/stft"
)

func learnByScore(ctx context.Context, spec *stft.Spectrogram, o Options) (*Model, error) {
	return nil, errors.New("separation by score is not available yet")
}
