// Package stft computes the short-time Fourier transform of a recording, and
// its inverse, a few frames at a time, so that length costs no memory.
//
// With a window w of Size samples, frame t is centred on sample t·Hop, and the
// recording is silent beyond its ends:
//
//	X[f, t] = Σₙ w[n] x[t·Hop − Size/2 + n] e^(−2πi·f·n/Size)
//
// The inverse adds up the windowed inverse transforms xₜ of the frames, which
// gives the recording whose transform is nearest to them by least squares:
//
//	x[n] = Σₜ wₜ[n] xₜ[n] / Σₜ wₜ[n]²
//
// where wₜ is the window at frame t's place. It is exact from the first sample
// to the last.
package stft
