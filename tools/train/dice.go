package main

import (
	"math"
	"math/rand/v2"
)

// dice is a source of random choices.
type dice struct{ *rand.Rand }

func newDice(seed, stream int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), uint64(stream)))} }

func (d dice) chance(p float64) bool             { return d.Float64() < p }
func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d dice) gain(spreadDB float64) float64     { return math.Pow(10, d.NormFloat64()*spreadDB/20) }

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }
