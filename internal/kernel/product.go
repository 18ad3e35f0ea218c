package kernel

// productCols is how many columns of a product are held in registers at once.
const productCols = 6

// A Block is part of a matrix: element (i, j) is Data[i*Down + j*Across].
type Block struct {
	Data         []float32
	Down, Across int
}

// Columns returns the block whose columns are contiguous and stride apart.
func Columns(data []float32, stride int) Block { return Block{data, 1, stride} }

// T returns the transpose.
func (b Block) T() Block { return Block{b.Data, b.Across, b.Down} }

// From returns the block that begins at element (i, j).
func (b Block) From(i, j int) Block { return Block{b.Data[i*b.Down+j*b.Across:], b.Down, b.Across} }

// holds panics unless the block has that many rows and columns.
func (b Block) holds(rows, cols int) { _ = b.Data[(rows-1)*b.Down+(cols-1)*b.Across] }

// Product sets c (rows × cols) to a (rows × depth) times b (depth × cols), or
// adds that to c. It is meant for blocks that fit the cache. The columns of a
// and c must be contiguous, rows must be a value of Pad, and no size may be 0.
// An element's result does not depend on its place.
func Product(c, a, b Block, rows, depth, cols int, add bool) {
	if rows&(active.lanes-1) != 0 || min(rows, depth, cols) < 1 || a.Down != 1 || c.Down != 1 {
		panic("kernel: product of blocks that are empty or not padded columns")
	}
	c.holds(rows, cols)
	a.holds(rows, depth)
	b.holds(depth, cols)
	for j := 0; j < cols; {
		n := min(cols-j, productCols)
		if left := cols - j; left == productCols+1 || left == productCols+2 {
			n = 4 // one or two columns alone would leave the multipliers idle
		}
		active.product[n-1](rows, depth, c.Data[j*c.Across:], a.Data, b.Data[j*b.Across:], c.Across, a.Across, b.Down, b.Across, add)
		j += n
	}
}

// Copy copies rows × cols elements of src to dst, whose columns must be contiguous.
func Copy(dst, src Block, rows, cols int) {
	if src.Down == 1 {
		for j := range cols {
			copy(dst.Data[j*dst.Across:][:rows], src.Data[j*src.Across:][:rows])
		}
		return
	}
	const band = 16 // rows of src whose cache lines stay loaded from one column to the next
	for top := 0; top < rows; top += band {
		n := min(band, rows-top)
		for j := range cols {
			to, at := dst.Data[j*dst.Across+top:][:n], top*src.Down+j*src.Across
			for i := range to {
				to[i] = src.Data[at]
				at += src.Down
			}
		}
	}
}
