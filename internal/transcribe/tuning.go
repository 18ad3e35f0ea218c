package transcribe

// These were chosen on the nine real excerpts that have scores, and on the project's own music.
// Levels are amplitudes against a roll's floor.
const (
	nearSeconds = 1    // the floor is the loudest note within about twice this time,
	underMix    = 0.1  // or this share of the mix's loudest, if that is more,
	faint       = 0.02 // or this share of the whole recording's

	lineOthers = 0.1  // in a line, the other notes have less than this share of the top note's energy
	lineRest   = 0.1  // the level under which it rests
	lineChange = 0.09 // what a change of note costs, in seconds at a level that is e times as low
	lineCredit = 0.6  // the share of its overtones that a note is credited with
	lineShort  = 0.09 // the seconds of its shortest note
	lineDip    = 0.55 // a note is repeated where its level dips to this share,
	dipSeconds = 0.16 // and recovers within this time

	riseSeconds = 0.045 // an onset is a rise over this time,
	gapSeconds  = 0.07  // and the steepest within this. Nearer notes start together

	noteLevel = 0.16 // in chords, a note rises by this level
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

	loudestVelocity = 115
)
