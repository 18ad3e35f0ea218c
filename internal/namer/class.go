package namer

// A Class is a kind of sound that the namer knows.
type Class int

// The classes. Toms and hand drums count as snares.
const (
	Voice Class = iota
	Kick
	Snare
	Cymbals
	Bass
	Guitar
	Keys
	Strings
	Brass
	Woodwind
	Synth
	Noise
	Classes = iota
)

// A Set is some classes, a bit for each.
type Set uint32

// The sets that have a name of their own.
const (
	Drums Set = 1<<Kick | 1<<Snare | 1<<Cymbals
	Winds Set = 1<<Brass | 1<<Woodwind
	All   Set = 1<<Classes - 1
)

// Has reports whether the set holds a class.
func (s Set) Has(c Class) bool { return s>>c&1 != 0 }

// Share adds up the set's shares, given those of all classes.
func (s Set) Share(classes []float32) (share float32) {
	for c, own := range classes {
		if s.Has(Class(c)) {
			share += own
		}
	}
	return share
}
