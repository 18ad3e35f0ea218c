// Package notes turns a stretch of a mix into what the sorter sees:
// a working NMF from harmonic combs, its activations cut into notes, and
// numbers that describe each note and each pair of notes.
//
// Separation and training both come through this package, so that the network
// is trained on exactly what it is later shown. Any change to a feature needs
// a new network.
package notes
