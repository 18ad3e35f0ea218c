package dump

// A Cut is a passage of a component, in seconds.
type Cut struct {
	Component int     `json:"component"`
	From      float64 `json:"from"`
	To        float64 `json:"to"`
}

func (c Cut) shifted(components int, seconds float64) Cut {
	return Cut{c.Component + components, max(Round(c.From+seconds, 1e6), 0), Round(c.To+seconds, 1e6)}
}

// SetCuts records where the last components were split off, as a model has it: from 0, and at the times of the mix.
func (r *Run) SetCuts(cuts []Cut) {
	for i, cut := range cuts {
		r.Components[len(r.Components)-len(cuts)+i].SplitOff = new(cut.shifted(1, r.Input.Start()))
	}
}

// Cuts returns what SetCuts was given.
func (r *Run) Cuts() (cuts []Cut) {
	for _, c := range r.Components {
		if c.SplitOff != nil {
			cuts = append(cuts, c.SplitOff.shifted(-1, -r.Input.Start()))
		}
	}
	return cuts
}
