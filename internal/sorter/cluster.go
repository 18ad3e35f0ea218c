package sorter

import (
	"math"
	"math/rand/v2"
	"slices"

	"separate/internal/kernel"
	"separate/internal/notes"
	"separate/matrix"
)

// Count returns the number of instruments that the network hears in sets of notes of one recording.
func Count(sets ...*notes.NoteSet) int {
	odds := make([]float32, MostStems)
	for _, set := range sets {
		if len(set.Notes) > 0 {
			kernel.Add(odds, odds, Ask(notes.NewScene(set), 0).Count)
		}
	}
	return 1 + slices.Index(odds, slices.Max(odds))
}

// ShareOut returns each note's share in each stem, stems × notes, in keeping with the notes that are known.
// If loose, the number of stems is only a guess: the network is not told it, and the stems without known
// notes give back what they have split off from the others.
func ShareOut(stems int, loose bool, set *notes.NoteSet, known []*notes.NoteSet) *matrix.Matrix {
	if stems == 1 || len(set.Notes) == 0 {
		return matrix.Filled(stems, len(set.Notes), 1)
	}
	view := notes.NewScene(append([]*notes.NoteSet{set}, known...)...)
	told := stems
	if loose {
		told = 0
	}
	c := clustering{same: Ask(view, told).Same, weight: view.Weight, settled: matrix.New(stems, 0)}
	for _, k := range known {
		for _, note := range k.Notes {
			c.settled.Cols, c.settled.Data = c.settled.Cols+1, append(c.settled.Data, note.Known...)
		}
	}
	shares := c.solve()
	if loose {
		c.rejoin(shares, len(known))
	}
	return shares.Slice(0, len(set.Notes))
}

// Distinct returns the number of stems that differ in their shares of a set's notes. Where there
// are more stems than instruments, some share their notes evenly, and are copies of each other.
func Distinct(set *notes.NoteSet, shares *matrix.Matrix) (distinct int) {
	const alike = 0.97 // the cosine above which two stems are copies
	stems := shares.Transposed()
	for stem := range stems.Cols {
		own := stems.Col(stem)
		for i, n := range set.Notes {
			own[i] *= float32(math.Sqrt(float64(n.Energy)))
		}
		kernel.Scale(own, own, float32(1/math.Sqrt(kernel.Dot64(own, own)+1e-30)))
		if !slices.ContainsFunc(matrix.Range(0, stem), func(other int) bool { return kernel.Dot(own, stems.Col(other)) > alike }) {
			distinct++
		}
	}
	return distinct
}

const clusterStarts, clusterIterations = 4, 40

// A clustering looks for the shares S, stems × notes, whose SᵀS is nearest to the
// network's answers: if each note drew its owner by its shares, SᵀS would be
// the chance that two notes have the same one.
type clustering struct {
	same    *matrix.Matrix // notes × notes
	weight  []float32      // of each note in the squared error
	settled *matrix.Matrix // the shares of the last notes, which stay
}

// solve returns the best of a few starts.
func (c clustering) solve() *matrix.Matrix {
	var best *matrix.Matrix
	var least float64
	for i := range clusterStarts {
		shares, drawn := c.start(rand.New(rand.NewPCG(uint64(i), 0)), float32(min(i, 1)))
		for range clusterIterations {
			c.update(shares)
		}
		if !drawn {
			return shares
		}
		// A later start must be clearly better, or rounding would choose between equals.
		if loss := c.loss(shares); i == 0 || loss < 0.999*least {
			best, least = shares, loss
		}
	}
	return best
}

