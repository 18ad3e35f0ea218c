package notes

import (
	"slices"

	"separate/internal/kernel"
	"separate/internal/parallel"
	"separate/matrix"
)

// The features of a pair of notes (a, b), each from -1 to 1. Those from overlap
// to succession are 0 for notes of different sets.
const (
	overlap         = iota // they sound together
	startTogether          // their rises coincide
	stopTogether           // their falls coincide
	aAfterB                // a rises as b falls
	bAfterA                //
	rippleAlike            // their levels flicker alike
	wobbleAlike            // their pitches waver alike
	nearInTime             //
	succession             // one starts about when the other ends
	sameComponent          //
	interval               // a is higher than b
	nearInPitch            //
	sharedPartials         //
	harmonicsAlike         //
	envelopeAlike          //
	componentsAlike        // their whole activations go together
	onsetsAlike            // and rise together
	panAlike               //
	delayAlike             //
	zonesAlike             // they come from one place at the frequencies that they share
	knownAlike             // 1 if known to be in one stem, -1 if known to be in two
	classesAlike           // the namer hears the same in them
	familiesAlike          // at least as far as voice, drums, bass and the rest go
	PairFeatures
)

// A Scene is what the network sees of one or several sets, whose notes it numbers in order.
type Scene struct {
	Notes  *matrix.Matrix // features × notes
	Pairs  *matrix.Matrix // PairFeatures × notes²: the pair (a, b) is column a·notes + b
	Weight []float32      // how much each note matters; the mean is 1
}

// NewScene describes the notes of sets that share their templates. There must be a note.
func NewScene(sets ...*NoteSet) Scene {
	var notes []*Note
	for _, set := range sets {
		for i := range set.Notes {
			notes = append(notes, &set.Notes[i])
		}
	}
	s := Scene{Pairs: matrix.New(PairFeatures, len(notes)*len(notes))}
	s.Notes = columns(len(notes), func(i int) []float32 {
		return append(slices.Clip(notes[i].features), flag(notes[i].Known != nil))
	})
	for _, set := range sets {
		for _, n := range set.Notes {
			s.Weight = append(s.Weight, sqrt(n.Energy*float32(len(set.Notes))+1e-6))
		}
	}
	scale(s.Weight, float32(len(notes))/sum(s.Weight))
	s.relateSounds(notes, sets)
	if slices.ContainsFunc(sets, func(set *NoteSet) bool { return set.place != nil }) {
		s.relatePlaces(notes)
	}
	s.relateWithinSets(sets)
	return s
}

func (s Scene) pair(a, b int) []float32 { return s.Pairs.Col(a*s.Notes.Cols + b) }

// relateInTime sets the features from overlap to wobbleAlike, in the pairs of the set's notes.
func (set *NoteSet) relateInTime(pair func(a, b int) []float32) {
	curves := func(of func(n *Note) []float32) (units [][]float32) {
		for i := range set.Notes {
			units = append(units, unit(slices.Clone(of(&set.Notes[i]))))
		}
		return units
	}
	shapes := curves(func(n *Note) []float32 { return n.shape })
	rises := curves(func(n *Note) []float32 { return n.rise })
	falls := curves(func(n *Note) []float32 { return n.fall })
	ripples := curves(func(n *Note) []float32 { return n.ripple(set.frames(0.1)) })
	wobbles := curves(func(n *Note) []float32 { return n.wobble })
	factors := [...][2][][]float32{
		overlap: {shapes, shapes}, startTogether: {rises, rises}, stopTogether: {falls, falls},
		aAfterB: {rises, falls}, bAfterA: {falls, rises}, rippleAlike: {ripples, ripples}, wobbleAlike: {wobbles, wobbles},
	}
	// Each is a dot product over the frames that two notes share, and most share none.
	parallel.Each(len(set.Notes), func(a int) {
		for b := range set.Notes {
			startA, startB := set.Notes[a].From, set.Notes[b].From
			from, to := max(startA, startB), min(startA+len(shapes[a]), startB+len(shapes[b]))
			for feature := 0; from < to && feature < len(factors); feature++ {
				ofA, ofB := factors[feature][0][a], factors[feature][1][b]
				pair(a, b)[feature] = kernel.Dot(ofA[from-startA:to-startA], ofB[from-startB:to-startB])
			}
		}
	})
}

