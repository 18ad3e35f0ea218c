package beat

// These were chosen on thirty excerpts of ten genres, as round values from the middle of a range that does about as well.
const (
	// Music has a beat only with so many notes and beats, and if its accents repeat so clearly.
	leastNotes, leastBeats, leastClarity = 8, 4, 0.15

	knee        = 0.1  // under this share of the loudest band's mean, a rise counts for less than its ratio
	nearSeconds = 0.25 // an accent stands out from the mean within this time
	nearNote    = 0.05 // the seconds within which a note is played on a beat
	lowKey      = 50   // the notes below it are the bass
)

// The tempo, in beats a minute.
const (
	slowest, usualTempo, fastest = 50, 125, 220
	tempoOctaves                 = 0.9  // the deviation of the preference for the usual tempo
	givenRange                   = 1.15 // the factor by which the playing may stray from a tempo that is given
	tempoRatio                   = 1.02 // between the tempos that are tried

	hopSeconds, reachSeconds = 1, 4 // it is estimated so often, from so much to either side

	divisionWeight = 0.15 // of accents that divide the beat, against those that repeat it
	backbeatWeight = 0.4  // of a snare on every second beat
	driftCost      = 0.03 // of moving to the next tempo,
	jumpCost       = 2    // and at most
	stiffness      = 120  // the cost of a beat's straying from the tempo, by the square of the logarithm
)

// The weights of the groups' accents: kick, snare, cymbals, bass, voice and others.
var (
	tempoWeights = [groups]float64{1, 1, 1, 1, 0.5, 1}
	beatWeights  = [groups]float64{1.5, 2.5, 1, 1, 0.3, 1}
	barWeights   = [groups]float64{3, -5, 0, 0, 0, 0}
)

// The weights of other signs, against those accents.
const (
	tempoNotes = 0.5 // the starts of notes

	beatNotes     = 0.8
	beatBass      = 0.3 // the starts of low notes
	beatHarmony   = 0.5 // a change of harmony,
	changeSeconds = 0.4 // between so much before and after

	barHarmony, barLongHarmony = 0.5, 1 // a change of harmony between one beat and the next, and between two and two
	barBass                    = 0.5    // a change of the bass between two and two
	barLow                     = 0.5    // a rise of the low bands
	barNotes                   = 0.5    // the starts of long notes

	shortBarCost = 8   // of a bar that lacks beats
	preferFour   = 0.2 // how much better three beats a bar must fit
)