// start gives each stem the notes that are like its settled ones or, if it has none,
// the largest cluster that is still free. chance blurs that choice; drawn says that there was one.
func (c clustering) start(random *rand.Rand, chance float32) (shares *matrix.Matrix, drawn bool) {
	notes, open := c.same.Cols, c.same.Cols-c.settled.Cols
	rows, taken := matrix.New(notes, c.settled.Rows), make([]float32, notes)
	var empty []int
	for stem := range rows.Cols {
		var total float32
		for n := range c.settled.Cols {
			weight := c.weight[open+n] * c.settled.Col(n)[stem]
			kernel.Axpy(weight, c.same.Col(open+n), rows.Col(stem))
			total += weight
		}
		if total == 0 {
			empty = append(empty, stem)
			continue
		}
		kernel.Scale(rows.Col(stem), rows.Col(stem), 1/total)
		kernel.Add(taken, taken, rows.Col(stem))
	}
	free := make([]float32, notes)
	for _, stem := range empty {
		for n, t := range taken[:open] {
			free[n] = c.weight[n] * (max(0, 1-t)*max(0, 1-t) + 1e-4)
		}
		leader, most := 0, float32(0)
		for n := range open {
			if size := free[n] * kernel.Dot(free, c.same.Col(n)) * (1 + 20*chance*random.Float32()); size > most {
				leader, most = n, size
			}
		}
		copy(rows.Col(stem), c.same.Col(leader))
		kernel.Add(taken, taken, rows.Col(stem))
	}
	kernel.AddConst(rows.Data, rows.Data, 0.02)
	shares = rows.Transposed()
	c.constrain(shares)
	return shares, len(empty) > 0
}

// update is S ← S ⊙ (SD·same) ⊘ (SD·SᵀS), where D has the weights on its diagonal.
func (c clustering) update(shares *matrix.Matrix) {
	weighted := shares.Clone()
	for i := range weighted.Data {
		weighted.Data[i] *= c.weight[i/weighted.Rows]
	}
	numerator, denominator := matrix.Product(weighted, c.same), matrix.Product(matrix.ProductTB(weighted, shares), shares)
	for i := range shares.Data {
		shares.Data[i] = max(1e-6, shares.Data[i]*numerator.Data[i]/(denominator.Data[i]+1e-9))
	}
	c.constrain(shares)
}

// rejoin moves a later stem's notes to one of the first few, which have the settled notes, if they are nearly
// as like those as its own notes are. With a stem too many, a piano would be parted into its two hands.
func (c clustering) rejoin(shares *matrix.Matrix, few int) {
	const nearly, least = 0.6, 0.3 // without the least, an instrument that does not play would take all
	open := c.same.Cols - c.settled.Cols
	theirs, settled := shares.Transposed(), matrix.New(c.same.Cols, few)
	for stem := range theirs.Cols {
		own := theirs.Col(stem)
		kernel.Mul(own, own, c.weight)
		if stem < few {
			copy(settled.Col(stem)[open:], own[open:])
		}
		clear(own[open:])
	}
	theirs.Normalise()
	settled.Normalise()
	likeness := matrix.ProductTA(matrix.Product(c.same, settled), theirs)
	for stem := few; stem < shares.Rows; stem++ {
		like := likeness.Col(stem)
		if to := slices.Index(like, slices.Max(like)); like[to] > max(nearly*likeness.Col(to)[to], least) {
			for n := range open {
				own := shares.Col(n)
				own[to], own[stem] = own[to]+own[stem], 0
			}
		}
	}
}

// constrain makes each note's shares add up to 1, and restores the settled ones.
func (c clustering) constrain(shares *matrix.Matrix) {
	shares.Normalise()
	copy(shares.Slice(shares.Cols-c.settled.Cols, shares.Cols).Data, c.settled.Data)
}

func (c clustering) loss(shares *matrix.Matrix) (total float64) {
	errors := matrix.ProductTA(shares, shares)
	kernel.Sub(errors.Data, errors.Data, c.same.Data)
	kernel.Mul(errors.Data, errors.Data, errors.Data)
	for n, weight := range c.weight {
		total += float64(weight) * kernel.Dot64(errors.Col(n), c.weight)
	}
	return total
}
