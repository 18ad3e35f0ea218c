package recipe

// The constants of the recipes. docs/quality.md describes the sets that they
// were chosen on. Those of the working fit and of the notes are in package
// notes, since the sorter is trained on them.

// Textbook. Nothing is tuned: the fit is the solver's default.
const (
	textbookMaskPower    = 1
	activationIterations = 40 // enough to find H for templates that are known
)

// Blind, and examples that are recordings. The two powers were chosen with the
// 32 real excerpts in view; the others bound time and memory.
const (
	sharePower = 2   // of the working fit's masks, which give each stem its share of Y
	maskPower  = 1.5 // whole instruments bear sharper masks than the textbook's

	componentsPerStem = 20 // for each of the first fullStems stems, unless a rank is given
	fullStems         = 6
	componentsBeyond  = 4 // for each further stem
	stemIterations    = 12
	startFloor        = 0.02 // added to a stem's start, so that it can take on what was left out

	clusterStarts     = 4
	clusterIterations = 40

	shortSeconds   = 48  // the most that the sorter sees at once
	windowSeconds  = 15  // a longer recording is sorted in such windows,
	digestExcerpts = 16  // against a digest of so many excerpts
	excerptSeconds = 3   // of this length,
	digestNotes    = 200 // of which so many notes are kept
	sampleSeconds  = 48  // templates are learned from at least so many frames
	keptSeconds    = 300 // the windows of a longer recording are read afresh each time
)

// Examples. Those of the blend were chosen on the 16 real excerpts that have examples.
const (
	exampleSeconds   = 14  // the most that the sorter sees of each
	allExampleNotes  = 400 // and the most notes of all together
	exampleTemplates = 40  // the most that a recording is factorised into
	faintTemplate    = 0.001
	transposeReach   = 7 // semitones

	blendIterations = 25
	blendFloor      = 0.02  // added to the masks of the examples' fit, which so cannot veto a stem
	exampleWeight   = 0.7   // the power of those masks in the blend
	sorterWeight    = 0.5   // and that of the sorter's
	halfFamiliar    = 0.002 // a component with this share of an example is half familiar
)

// Saved templates. No set of recordings is on record for these.
const (
	dictionaryIterations = 30
	adaptingPart         = 5  // they adapt for a fifth as long again; more lets them drift to another instrument
	restComponents       = 24 // for what they do not explain
)

// Score: chosen, like those in scored/tuning.go, on nine real excerpts with
// aligned scores and on eleven synthetic mixes.
const (
	scoreMaskPower = 1.7
	scoreRank      = 200 // unless a rank is given, or the parts have more pitches
)
