package separate

import (
	"cmp"

	"separate/internal/recipe"
	"separate/score"
)

// A request is the options with the recipe chosen and the defaults filled in.
type request struct {
	recipe.Request
	recipe       Recipe
	maskPower    float64
	textbookOnly string
	tempo        float64
	metre        score.Metre
	warnings     []string
}

func (o Options) request() *request {
	r := &request{Request: o.guides(), recipe: o.Recipe(), maskPower: o.MaskPower, textbookOnly: o.textbookOnly()}
	r.Stems, r.Rank, r.STFT, r.Power = o.Stems, o.Rank, o.STFT, cmp.Or(o.Power, 1)
	r.Textbook, r.Supervised, r.Informed = r.recipe == Textbook, r.recipe == Supervised, r.recipe == Informed
	r.Pitches, r.tempo, r.metre = o.Pitches, o.Tempo, o.Metre

	r.Fit = o.Fit
	r.Fit.Rank, r.Fit.Channels, r.Fit.Progress = 0, 0, nil
	r.Fit.Tolerance = cmp.Or(o.Fit.Tolerance, DefaultTolerance)
	if o.AllIterations {
		r.Fit.Tolerance = 0
	}

	r.Instruments = o.instruments()
	for _, name := range o.lowerNames() {
		if recipe.IsRest(name) {
			r.Rest = name
		}
	}
	if len(o.Names) > 0 {
		r.Stems = cmp.Or(r.Stems, r.named()+1)
	}
	if r.Textbook {
		r.setTextbookRank()
	}
	return r
}

// named returns the number of stems that a name or a guide accounts for.
func (r *request) named() int { return len(r.Instruments) + len(r.GuideNames()) }

// setTextbookRank takes the rank from the start or the number of stems, unless it is given. Each component is a stem.
func (r *request) setTextbookRank() {
	switch {
	case r.Rank != 0:
	case r.Fit.W != nil:
		r.Rank = r.Fit.W.Cols
	case len(r.Pitches) > 0:
		r.Rank = len(r.Pitches)
	case r.Fit.H != nil:
		r.Rank = r.Fit.H.Rows
	default:
		r.Rank = r.Stems
		r.warnings = []string{"with " + r.textbookOnly + " the recipe is the textbook's: each stem is one component, not a whole instrument"}
	}
	r.Stems = cmp.Or(r.Stems, r.Rank)
}

// classic reports whether the recipe stays as the textbook has it: with no offset taken out, and no stereo filter.
func (r *request) classic() bool { return r.Textbook || r.Supervised || r.Informed }
