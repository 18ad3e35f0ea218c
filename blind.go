package separate

import (
	"context"

	"separate/internal/group"
	"separate/stft"
)

// groupedMaskPower suits stems that are whole instruments: sharper masks than
// the textbook's let less of the other instruments through.
const groupedMaskPower = 1.5

// learnBlind fits many more components than stems, and sorts them into instruments.
func learnBlind(ctx context.Context, spec *stft.Spectrogram, o Options) (*Model, error) {
	return learnGrouped(ctx, spec, o.grouping())
}

func (o Options) grouping() group.Settings {
	s := group.Settings{Stems: o.Stems, Rank: o.Rank, Power: o.Power, Fit: o.Fit}
	if o.Progress != nil {
		s.Progress = func(p group.Progress) { o.Progress(Progress(p)) }
	}
	return s
}

func learnGrouped(ctx context.Context, spec *stft.Spectrogram, s group.Settings) (*Model, error) {
	sorted, err := group.Sort(ctx, spec, s)
	if err != nil {
		return nil, err
	}
	power := groupedMaskPower / s.Power // WH ≈ |X|^Power
	return &Model{
		W: sorted.W, H: sorted.H, Stem: sorted.Stem, MaskPower: power,
		Loss: []Stage{{Name: "templates", Loss: sorted.WorkingLoss}, {Name: "refit", Loss: sorted.Loss}},
	}, nil
}