// near falls from 1 at no distance to a half at the distance half.
func near(distance, half float32) float32 { return half / (half + abs(distance)) }

func (s Scene) relateWithinSets(sets []*NoteSet) {
	first := 0
	for _, set := range sets {
		set.relateInTime(func(a, b int) []float32 { return s.pair(first+a, first+b) })
		parallel.Each(len(set.Notes), func(i int) {
			for j := range set.Notes {
				a, b, pair := &set.Notes[i], &set.Notes[j], s.pair(first+i, first+j)
				pair[nearInTime] = near(a.start+a.end-b.start-b.end, 2)
				pair[succession] = near(min(abs(a.start-b.end), abs(b.start-a.end)), 0.12)
			}
		})
		first += len(set.Notes)
	}
}

// distances returns the squared distances between n vectors.
func distances(n int, vector func(j int) []float32) *matrix.Matrix {
	products := gram(n, vector)
	d := matrix.New(n, n)
	for a := range n {
		for b, product := range products.Col(a) {
			d.Data[a*n+b] = max(0, products.Data[a*n+a]+products.Data[b*n+b]-2*product)
		}
	}
	return d
}

func (s Scene) relateSounds(notes []*Note, sets []*NoteSet) {
	n, traits := len(notes), sets[0].templates.traits
	whole := func(c int) (h []float32) {
		for _, set := range sets {
			h = append(h, set.activations.Col(c)...)
		}
		return h
	}
	levels := gram(Rank, func(c int) []float32 { return centred(whole(c)) })
	onsets := gram(Rank, func(c int) []float32 {
		rise, _ := changes(whole(c))
		return centred(rise)
	})
	partials := gram(n, func(i int) []float32 { return notes[i].root })
	harmonics := distances(n, func(i int) []float32 { return notes[i].harmonics })
	envelopes := distances(n, func(i int) []float32 { return notes[i].envelope })
	classes := gram(n, func(i int) []float32 { return notes[i].classes })
	family := gram(n, func(i int) []float32 { return families(notes[i].classes) })
	parallel.Each(n, func(i int) {
		a := notes[i]
		for j, b := range notes {
			pair, semitones := s.pair(i, j), traits[a.Component].pitch-traits[b.Component].pitch
			pair[sameComponent] = flag(a.Component == b.Component)
			pair[interval] = semitones / (abs(semitones) + 8)
			pair[nearInPitch] = near(semitones*semitones, 16)
			pair[sharedPartials] = partials.Data[i*n+j]
			pair[harmonicsAlike] = near(harmonics.Data[i*n+j], 1)
			pair[envelopeAlike] = near(envelopes.Data[i*n+j], 2)
			pair[componentsAlike] = levels.Data[a.Component*Rank+b.Component]
			pair[onsetsAlike] = onsets.Data[a.Component*Rank+b.Component]
			pair[classesAlike], pair[familiesAlike] = 2*classes.Data[i*n+j]-1, 2*family.Data[i*n+j]-1
			if a.Known != nil && b.Known != nil {
				pair[knownAlike] = 2*kernel.Dot(a.Known, b.Known) - 1
			}
		}
	})
}

func (s Scene) relatePlaces(notes []*Note) {
	n := len(notes)
	pans := distances(n, func(i int) []float32 { return notes[i].direction[:] })
	delays := gram(n, func(i int) []float32 { return notes[i].delays })
	presence := columns(n, func(i int) []float32 { return notes[i].presence })
	shared, agree := matrix.ProductTA(presence, presence), gram(n, func(i int) []float32 { return notes[i].zones })
	own := matrix.ProductTA(presence, columns(n, func(i int) []float32 {
		squares := make([]float32, zoneCount)
		for at, v := range notes[i].zones {
			squares[at/3] += v * v / (notes[i].presence[at/3] + tiny)
		}
		return squares
	}))
	parallel.Each(n, func(i int) {
		for j := range n {
			pair, at := s.pair(i, j), i*n+j
			apart := max(0, own.Data[at]+own.Data[j*n+i]-2*agree.Data[at]) / (shared.Data[at] + 1e-3)
			pair[panAlike] = 2*near(sqrt(pans.Data[at]), 0.15) - 1
			pair[delayAlike] = 2*delays.Data[at] - 1
			pair[zonesAlike] = (2*near(sqrt(apart), 0.3) - 1) * (1 - near(shared.Data[at], 0.05))
		}
	})
}
