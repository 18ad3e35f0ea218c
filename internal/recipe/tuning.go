package recipe

// The constants of the recipes. docs/quality.md describes the sets that they
// were chosen on. Those of the working fit and of the notes are in package
// notes, since the sorter is trained on them.

// Textbook. Nothing is tuned: the fit is the solver's default.
const (
	textbookMaskPower    = 1
	activationIterations = 40 // enough to find H for templates that are known
	supervisedComponents = 20 // for each stem, over the lags, unless a rank is given
)

// Who owns what. Most bound time and memory; they were weighed on the real excerpts and the longer pieces.
const (
	faintMix       = 1e-6 // the share of the loudest energy under which a mix counts as silent
	silenceSeconds = 2    // the shortest silence that is passed over

	digestExcerpts = 12  // the most excerpts of a digest
	excerptSeconds = 4   // the length of each
	digestBudget   = 1.5 // the digest's notes, against the usual number for its length
	digestNotes    = 140 // how many of those the windows are sorted against
	settledPower   = 3   // sharpens the shares of these notes, or doubt would add up
	windowSeconds  = 12  // the length of a window
	windowBudget   = 0.8 // a window's notes, against the usual number for its length
	sampleSeconds  = 48  // templates are learned from at least so much of a mix

	labelExcerpts = 3   // how many of its loudest excerpts say what a stem is
	labelSeconds  = 2.5 // the length of each
	familySeconds = 4   // that length where a stem is given to a family, for which a mistake costs more
	labelChoices  = 60  // the most excerpts that they are chosen from

	namerPower   = 0.9  // softens the namer's masks for the refiner, as it is too sure of itself on real music
	refinedShare = 0.04 // the share of a window from which a named stem is refined
	absent       = 0.01 // the share of the energy under which a named stem is said to be absent
	absentDrum   = 2e-4 // that share for a snare or cymbals, which hold little energy

	cellWeight   = 0.2  // the power of the namer's opinion of a cell, where a sorted stem is shared among families
	stemWeight   = 2.5  // the power of its opinion of the whole stem
	unheardClass = 0.01 // is added to a class's share of a stem in the mix, which so cannot veto it
)

// The NMF of each stem's share: chosen on 22 of those, where none changes the mean by 0.1 dB.
const (
	maskPower = 1.2 // sharper than the textbook's, which makes up for what the NMF blurs

	leastDrums       = 0.01  // the share of the energy from which drums in a stem of other things get parts of their own,
	leastDrum        = 0.002 // and the share of its stem's loudest drum from which one does
	emptyPart        = 1e-5  // the share of the energy under which a part needs only one component
	leastWorth       = 0.001 // unless a rank is given, a component holds this share of its part,
	mostComponents   = 40    // of which a part has at most so many,
	drumComponents   = 3     // and a drum so many
	twins            = 0.95  // the cosine above which two of its templates become one
	stemIterations   = 12
	windowIterations = 10
	startFloor       = 0.02 // added to a stem's start, so that it can take on what was left out
)

// Examples. Those of the blend were chosen on the 16 real excerpts that have examples.
const (
	faintExample     = 1e-3 // the share of its loudest energy under which an example is not heard
	exampleSeconds   = 16   // the most that the sorter sees of each,
	highlightSeconds = 2    // in excerpts of this length,
	allExampleNotes  = 400  // and the most notes of all together
	exampleTemplates = 40   // the most that a recording is factorised into
	faintTemplate    = 0.001
	transposeReach   = 7 // semitones

	blendIterations = 25
	blendFloor      = 0.02  // added to the masks of the examples' fit, which so cannot veto a stem
	exampleWeight   = 0.7   // the power of those masks in the blend
	sorterWeight    = 0.5   // and that of the sorter's
	halfFamiliar    = 0.002 // a component with this share of an example is half familiar
)

// Steady noise: chosen on 17 real excerpts under made-up hiss, rumble and hum, at 5 to 25 dB below them.
const (
	steadyDB     = 1.5 // how far the octaves of steady noise stray from their usual level in a frame
	noiseRipple  = 3   // the most that its power differs between the lowest and the highest fifth of blocks, or of bins
	coveredShare = 0.8 // so much of its energy lies under the mix
	highestHum   = 48  // the MIDI pitch of 130 Hz, just above twice the mains
	exposedBins  = 0.1 // the share of the bins in which the mix is taken to be no more than the noise
	sameLevel    = 2.5 // within this factor of power, the example is taken to be at the level of the mix

	driftSeconds  = 0.18 // the length of the blocks in which its level is followed
	driftReach    = 2    // that level is the median over so many blocks to either side
	bareBands     = 0.6  // the share of the bands in which noise must lie bare for a block to count
	driftingShare = 0.2  // the share of such blocks at another level from which noise drifts
	driftMargin   = 1.8  // a drifting floor is less sure, and is taken off as if it were so many times as high

	longestWindow   = 0.4  // as a share of the example's length
	subtraction     = 0.75 // the factor on the floor's power in the Wiener gain
	noiseSeconds    = 0.12 // the time to either side over which a cell's power is judged
	cleanComponents = 64
	cleanIterations = 20
	noiseMaskPower  = 2.1
)

// otherWindows are tried against steady noise, by their length over the usual one. Each must leave
// less than a share of the noise that the best before it does: an example shows its floor less well in few long frames.
var otherWindows = []struct{ length, left float64 }{{0.5, 0.97}, {2, 0.97}, {4, 0.8}, {8, 0.8}}

// Saved templates, and combs. No set of recordings is on record for these.
const (
	dictionaryIterations = 30
	adaptingPart         = 5  // they adapt for a fifth as long again; more lets them drift to another instrument
	restComponents       = 24 // for what they do not explain
)

// Score: chosen, like those in scored/tuning.go, on nine real excerpts with
// aligned scores and on eleven synthetic mixes.
const (
	sustainedSeconds = 0.5 // the usual length of a note from which the window is doubled
	scoreMaskPower   = 1.7
	scoreRank        = 200 // unless a rank is given, or the parts have more pitches
)
