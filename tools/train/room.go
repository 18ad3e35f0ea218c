package main

import (
	"math"
	"sync"

	algofft "github.com/cwbudde/algo-fft"

	"separate/internal/kernel"
)

// tail is the length of a room's response, in samples.
const tail = 28_000

// A room is a recorded impulse response.
type room struct {
	path    string
	spectra sync.Map // by the size of the transform
}

// response returns the spectra of the room's two channels, less the direct sound, each with a mean power of 1.
func (r *room) response(fft *algofft.PlanReal[float32, complex64], size int) ([2][]complex64, error) {
	if known, ok := r.spectra.Load(size); ok {
		return known.([2][]complex64), nil
	}
	var spectra [2][]complex64
	recorded, err := readSpan(r.path, 0, tail)
	if err != nil {
		return spectra, err
	}
	channels := recorded.Format().Channels
	for c := range spectra {
		impulse := make([]float32, size)
		late := c * (2 - channels) * 53 // which widens a room that has one channel
		for i := range int(recorded.Len()) {
			impulse[i+late] = recorded.Samples[i*channels+c%channels] * min(1, float32(i)/200, float32(tail-i)/8000)
		}
		kernel.Scale(impulse, impulse, float32(1/math.Sqrt(kernel.Dot64(impulse, impulse)+1e-20)))
		spectra[c] = make([]complex64, size/2+1)
		if err := fft.Forward(spectra[c], impulse); err != nil {
			return spectra, err
		}
	}
	r.spectra.Store(size, spectra)
	return spectra, nil
}
