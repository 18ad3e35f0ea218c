package transcribe

// These were chosen on the nine real excerpts that have scores, and on the project's own music.
const (
	nearSeconds = 1.0  // a note is measured against the loudest within twice this time,
	underMix    = 0.2  // or against this share of the mix's loudest, if that is more,
	faint       = 0.02 // or against this share of the whole recording's

	lineOthers = 0.1 // in a line, the other notes have less than this share of the top note's energy
	lineRest   = 0.1 // the level under which a line rests
	lineChange = 4   // what a change of note costs, against a frame's log level
	lineDip    = 0.55
	lineShort  = 0.09 // seconds

	noteLevel = 0.2
	noteRise  = 1.3
	noteEnd   = 0.15
	noteShort = 0.18 // seconds
	overtone  = 0.4
	ghost     = 0.7
	neighbour = 0.7

	hitLevel   = 0.15
	hitRise    = 1.5
	hitSeconds = 0.1
	hitUnder   = 0.03

	loudestVelocity = 115
)
