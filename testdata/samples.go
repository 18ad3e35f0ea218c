// Package testdata holds the test recordings that separate serve offers.
package testdata

import "embed"

// Samples holds song.wav, mix.wav and melody.wav.
//
//go:embed song.wav mix.wav melody.wav
var Samples embed.FS
