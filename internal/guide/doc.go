// Package guide turns what the user knows about a mix, its score or examples of
// its instruments, into starts and constraints for package nmf.
//
// For a score, [Align] finds when each note is played, and [Scored] holds the
// factors: templates that start as a comb for each pitch of each part, and
// activations that are zero away from that pitch's notes.
package guide
