package scored

// These were chosen on nine real excerpts with aligned scores and on eleven
// synthetic mixes (docs/quality.md).
const (
	// Many more iterations separate worse: templates drift and take in other parts' partials.
	defaultIterations  = 20
	freePart           = 4 // in the last quarter of them, the templates are free of the combs
	passageRounds      = 4 // for a passage that was not learned from,
	roundIterations    = 2 // of so many iterations each
	condenseIterations = 30

	envelopeShare = 0.35 // of the way, in decibels, that an activation moves to its envelope in each iteration
	unscoredShare = 0.01 // of a held note: where the rest starts, so that the score has the first claim
	drumSeconds   = 0.1  // a drum counts as held for so long, whatever the score says

	harmonics      = 60
	timbreReach    = 2     // semitones over which neighbouring pitches share their harmonics
	peakSpread     = 0.004 // a peak's width, as a share of its frequency: what lies between two detunings
	lonePeakSpread = 0.007 // the same for a key with one component
	floorHeight    = 1e-3  // between the peaks of a comb,
	floorCornerHz  = 5000  // falling above this frequency
	drumOctaves    = 1.5   // the width of a drum's templates
)

// detunings are those of a key's components, in semitones. Moving among them,
// a note follows vibrato and intonation.
var detunings = [...]float64{0, -0.2, 0.2}
