package nmf

// Beside returns matrices of equal height side by side.
func Beside(parts ...*Matrix) *Matrix {
	joined := &Matrix{Rows: parts[0].Rows}
	for _, p := range parts {
		joined.Cols, joined.Data = joined.Cols+p.Cols, append(joined.Data, p.Data...)
	}
	return joined
}

// Below returns matrices of equal width, one below the other.
func Below(parts ...*Matrix) *Matrix {
	rows := 0
	for _, p := range parts {
		rows += p.Rows
	}
	joined := NewMatrix(rows, parts[0].Cols)
	for j := range joined.Cols {
		column := joined.Col(j)
		for _, p := range parts {
			column = column[copy(column, p.Col(j)):]
		}
	}
	return joined
}
