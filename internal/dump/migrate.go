package dump

import (
	"cmp"
	"fmt"
	"slices"

	"separate/record"
)

// migrate brings the record of an earlier release into the present format. All
// that tells a stored folder's age is here.
func migrate(r *record.Run) {
	r.Format = record.Format

	// A model that Go saved did not say how its stems are written.
	r.Output.Format = cmp.Or(r.Output.Format, "wav")
	r.Output.PictureFormat = cmp.Or(r.Output.PictureFormat, "png")

	// Tracks to play along with came only from a regrouping.
	r.Output.Amended = r.Output.Amended || len(r.Output.Minus) > 0 && !slices.Contains(r.Command, "--minus")

	// Format 1 began without follows_score and renamed. Its unguided stems are named by their place.
	m := &r.Model
	m.Scored = m.Scored || m.Recipe == "score"
	for i, s := range r.Stems {
		if (m.Recipe == "blind" || m.Recipe == "textbook") && !m.Regrouped && s.Name != fmt.Sprint("stem", i+1) {
			m.Renamed = true
		}
	}
}
