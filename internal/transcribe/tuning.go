package transcribe

// For reading activations. These were chosen on nine real excerpts that have scores, and on the
// project's own music. Levels are amplitudes against a roll's floor.
const (
	nearSeconds = 1    // the floor is the loudest note within about twice this time,
	underMix    = 0.1  // or this share of the mix's loudest, if that is more,
	faint       = 0.02 // or this share of the whole recording's

	riseSeconds = 0.045 // an onset is a rise over this time,
	gapSeconds  = 0.07  // and the steepest within this. Nearer notes start together

	noteLevel = 0.16 // a note rises by this level
	noteRise  = 1.3  // and by this factor,
	noteEnd   = 0.15 // and ends at this share of its peak
	noteShort = 0.14 // the seconds that it must last,
	noteLoud  = 0.7  // unless it reaches this level: an attack stirs other rows too
	overtone  = 0.4  // under these shares of a note that starts with it, it is that one's overtone,
	neighbour = 0.7  // its blur into the next semitone,
	ghost     = 0.9  // or the common fundamental of two

	farOvertone = 1.2 // under this many times a note that sounds a twelfth or more below, it is that one's too

	hitLevel   = 0.15 // a drum rises by this level
	hitRise    = 1.5  // and by this factor,
	hitUnder   = 0.03 // above this share of the mix's loudest
	hitSeconds = 0.1
)

// For running the transcriber.
const (
	blockFrames = 400  // that are heard at a time
	quietStem   = 0.25 // a stem is turned up no more than one whose peak is this share of the mix's,
	silentStem  = 0.01 // and under this share it is not heard

	// The tuning counts not at all where the partials agree on it this little, as a singer's do, and fully from this on.
	looseTuning, firmTuning = 0.2, 0.6
)

// For making its answers into notes. These were chosen on 31 real excerpts of piano, guitar, singing and
// chamber music. They are probabilities, unless they say otherwise.
const (
	leastStart = 0.6  // of a note in chords
	sureStart  = 0.7  // under it, a note must last and must not start beside a likelier one
	sureOctave = 0.95 // under it, the upper note of an octave needs a component of its own
	leastSound = 0.3  // a note ends under it
	clearSound = 0.6  // without a start, a note must sound above this
	swellArea  = 0.05 // by so much, times seconds
	shortNote  = 4    // frames

	lineOthers, voiceOthers = 0.1, 0.4 // in a line, the second key has less than this share of the first one's energy
	lineRest                = 0.28     // under it, a line rests
	lineDoubt               = 0.02     // is added to each, so that one frame cannot break a note
	lineNeighbour           = 0.2      // the share of the next key's that counts for a key
	lineChange              = 2.5      // what a change of key costs, in nats,
	lineEase                = 0.8      // of which a sure start saves this share
	leastRepeat             = 0.45     // of a start within one key

	// A stem is speech where the mean within speechSeconds is over these: for a voice that has loneShare of the
	// mix, and for one with a band, whose leftovers make singing sound less clear.
	loneSpoken, leastSpoken  = 0.1, 0.7
	speechSeconds, loneShare = 4, 0.9

	// A note is left over from another stem under these shares of the loudest sound at that time, of the
	// loudest of all, and of the same note in that stem.
	leftOver, faintNote, leak = 0.03, 0.01, 0.8
)

// For tying notes to components.
const (
	leastClaim   = 1e-3  // of any component to any note
	namedClaim   = 2     // of one that is named after it
	partialClaim = 0.15  // of one that holds its partials,
	leastPartial = 0.003 // with at least this share of the energy of the note's own
	leastOverlap = 0.3   // the share of the shorter of two notes, from which they sound together

	attackSeconds, noteSeconds = 0.2, 2 // of a note, that give its level and its component

	leastVelocity, loudestVelocity = 20, 115
)
