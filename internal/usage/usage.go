// Package usage marks the errors that are the caller's to mend: wrong options,
// as against a wrong recording or a failing disk.
package usage

import "fmt"

// An Error says that what was asked for is wrong, by itself or for this input.
type Error struct{ error }

// Unwrap returns the cause.
func (e Error) Unwrap() error { return e.error }

// Errorf returns an Error, formatted as by fmt.Errorf.
func Errorf(format string, args ...any) error { return Error{fmt.Errorf(format, args...)} }

// Mark returns err as an Error, or nil if it is nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return Error{err}
}
