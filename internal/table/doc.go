// Package table reads and writes tables of numbers.
//
// A [Sheet] is delimited text as people and spreadsheets save it: rows of
// cells, and the numbers that they spell. A [Table] is a non-negative matrix
// with its labels, read from a sheet or from a NumPy file. [Writer] and
// [WriteCSV] write CSV that reads back exactly, and [NPYWriter] and [WriteNPY]
// write NumPy files.
//
// Errors say where in the file the fault is, and leave its name to the caller.
package table

// The limits of what is read.
const (
	MaxBytes   = 1 << 30     // of a file
	MaxCells   = 100_000_000 // of a table
	MaxColumns = 1_000_000   // of a line of text
)
