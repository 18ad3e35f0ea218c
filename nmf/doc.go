// Package nmf is non-negative matrix factorisation: it finds W and H, neither
// with a negative element, such that
//
//	Y ≈ WH        Y is bins × frames, W is bins × rank, H is rank × frames
//
// A column of W is a template, the matching row of H is its activation, and the
// two are a component. The names come from spectrograms, but Y may be any table.
//
// [Fit] lowers an αβ-divergence between Y and WH by multiplicative updates.
// [Settings] add given or fixed factors, restarts, penalties on H, templates
// that last several frames, and a gain for each channel. All of them are one
// solver, which works in float32 on every core. It takes any gonum matrix, and
// a [Matrix] is one.
//
// To read it, begin with the rule in update.go, then the iteration in solver.go.
// docs/nmf.md gives the mathematics.
package nmf
