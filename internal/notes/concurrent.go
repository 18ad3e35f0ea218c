package notes

import "separate/matrix"

// concurrentEnergy is what else sounds in each frame: the energy of each component, Rank × frames.
type concurrentEnergy struct {
	set    *NoteSet
	energy *matrix.Matrix
}

// registerEdges divide the other pitched components by their semitones above a note.
var registerEdges = []float32{-12.6, -6.5, -1.6, 1.6, 6.5, 12.6}

func (set *NoteSet) concurrentEnergy() concurrentEnergy {
	energy := set.H.Clone()
	for i, h := range energy.Data {
		h *= set.templates.traits[i%Rank].length
		energy.Data[i] = h * h
	}
	return concurrentEnergy{set, energy}
}

// describe returns the energy that sounds with the note, against its own: in each
// register around it, and unpitched. This tells a top line from a middle voice.
func (c concurrentEnergy) describe(n *Note) []float32 {
	traits, heard := c.set.templates.traits, c.set.average(n, c.energy)
	unpitched := len(registerEdges) + 1
	others := make([]float32, unpitched+1)
	for other, energy := range heard {
		register := 0
		for _, edge := range registerEdges {
			register += int(flag(traits[other].pitch-traits[n.Component].pitch > edge))
		}
		if !traits[other].pitched {
			register = unpitched
		}
		if other != n.Component {
			others[register] += energy
		}
	}
	return mapped(others, func(v float32) float32 { return min(2, log(v/(heard[n.Component]+tiny)+0.003)/3) })
}
